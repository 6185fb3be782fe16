#include "physical.hpp"

#include <algorithm>
#include <cstring>

namespace puntobanco::kernels {
namespace {

// The shoe that was dealt `back` shoes earlier.
ShoeId earlier(ShoeId id, u32 back) {
  return back <= id.turn ? ShoeId{id.number, id.turn - back} : ShoeId{id.number - (back - id.turn)};
}

// How many shoes after `from` the shoe `to` is dealt. If `to` does not follow from it within a chain's length, the
// answer is kLongestChain or more.
u64 shoes_between(ShoeId from, ShoeId to) {
  if (from.number == to.number && from.turn <= to.turn) return to.turn - from.turn;
  if (from.turn != 0 || from.number > to.number) return kLongestChain;
  return std::min<u64>(to.number - from.number, kLongestChain) + to.turn;
}

}  // namespace

PhysicalShoes::PhysicalShoes(const Plan& plan, const Rules& rules, Procedure given, Range numbers, u32 first_turn)
    : Shoes(plan, numbers, given.change_every),
      whole(make_plan(rules, plan.seed)),
      procedure(std::move(given)),
      first_turn(first_turn) {
  check(procedure);
}

Dealer PhysicalShoes::dealer(const Needs& needs, const Engine& engine, Team::Worker& worker) const {
  struct Dealing {
    Croupier croupier;
    HeldShoe latest;  // the last shoe to start a lane, from which the next one may follow
    HeldShoe lanes[kMaxLanes];
  };
  const std::shared_ptr<Dealing> dealing(
      new Dealing{{*this, engine, u64(needs.grouped ? kGroups : 1), [&worker] { worker.advance(0); }}, {}, {}});

  // Each shoe waits for the one before, so they are shuffled one at a time, and then played in lanes.
  return [this, dealing, reads = needs.reads, &engine, &worker](Batch& batch, const Histogram& pending) {
    engine.count_now(batch, pending);
    for (int lane = 0; lane < batch.shoes; ++lane) {
      if (batch.fresh >> lane & 1) {
        if (first_turn) {
          batch.ids[lane].turn = first_turn;
          batch.stride = 0;
        }
        dealing->croupier.bring(dealing->latest, batch.ids[lane]);
        dealing->lanes[lane] = dealing->latest;
      } else {
        dealing->croupier.bring(dealing->lanes[lane], batch.ids[lane]);
      }
    }
    worker.advance(0);  // a batch of the longest procedures is slow
    engine.columns(plan, dealing->lanes[0].pile.top(), sizeof(HeldShoe), batch);
    if (reads != Reads::pack) engine.play(plan, batch);
  };
}

Croupier::Croupier(const PhysicalShoes& shoes, const Engine& engine, u64 chains_apart, std::function<void()> on_the_way)
    : shoes_(shoes),
      engine_(engine),
      stride_(chains_apart * shoes.procedure.change_every),
      on_the_way_(std::move(on_the_way)),
      shuffler_(engine) {
  const int cards = shoes.whole.rules.cards();
  if (shoes.procedure.start == Start::washed) {
    washed_ = make_batch(engine);
    packs_.resize(std::size_t(cards * engine.lanes));
  } else {
    for (int place = 0; place < cards; ++place)
      packs_.push_back(Card(place % kRanks * kSuits + place / kRanks % kSuits));
  }
}

void Croupier::bring(HeldShoe& shoe, ShoeId id) {
  const Plan& plan = shoes_.whole;
  const Procedure& procedure = shoes_.procedure;
  const u32 length = procedure.change_every;
  const auto shuffle = [&](ShoeId next, u32 age) {
    shuffler_.shuffle(procedure.steps, detail::generator_for(plan.seed, next, kForSteps), shoe.pile,
                      plan.rules.cards());
    shoe.id = next;
    shoe.age = age;
    shoe.empty = false;
  };

  // The shoe in hand is shuffled on to the one that is wanted, unless the cards are changed between them.
  u64 left = shoe.empty ? kLongestChain : shoes_between(shoe.id, id);
  if (shoe.age + left >= length) {
    left = (id.number % length + id.turn) % length;
    change_cards(shoe.pile.top(), earlier(id, u32(left)));
    shuffle(earlier(id, u32(left)), 0);
  }
  while (left-- > 0) {
    if (left > 0) on_the_way_();
    gather(plan, procedure.pickup, shoe.id, shoe.pile.top(), shoe.pile.top());
    shuffle(earlier(id, u32(left)), shoe.age + 1);
  }
}

void Croupier::change_cards(Card* cards, ShoeId id) {
  const Plan& plan = shoes_.whole;
  const std::size_t size = std::size_t(plan.rules.cards());
  if (!washed_) {
    std::memcpy(cards, packs_.data(), size);
    return;
  }
  if (id.turn != 0) {
    std::generate_n(cards, size, Shuffle(plan.rules.decks, plan.seed, id));
    return;
  }

  // Washed packs are shuffled a batch at a time, for this chain and those that this thread will take next.
  Batch& batch = *washed_;
  u64 ahead = batch.shoes ? id.number - batch.ids[0].number : 0;
  if (ahead >= stride_ * u64(batch.shoes) || u32(ahead) % u32(stride_) != 0) {
    batch.ids[0] = id;
    batch.stride = stride_;
    batch.shoes = batch.lanes;
    ahead = 0;
    engine_.shuffle({plan.rules, plan.seed, plan.rules.cards()}, true, batch, {});
    engine_.rows(plan, batch, packs_.data());
  }
  std::memcpy(cards, &packs_[u32(ahead) / u32(stride_) * size], size);
}

}  // namespace puntobanco::kernels
