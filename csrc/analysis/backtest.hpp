// Trials of betting systems, a chain of shoes each.
#pragma once

#include "betting/loop.hpp"

namespace puntobanco::analysis {

// Each has an entry for each trial, with money in units. A trial that has outgrown its lane has only its ending.
struct TrialColumns {
  double *final, *gain, *staked, *drawdown, *peak;
  double* theoretical;  // the sum of each stake times its bet's expectation
  i64* length;
  Ending* ending;
  float* risk;  // the root of the summed variances of its bets
};

// A lineup, and where its trials are to be written.
struct Backtest {
  const Lineup* lineup;
  TrialColumns columns;
};

// Plays each backtest on its own bankrolls. The shoes are dealt once for all of them.
// Throws std::invalid_argument for an unsound lineup, and Failed.
void trials(const Shoes& shoes, std::span<const Backtest> backtests, Team& team);

inline void trials(const Shoes& shoes, const Lineup& lineup, Team& team, const TrialColumns& columns) {
  const Backtest only{&lineup, columns};
  trials(shoes, {&only, 1}, team);
}

}  // namespace puntobanco::analysis
