// The batch: some shoes that are dealt side by side. A source of shoes fills it, and every accumulator reads it.
//
//  - A *lane* is one byte of a SIMD vector, and holds one shoe.
//  - A *position* is a card's place in its shoe, from 0.
//  - A *window* is four positions in a row: window w has those from 4 * w. A lane is *idle* in a window in which none
//    of its coups starts.
//  - A *cell* is an outcome's index in a tally, and a *code* is the same outcome in the form that the lanes make.
#pragma once

#include "puntobanco/shoe.hpp"

namespace puntobanco::kernels {

inline constexpr int kMaxLanes = 64;  // of the widest engine
using Lanes = u64;                    // a set of lanes, with a bit for each

// A coup takes at least four cards, so at most one starts in each window of four positions.
inline constexpr int kMaxWindows = kMaxCards / 4;
inline constexpr int kEntries = kMaxWindows * kMaxLanes;  // of a table by window and lane
inline constexpr int kLookAhead = 9;                      // a window reads six cards, at an offset of up to 3

// A coup's outcome. The high byte is the player's total, and bits 4 to 7 are the banker's. The lowest four bits say
// that the player drew (8), that the banker drew (4), that the player has a pair (2) and that the banker has (1).
// In an idle lane the high byte is 10, and the low byte may be anything.
using Code = u16;
inline constexpr Code kIdle = 10 << 8;
inline constexpr int kCodes = 11 << 8;

constexpr int cell_of(Code code) { return (code >> 8) * 160 + (code & 255); }
constexpr int cards_in(Code code) { return 4 + (code >> 3 & 1) + (code >> 2 & 1); }
constexpr Code code_of(int cell) { return Code(cell / 160 << 8 | cell % 160); }

// Rules that have no `fault_in` them, a seed, and what follows from the rules. For limits, see `detail::limit_of`.
struct Plan {
  Rules rules;
  u64 seed;
  int depth = detail::depth_of(rules);  // the cards to shuffle
  int shallowest_limit = detail::limit_of(rules, rules.cut_high);
  int deepest_limit = detail::limit_of(rules, rules.cut_low);
};

// The cards gone before the first coup, in a shoe that opens with this rank.
constexpr int burnt_by(const Rules& rules, int rank) {
  return rules.burn == kBurnByFirstCard ? burnt_by_first_card(rank) : rules.burn;
}

// A shoe in each lane. Every table has rows that are `lanes` wide. It is too large for a stack.
struct alignas(64) Batch {
  u8 ranks[(kMaxCards + kLookAhead) * kMaxLanes];    // by position, to the plan's depth
  Card cards[(kMaxCards + kLookAhead) * kMaxLanes];  // the same, if suits were asked for
  Code codes[kEntries];                              // by window
  u8 offsets[kEntries];                              // of each coup's first card in its window
  ShoeId ids[kMaxLanes];
  u64 stride;   // if not 0, the shoes' numbers are this far apart, and their turns are all 0
  int lanes;    // of the engine
  int shoes;    // the lanes in use. The others have no coups
  int windows;  // those after these have no coups
  Lanes fresh;  // the lanes whose shoe is the first of a chain (see shoes.hpp)
  Lanes last;   // the lanes for which the source has no further shoe
};

// Codes that wait to be counted. That is scalar work, which costs little inside the next shuffle.
// It may read every row of windows that the plan's depth covers, so rows with no coups must hold idle codes.
struct Histogram {
  const u16* codes = nullptr;
  u64* counts = nullptr;  // by code

  // A card count has too large a table for `counts`, and uses these in its place: see analysis/count.cpp.
  // A coup adds 1 to bytes[sheet_starts[its code] + its place]. When a byte goes round to 0, its index plus 1 is
  // appended to `carried`.
  const u32 *places = nullptr, *sheet_starts = nullptr;
  u8* bytes = nullptr;
  u32* carried = nullptr;
};

}  // namespace puntobanco::kernels
