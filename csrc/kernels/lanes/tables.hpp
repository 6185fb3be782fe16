// The lane kernel's constants, all derived from the game's headers at compile time.
#pragma once

#include "puntobanco/shoe.hpp"

namespace puntobanco::kernels::tables {

struct Bytes {
  u8 of[16];
};

template <class F>
consteval Bytes tabulate(int entries, F entry) {
  Bytes table{};
  for (int i = 0; i < entries; ++i) table.of[i] = u8(entry(i));
  return table;
}

// The lowest total for which `holds` is true. The lanes compare with it, so it must hold from there up.
template <class F>
consteval int threshold(F holds) {
  int total = 0;
  while (!holds(total)) ++total;
  for (int higher = total; higher < 10; ++higher)
    if (!holds(higher)) throw "the tableau is not a threshold";
  return total;
}

inline constexpr int kNaturalFrom = threshold(is_natural);
inline constexpr int kPlayerStandsFrom = threshold([](int total) { return !player_draws(total); });

// By the value of the player's third card, or kPlayerStood.
inline constexpr Bytes kBankerStandsFrom = tabulate(kPlayerStood + 1, [](int third) consteval {
  return threshold([third](int total) { return !banker_draws(total, third); });
});

// By rank: a card's value, and the cards that are gone if a burn turns it up.
inline constexpr Bytes kValues = tabulate(kRanks, value_of_rank);
inline constexpr Bytes kBurnt = tabulate(kRanks, burnt_by_first_card);

// For each eight coins of a riffle: where each of eight cards comes from, and how many come from the lower hand.
// A source is 0 to 7 for the upper hand's next cards, and 8 to 15 for the lower hand's.
struct Merges {
  u8 sources[256][8], from_lower[256];
};

inline constexpr Merges kMerges = [] {
  Merges merges{};
  for (int coins = 0; coins < 256; ++coins) {
    u8 next[] = {0, 8};
    for (int i = 0; i < 8; ++i) merges.sources[coins][i] = next[coins >> i & 1]++;
    merges.from_lower[coins] = u8(next[1] - 8);
  }
  return merges;
}();

}  // namespace puntobanco::kernels::tables
