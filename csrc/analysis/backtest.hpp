// Trials of a built-in betting system, a chain of shoes each. Money is whole numbers throughout.
#pragma once

#include "kernels/driver.hpp"
#include "systems.hpp"

namespace puntobanco::analysis {

inline constexpr i64 kMostMoney = i64(1) << 61;

struct Backtest {
  Design<i64> design;                     // in chips
  std::vector<std::vector<i64>> payouts;  // for each bet, the parts that one chip wins on each cell
  std::vector<double> variances;          // for each bet, of one chip's win, in units
  i64 parts, parts_per_unit;              // in a chip; in the unit that money is reported in
  i64 bankroll, target;                   // in parts
  i64 most_stake;                         // in chips
  i64 coups;
};

// An entry a trial.
struct TrialColumns {
  double *final, *gain, *staked, *drawdown;
  i64* length;
  Ending* ending;
  float* risk;  // the root of the summed variances of its bets
};

// Throws std::invalid_argument for an unsound backtest, and std::overflow_error if money outgrows 64 bits.
void trials(const kernels::Shoes& shoes, const Backtest& backtest, kernels::Team& team, const TrialColumns& columns);

}  // namespace puntobanco::analysis
