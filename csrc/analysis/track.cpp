#include "track.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace puntobanco::analysis {
namespace {

using namespace kernels;

constexpr double kClearlyBetter = 1e-9;  // so that rounding never decides between two bets

// Picks the bet that a forecast favours most.
class BetChooser {
 public:
  BetChooser(std::span<const TrackedBet> bets, const Links& links, const Rules& rules) : mean_payouts_(bets.size()) {
    for (std::size_t i = 0; i < bets.size(); ++i) {
      const std::vector<double>& payouts = bets[i].mean_payouts;
      if (payouts.size() != kCells) throw std::invalid_argument("a bet needs a mean payout for each cell");
      for (std::size_t cell = 0; cell < kCells; ++cell) {
        const Outcome outcome = Outcome::of_cell(int(cell));
        const std::size_t without_pairs = cell / 4 * 4;
        mean_payouts_[i][forecast_index(outcome)] = payouts[cell];
        if (payouts[cell] != payouts[without_pairs]) detail.pairs = true;
        if (payouts[cell] != 0 && outcome.winner() == Winner::tie) detail.ties = true;
      }
    }
    const auto blind = std::make_unique<Forecast>();
    std::make_unique<Tracker>(links, rules, detail)->forecast_blind(*blind);
    for (std::size_t i = 0; i < bets.size(); ++i) corrections_.push_back(bets[i].edge - expected(*blind, i));
    without_forecast = best(*blind);
  }

  // The bet with the best expectation, or -1 if none is positive.
  int best(const Forecast& chances) const {
    int choice = -1;
    double most = 0;
    for (std::size_t i = 0; i < mean_payouts_.size(); ++i) {
      const double expectation = expected(chances, i) + corrections_[i];
      if (expectation > most + kClearlyBetter) {
        choice = int(i);
        most = expectation;
      }
    }
    return choice;
  }

  Detail detail;
  int without_forecast;  // the choice when no lead bears on the coup

 private:
  double expected(const Forecast& chances, std::size_t choice) const {
    double sums[8] = {};  // Eight sums let the compiler use vectors.
    for (std::size_t at = 0, end = detail.pairs ? kCells : kCells / 4; at < end; at += 8)
      for (std::size_t i = 0; i < 8; ++i) sums[i] += chances[at + i] * mean_payouts_[choice][at + i];
    return std::accumulate(sums, sums + 8, 0.0);
  }

  std::vector<Forecast> mean_payouts_;  // in the order of a forecast
  std::vector<double> corrections_;     // With these added, a blind forecast gives each bet's exact edge.
};

class Tracking : public Accumulator {
 public:
  Tracking(const PhysicalShoes& shoes, const Engine& engine, const Links& links, std::span<const TrackedBet> bets,
           const BetChooser& chooser, TrackingTotals& total)
      : shoes_(shoes),
        engine_(engine),
        bets_(bets),
        chooser_(chooser),
        total_(total),
        croupier_(shoes, engine),
        shuffler_(engine),
        tracker_(links, shoes.plan.rules, chooser.detail),
        kinds_(bets.size()) {}

  Lanes take(const Batch& batch) override {
    for (std::size_t i = 0; i < bets_.size(); ++i)
      if (bets_[i].table) {
        kinds_[i].resize(kEntries);
        engine_.classify(shoes_.plan, batch, *bets_[i].table, kinds_[i].data());
      }
    for (int lane = 0; lane < batch.shoes; ++lane) {
      const bool has_new_cards = batch.ids[lane].number % shoes_.chain_length == 0;
      if (has_new_cards) continue;
      show_previous_shoe(batch.ids[lane]);
      bet_on_shoe(batch, lane);
    }
    return 0;
  }

  void merge() override {
    for (std::size_t at = 0; at < kGroups; ++at) {
      TrackingTotals::Group& all = total_.groups[at];
      const TrackingTotals::Group& own = own_.groups[at];
      all.neighbours += own.neighbours;
      all.cards += own.cards;
      all.guessed += own.guessed;
      all.coups += own.coups;
    }
    for (const auto& [key, bets] : own_.bets) total_.bets[key] += bets;
  }

