// The multiplied cards that are drawn before a coup, and what a bet on them pays.
// The draw is a stored format: see docs/multipliers.md. Its twin is python/puntobanco/reference/_multipliers.py.
//
// The six places of a coup are here the player's first two cards, the banker's first two, and the fifth and sixth
// cards.
#pragma once

#include <vector>

#include "engine.hpp"

namespace puntobanco::kernels {

// The third word of a draw's Philox counter is this, plus 256 times the number of the coup in its shoe.
inline constexpr u32 kForMultipliers = 5;

// One of several choices, each in proportion to a whole weight.
class WeightedChoice {
 public:
  // Throws std::invalid_argument unless the weights add up to a positive number that fits in a word.
  explicit WeightedChoice(const std::vector<u32>& weights);

  int size() const { return int(ends_.size()); }
  int choose(detail::Generator& generator) const;

 private:
  std::vector<u32> ends_;  // the running sums of the weights
};

// Which of its distinct payouts a multiplied bet makes. A coup starts with the kind of its cell, and each card that
// counts moves it on by that card's level. The level is 0 if the card was not drawn, and otherwise the place of its
// multiplier, from 1.
struct DrawnTable {
  u64 salt;                 // which is mixed into the seed
  std::vector<u32> counts;  // the numbers of cards that may be drawn
  WeightedChoice count, level;
  u32 distinct;
  std::vector<u8> first_kinds;  // by cell
  std::vector<u8> places;       // by cell: a bit for each place whose card counts
  std::vector<u32> next_kinds;  // by kind, and then by level

  // Throws std::invalid_argument unless it can be used safely.
  void check() const;

  // `cards` are by place. Those that do not count may hold anything.
  u32 kind_of(u64 seed, ShoeId shoe, u32 coup, int cell, const Card (&cards)[6]) const;
};

// The kind of each of a batch's payouts, as `Engine::classify` gives it, for a table of either sort.
void classify(const Engine& engine, const Plan& plan, const Batch& batch, const PayTable& table, u32* kinds);

}  // namespace puntobanco::kernels
