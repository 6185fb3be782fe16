// Card counting. The kernel divides nothing and knows no trigger: it tallies coups by running count and by
// place in the shoe, and any trigger or shallower cut is then a sum over cells.
#pragma once

#include <array>
#include <vector>

#include "slots.hpp"

namespace puntobanco::analysis {

// Sums are modulo 2^64, and are read as signed.
struct CountCell {
  u64 coups = 0, won = 0;
};

// The cells of one running count; null if it never occurred.
//
// The gap says how far the deciding position is ahead of the cards seen, from 0 for the least that it can be.
// It varies with the hidden part of the burn and, where the ending lags, with the length of the coup before.
struct CountPlane {
  std::unique_ptr<CountCell[]> by_gap;    // [slot][gap]: the estimates
  std::unique_ptr<CountCell[]> by_group;  // [group][slot]: their errors
  std::mutex lock;
};

struct CountTables {
  int slots, gaps, least_count;
  std::vector<CountPlane> planes;  // from least_count up
};

// `payouts` are by cell; or, for a bet on cards, by the kinds of its `table`.
CountTables count(const Shoes& shoes, const std::array<int, kRanks>& tags, std::span<const i64> payouts,
                  const PayTable* table, Team& team);

}  // namespace puntobanco::analysis