 private:
  // Tells the tracker what the shoe before this one showed, and counts the neighbours that this one has kept.
  void show_previous_shoe(ShoeId id) {
    const Plan& plan = shoes_.whole;
    const Pickup pickup = shoes_.procedure.pickup;
    const int size = plan.rules.cards();
    croupier_.bring(before_, {id.number - 1});
    const Card* const cards = before_.pile.top();

    // A basket hides where the cards went. Its mixing counts as part of the shuffle.
    Card shown[kMaxCards];
    u16 places[kMaxCards], origins[kMaxCards];
    std::fill_n(shown, size, kNoCard);
    std::iota(places, places + size, 0);
    if (pickup == Pickup::basket) {
      gather(plan, pickup, before_.id, cards, places);
    } else {
      if (plan.rules.burn == kBurnByFirstCard) shown[0] = cards[0];
      replay(plan, before_.id, cards,
             [&](const Coup& coup, int start) { std::copy_n(cards + start, coup.cards(), shown + start); });
      gather(plan, pickup, before_.id, cards, shown);
    }
    tracker_.start({shown, std::size_t(size)});

    shuffler_.trace(shoes_.procedure.steps, detail::generator_for(plan.seed, id, kForSteps), origins, size);
    u64& neighbours = own_.groups[std::size_t(shoes_.group_of(id))].neighbours;
    for (int at = 1; at < size; ++at) neighbours += places[origins[at]] == places[origins[at - 1]] + 1;
  }

  void bet_on_shoe(const Batch& batch, int lane) {
    const int group = shoes_.group_of(batch.ids[lane]);
    TrackingTotals::Group& sums = own_.groups[std::size_t(group)];
    const LaneCoups coups(batch, lane);
    if (shoes_.plan.rules.burn == kBurnByFirstCard) tracker_.discard(batch.cards[lane]);
    for (int coup = 0; coup < coups.count; ++coup) {
      const int choice = tracker_.forecast(forecast_) ? chooser_.best(forecast_) : chooser_.without_forecast;
      const int start = coups.starts[coup], cell = cell_of(coups.codes[coup]), cards = Outcome::of_cell(cell).cards();
      if (choice >= 0) {
        const std::vector<u32>& kinds = kinds_[std::size_t(choice)];
        const u32 kind = kinds.empty() ? u32(cell) : kinds[std::size_t(start / 4 * batch.lanes + lane)];
        ++own_.bets[{group, choice, kind}];
      }
      for (int position = start; position < start + cards; ++position) {
        const Card card = batch.cards[position * batch.lanes + lane];
        sums.guessed += tracker_.guess() == card;
        tracker_.see(card);
      }
      sums.cards += u64(cards);
      ++sums.coups;
    }
  }

  const PhysicalShoes& shoes_;
  const Engine& engine_;
  std::span<const TrackedBet> bets_;
  const BetChooser& chooser_;
  TrackingTotals& total_;
  TrackingTotals own_;
  Croupier croupier_;
  Shuffler shuffler_;
  HeldShoe before_;
  Tracker tracker_;
  Forecast forecast_;
  std::vector<std::vector<u32>> kinds_;
};

}  // namespace

TrackingTotals track(const PhysicalShoes& shoes, const Links& links, std::span<const TrackedBet> bets, Team& team) {
  TrackingTotals total;
  const BetChooser chooser(bets, links, shoes.plan.rules);
  drive(shoes, {Reads::suits, kMaxLanes}, team,
        [&] { return std::make_unique<Tracking>(shoes, team.engine, links, bets, chooser, total); });
  return total;
}

void rehearse(const Procedure& procedure, int cards, int packs, Team& team, u16* origins) {
  team.run(u64(packs), [&](Team::Worker& worker) {
    const auto shuffler = std::make_unique<Shuffler>(team.engine);
    while (const auto pack = worker.next()) {
      shuffler->trace(procedure.steps, detail::generator_for(0, {*pack}, kForRehearsal), origins + *pack * u64(cards),
                      cards);
      worker.advance(1);
    }
  });
}

}  // namespace puntobanco::analysis
