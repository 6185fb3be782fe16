// Trials of betting systems, a chain of shoes each. Money is whole numbers throughout.
#pragma once

#include "syndicate.hpp"

namespace puntobanco::analysis {

// An entry a trial.
struct TrialColumns {
  double *final, *gain, *staked, *drawdown;
  i64* length;
  Ending* ending;
  float* risk;  // the root of the summed variances of its bets
};

// Throws std::invalid_argument for an unsound backtest, std::overflow_error if money outgrows 64 bits, and Failed.
void trials(const kernels::Shoes& shoes, const Backtest& backtest, kernels::Team& team, const TrialColumns& columns);

}  // namespace puntobanco::analysis
