#include "multipliers.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace puntobanco::kernels {
namespace {

using detail::Generator;
using CardSet = u64;  // a bit for each card

// Any byte gives a set, so that a place which holds no card does no harm.
CardSet only(unsigned card) { return CardSet(1) << card % 64; }

u32 uniform(Generator& generator, u32 choices) { return u32(u64(generator.unbiased_word(choices)) * choices >> 32); }

Generator generator_of(const DrawnTable& table, u64 seed, ShoeId shoe, u32 coup) {
  return detail::generator_for(seed ^ table.salt, shoe, kForMultipliers + 256 * coup);
}

// So many different cards, by Floyd's algorithm. Every set is equally likely.
CardSet draw_cards(Generator& generator, u32 count) {
  CardSet drawn = 0;
  for (u32 highest = kDeck - count; highest < kDeck; ++highest) {
    const CardSet picked = only(uniform(generator, highest + 1));
    const CardSet is_taken = CardSet(0) - ((drawn & picked) != 0);  // a mask, since a branch here is often mispredicted
    drawn |= picked | (is_taken & only(highest));
  }
  return drawn;
}

// The cards are drawn first, and then their multipliers, from the lowest card up. Nothing is drawn past the last
// multiplier that counts.
[[gnu::flatten]] u32 kind_after_draw(const DrawnTable& table, Generator generator, int cell, const Card (&cards)[6]) {
  const unsigned places = table.places[std::size_t(cell)];
  CardSet by_place[6];
  CardSet counted = 0;
  for (int place = 0; place < 6; ++place) {
    by_place[place] = only(cards[place]) * (places >> place & 1);
    counted |= by_place[place];
  }

  u32 kind = table.first_kinds[std::size_t(cell)];
  const std::size_t row = std::size_t(table.level.size() + 1);
  CardSet drawn = draw_cards(generator, table.counts[std::size_t(table.count.choose(generator))]);
  for (; drawn & counted; drawn &= drawn - 1) {
    const CardSet card = only(unsigned(std::countr_zero(drawn)));
    const std::size_t level = std::size_t(1 + table.level.choose(generator));
    if (!(card & counted)) continue;
    int copies = 0;
    for (const CardSet held : by_place) copies += held == card;
    for (; copies > 0; --copies) kind = table.next_kinds[kind * row + level];
  }
  return kind;
}

void classify_drawn(const Plan& plan, const Batch& batch, const DrawnTable& table, u32* kinds) {
  const int lanes = batch.lanes;
  const int second = plan.rules.deal == Deal::pairs ? 1 : 2;  // where the player's second card is dealt
  const int positions[6] = {0, second, 3 - second, 3, 4, 5};
  u32 coups_so_far[kMaxLanes] = {};

  for (int window = 0; window < batch.windows; ++window, kinds += lanes) {
    // Only a win needs its draw. The winning lanes are listed first, which spares a branch that cannot be predicted.
    const Code* const codes = batch.codes + window * lanes;
    int winning_lanes[kMaxLanes];
    int wins = 0;
    for (int lane = 0; lane < lanes; ++lane) {
      const bool has_coup = codes[lane] < kIdle;
      const std::size_t cell = std::size_t(cell_of(codes[lane]) * int(has_coup));
      kinds[lane] = has_coup ? table.first_kinds[cell] : table.distinct;
      coups_so_far[lane] += has_coup;
      winning_lanes[wins] = lane;
      wins += has_coup & (table.places[cell] != 0);
    }

    // In a loop of their own, the processor works on several of these at once.
    Generator generators[kMaxLanes];
    for (int i = 0; i < wins; ++i) {
      const int lane = winning_lanes[i];
      generators[i] = generator_of(table, plan.seed, batch.ids[lane], coups_so_far[lane] - 1);
    }

    for (int i = 0; i < wins; ++i) {
      const int lane = winning_lanes[i];
      const int start = 4 * window + batch.offsets[window * lanes + lane];
      Card cards[6];
      for (int place = 0; place < 6; ++place) cards[place] = batch.cards[(start + positions[place]) * lanes + lane];
      kinds[lane] = kind_after_draw(table, generators[i], cell_of(codes[lane]), cards);
    }
  }
}

}  // namespace

WeightedChoice::WeightedChoice(const std::vector<u32>& weights) {
  u64 sum = 0;
  for (const u32 weight : weights) {
    sum += weight;
    ends_.push_back(u32(sum));
  }
  if (sum == 0 || sum >> 32 != 0) throw std::invalid_argument("weights must add up to between 1 and 2^32 - 1");
}

int WeightedChoice::choose(detail::Generator& generator) const {
  const u32 ticket = uniform(generator, ends_.back());
  int choice = 0;
  for (std::size_t i = 0; i + 1 < ends_.size(); ++i) choice += ticket >= ends_[i];
  return choice;
}

void DrawnTable::check() const {
  const bool draw_is_sound =
      std::ssize(counts) == count.size() && std::ranges::max(counts) <= kDeck && level.size() < 255;
  const bool sizes_are_sound = first_kinds.size() == kCells && places.size() == kCells && distinct > 0 &&
                               next_kinds.size() == std::size_t(distinct) * std::size_t(level.size() + 1);
  if (!draw_is_sound || !sizes_are_sound || std::ranges::max(first_kinds) >= distinct ||
      std::ranges::max(next_kinds) >= distinct)
    throw std::invalid_argument("a table of multipliers is out of range");
}

u32 DrawnTable::kind_of(u64 seed, ShoeId shoe, u32 coup, int cell, const Card (&cards)[6]) const {
  if (places[std::size_t(cell)] == 0) return first_kinds[std::size_t(cell)];
  return kind_after_draw(*this, generator_of(*this, seed, shoe, coup), cell, cards);
}

void classify(const Engine& engine, const Plan& plan, const Batch& batch, const PayTable& table, u32* kinds) {
  if (table.drawn)
    classify_drawn(plan, batch, *table.drawn, kinds);
  else
    engine.classify(plan, batch, table, kinds);
}

}  // namespace puntobanco::kernels
