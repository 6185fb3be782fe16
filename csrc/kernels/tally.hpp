// The main job: how often each outcome occurs, and each payout of some bets on cards.
#pragma once

#include <vector>

#include "driver.hpp"
#include "puntobanco/simulate.hpp"

namespace puntobanco::kernels {

// If it was made by group, each table has a row for each of kGroups.
struct Tallied {
  std::vector<u64> cells;
  std::vector<std::vector<u64>> payouts;  // for each bet, the coups of each kind
};

Tallied tally(const Shoes& shoes, std::span<const PayTable> bets, Team& team, bool by_group = false);

// What a batch must hold to settle these bets.
Reads reads_for(std::span<const PayTable> bets);

}  // namespace puntobanco::kernels
