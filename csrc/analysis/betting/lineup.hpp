// The systems on one bankroll, their bets, and the terms of their trials: all that the loop is given to play.
//
// Stakes are in chips, and all other money is in parts of a chip. python/puntobanco/_betting/native_lineup.py chooses
// both so that every amount is a whole number, and cuts the terms so that no lane's money can pass what a double holds
// exactly.
#pragma once

#include <array>
#include <optional>
#include <variant>
#include <vector>

#include "analysis/expectation.hpp"
#include "kernels/driver.hpp"

namespace puntobanco::analysis {

using namespace kernels;

// What a progression bets on is the number of a bet, or one of these. Bet 0 is the player, and bet 1 the banker.
inline constexpr int kFollow = -1, kOppose = -2, kByPattern = -3;

struct State {
  int on;
  double stake;
  int after_win, after_loss;  // the numbers of states
};

// It calls for a bet when the shoe's results, ties skipped, end with it.
struct Pattern {
  int length;
  u32 bankers;  // bit k is set if the banker won the k-th last coup
  int on;
};

// A machine starts in the first of its states. A sequence or a Paroli lists its stakes as states too. Any other
// progression has one state, which gives its bet and its unit.
struct ProgressionPlan {
  Progression progression;
  std::vector<State> states;
  std::vector<Pattern> patterns;
  std::vector<double> line;  // Labouchère's
  double factor = 2;         // a Martingale's
  int steps = 0;             // the losses after which a Martingale starts again, or 0
  // Under a factor that is not whole, the stakes above this are no whole number of chips.
  std::optional<double> most_exact_stake;
};

struct CounterPlan {
  int on, count;
  std::vector<RampStep> steps;  // ascending
};

// Compiled code calls this now and then from inside its own loops, and leaves if it gives other than 0.
struct Poll {
  i64 (*must_stop)(void* context);
  void* context;
};

// The rows of a compiled strategy's own. The last is followed by the other stakes, by an advantage for each stake, and
// then by each number of its memory.
enum SeatRow { kBankrollRow, kWonRow, kPlayedRow, kSignalRow, kStakeRows };

// The bits of a lane's signal. Those above say more about a fault.
inline constexpr i64 kLeaveSignal = 1, kFaultSignal = 2;

// The room for a lane's results, which is more than any shoe has.
inline constexpr int kResultsStride = 160;

// Decides a coup for each of the first `lanes` lanes in which one is due, and leaves the other lanes' memory alone.
// Returns the signals of all those lanes, or-ed together. python/puntobanco/_betting/jit/ compiles it.
using Decide = i64 (*)(const double* due, const int* table, const int* running_counts, void* seat, void* arrays,
                       const i64* results, const i64* parameters, const Poll* poll, i64 lanes);

struct StrategyPlan {
  Decide decide;
  std::vector<int> on;  // the bet of each stake
  int first_count;
  double denominations_a_unit;
  std::vector<i64> parameters;
  std::vector<i64> fresh_scalars, fresh_arrays;  // its memory, as each trial starts
  std::vector<int> advantages;                   // the stakes whose advantage it reads
  bool reads_bankroll, reads_won, reads_played;
};

struct Member {
  std::variant<ProgressionPlan, CounterPlan, StrategyPlan> plan;
  double denomination;  // the chips of which a strategy's stakes, and anyone's last ones, are a multiple
};

struct Bet {
  std::vector<double> payouts;  // the parts that one chip wins: by cell, or by the table's kind
  double fee = 0;               // in parts for one chip. The payouts are net of it, but the bankroll must cover it too
  const PayTable* table = nullptr;
  std::optional<std::array<double, 3>> by_winner;  // the same, if the winner alone settles it
  // If it is given, it tells the bet's expectation on the unseen cards, times `scale`.
  const Polynomial* polynomial = nullptr;
  double scale = 1;
  bool by_expectation = false;  // whether `risk` adds up that expectation in place of the result
  double mean = 0;              // the exact expectation of one unit on it, off the top
};

struct Lineup {
  std::vector<Member> members;
  std::vector<Bet> bets;
  std::vector<double> covariances;  // for each two bets, of one chip's wins, in units squared
  std::vector<Tags> counts;
  Watched watched;
  bool results_are_read;

  Terms terms;
  double bankroll;       // that a lane starts with
  double most_bankroll;  // past which one more coup could not be counted exactly
  double most_staked;    // in all, past which that sum could not
  i64 reserve;           // the rest of a bankroll that is too large for a lane
  i64 parts_a_unit;
  i64 most_idle;  // the coups without a change of bankroll after which a trial is given up, or 0 for no limit

  // Throws std::invalid_argument unless it can be played safely.
  void check() const;
  Reads reads() const;
  // An amount of parts, in the units that are reported.
  double in_units(i64 parts) const;
};

// A strategy faulted or staked what cannot be staked, or a trial has been idle for so long that it may never end.
struct Failed {
  u64 trial;
  i64 played;
  i64 signal;
};

// In `risk`: a strategy would have staked otherwise, or remembered more, had it played on from the shoe before.
struct CarriesOver {};

}  // namespace puntobanco::analysis
