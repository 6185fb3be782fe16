// A shoe: the burn, the cut card and the coups between them.
#pragma once

#include "coup.hpp"
#include "shuffle.hpp"

namespace puntobanco {

// How many cards lie behind the cut card in one shoe of a seed.
constexpr int cards_behind(const Rules& rules, u64 seed, ShoeId shoe) {
  if (rules.cut_low == rules.cut_high) return rules.cut_low;
  const u32 places = u32(rules.cut_high - rules.cut_low + 1);
  const u32 word = detail::generator_for(seed, shoe, detail::kForCutCard).unbiased_word(places);
  // The high half of word * places is uniform below `places`.
  return rules.cut_low + int(u64(word) * places >> 32);
}

namespace detail {

// Takes coups from `next_coup(start)`, the first at position `start`, until the shoe ends.
template <class NextCoup, class Visit>
constexpr void play_from(const Rules& rules, int behind, int start, NextCoup&& next_coup, Visit&& visit) {
  const int limit = limit_of(rules, behind);
  for (int coups = 0, deciding = limit; coups < rules.max_coups && deciding <= limit; ++coups) {
    const Coup coup = next_coup(start);
    visit(coup, start);
    deciding = lags(rules.last_coup) ? start : start + coup.cards();
    start += coup.cards();
  }
}

}  // namespace detail

// Burns, then deals coups from `draw()` until the shoe ends. Calls `visit(coup, start)` for each,
// where `start` is the position of its first card. The rules must have no `fault_in` them.
template <class Draw, class Visit>
constexpr void play_shoe(const Rules& rules, int behind, Draw&& draw, Visit&& visit) {
  int start = rules.burn, drawn = 0;
  if (rules.burn == kBurnByFirstCard) {
    start = burnt_by_first_card(rank_of(draw()));
    drawn = 1;
  }
  for (; drawn < start; ++drawn) draw();
  detail::play_from(rules, behind, start, [&](int) { return play_coup(rules.deal, draw); }, visit);
}

// Calls `visit(outcome)` for each coup of one shoe of a seed. The rules must have no `fault_in` them.
template <class Visit>
constexpr void for_each_outcome(const Rules& rules, u64 seed, ShoeId shoe, Visit&& visit) {
  detail::RankShuffle ranks(rules.decks, seed, shoe);
  play_shoe(
      rules, cards_behind(rules, seed, shoe), [&] { return Card(kSuits * ranks.next().rank); },
      [&](const Outcome& outcome, int) { visit(outcome); });
}

}  // namespace puntobanco
