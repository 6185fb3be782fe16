// Feeding shoes to an engine a batch at a time.
#pragma once

#include <algorithm>
#include <memory>

#include "kernels/team.hpp"

namespace puntobanco::analysis {

using kernels::Dealt;
using kernels::DealtCoup;
using kernels::kBatch;
using kernels::Pieces;
using kernels::Plan;
using kernels::Range;
using kernels::Team;

// Calls `visit(ids, count)` for every `stride`-th shoe of a range, at most kBatch at a time.
template <class Visit>
void in_batches(Range shoes, u64 stride, Visit&& visit) {
  ShoeId ids[kBatch];
  int count = 0;
  for (u64 offset = 0; offset < shoes.count; offset += stride) {
    ids[count++] = {shoes.first + offset};
    if (count == kBatch) visit(ids, count), count = 0;
  }
  if (count) visit(ids, count);
}

// A counter's bets bunch together within a shoe, so error bars come from the spread between groups of whole
// shoes. Shoe n belongs to group n mod kGroups, however the run is split, and so the groups merge exactly.
inline constexpr int kGroups = 64;

// A range cut into pieces that each hold up to `size` shoes of one group.
struct GroupPieces {
  Pieces blocks;

  GroupPieces(Range shoes, u64 size) : blocks{shoes, size * kGroups} {}
  u64 count() const { return blocks.count() * kGroups; }

  // The piece is every kGroups-th shoe of this range.
  Range operator[](u64 piece) const {
    const Range block = blocks[piece / kGroups];
    const u64 skipped = std::min(piece % kGroups, block.count);
    return {block.first + skipped, block.count - skipped};
  }
};

// A shallower cut keeps the coups whose deciding position (see detail::limit_of) is within its own limit.
// Tables are indexed by that position plus kLead, as if a four-card coup came before each shoe's first.
inline constexpr int kLead = 4;

inline int slots_of(const Plan& plan) { return plan.deepest_limit + kLead + 1; }

// Calls `visit(coup, slot)` for each coup of a dealt shoe.
template <class Visit>
void for_each_slot(const Plan& plan, const Dealt& dealt, int shoe, Visit&& visit) {
  const bool lags = detail::lags(plan.rules.last_coup);
  const DealtCoup* coups = dealt.coups[shoe];
  for (int i = 0, length = dealt.lengths[shoe], before = coups[0].start - kLead; i < length; ++i) {
    const DealtCoup coup = coups[i];
    visit(coup, (lags ? before : coup.start) + kLead);
    before = coup.start;
  }
}

// The cards of a burn that a counter sees: the turned one, if any.
inline int turned_cards(const Rules& rules) { return rules.burn == kBurnByFirstCard ? 1 : 0; }

}  // namespace puntobanco::analysis
