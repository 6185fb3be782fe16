// What the loop that plays betting systems asks of an engine. The loop itself is in analysis/betting/.
//
// There is a trial in each lane, and everything that a trial has is a row with an entry for each lane. Money is held
// in doubles, which count whole numbers exactly below 2^53 and, unlike 64-bit integers, can be multiplied and compared
// in every instruction set. Stakes are in chips, and all other money is in parts of a chip.
//
// These are plain data with no methods, since each instruction set's file reads them: see lanes/prelude.hpp.
#pragma once

#include "batch.hpp"

namespace puntobanco::kernels {

// Every row starts on a boundary of 64 bytes.
using Row = double[kMaxLanes];
using IntRow = int[kMaxLanes];

// What a lane has in place of a `Winner` if no coup starts in the window.
inline constexpr int kNoCoup = 3;

// The coups that start in one window of a batch.
struct alignas(64) Window {
  Row winners;
  IntRow whole_winners;  // the same, as integers
  int number;
  int lanes;  // those in use, rounded up to a multiple of kLaneMultiple. No loop need go past them
};
inline constexpr int kLaneMultiple = 8;

// The rows of the table that a strategy reads. docs/strategies.md says what each means.
enum TableRow {
  kCoupRow,
  kLastRow,
  kStreakRow,
  kRecentRow,  // bit k is set if the banker won the k-th last decided coup, and bit 16 + k if the player did
  kBigEyeRow,
  kSmallRow,
  kCockroachRow,
  kPlayerTotalRow,
  kBankerTotalRow,
  kNaturalRow,
  kPlayerPairRow,
  kBankerPairRow,
  kPlayerDrewRow,
  kBankerDrewRow,
  kCardsRow,
  kUnseenRows,                      // one for each rank
  kNextRows = kUnseenRows + kRanks  // one for each card
};
inline constexpr int kMostPeek = 6, kTableRows = kNextRows + kMostPeek;
inline constexpr int kRoads = 3, kLongestPattern = 16;

// Which rows of the table are read, and so must be kept up to date.
struct Watched {
  bool coup, streak, recent, roads, previous, cards, unseen, next;
};

// A card count's tags by rank, as signed bytes. Those after the king's are 0.
struct Tags {
  u8 of[16];
};

// What everyone at the table knows before a coup. Only `next` holds anything of that coup.
struct alignas(64) Table {
  IntRow rows[kTableRows];
  IntRow earlier_runs[kRoads];  // the lengths of the runs before the current one, latest first, or 0
  Watched watched;
  int counts;
  const Tags* tags;        // for each count
  IntRow* running_counts;  // for each count
};

// What holds for every trial.
struct Terms {
  double target, floor, coups;     // at which a trial ends
  double least_stake, most_stake;  // the table's limits
  double parts;                    // in a chip
  bool all_in;                     // whether stakes are cut to what is left, rather than ending the trial
};

struct alignas(64) Purses {
  Row bankroll, peak, drawdown, staked;
  Row length;    // in coups
  Row variance;  // of the bets made so far, summed, in units squared
  Row going;     // 1 while the trial goes on, and otherwise 0. A coup is due where it goes on and one is dealt
};

// One system's stake on one bet.
struct alignas(64) Stake {
  Row asked;  // by the system
  Row taken;  // by the table: 0 where no coup is due
  Row won;    // net, on the coup just settled
  Row total;  // taken in the trial so far. The first stake keeps none, since it has the rest of the purse's `staked`
  // The parts that one chip wins: by the winner, or else in a row for the window in hand.
  double by_winner[3];
  const double* payouts;
  double cost;          // the parts that the bankroll must have for one chip, with its fee
  double variance;      // of one chip's win, in units squared
  double denomination;  // the chips of which it is a multiple, if it is cut to what is left
};

// Of the wins of one chip on each of two different stakes.
struct Covariance {
  int first, second;
  double doubled;
};

// All the stakes on one bankroll.
struct Stakes {
  Stake* each;
  int count;
  const Covariance* covariances;
  int covariance_count;
  bool often_none;  // whether it is worth looking for coups on which no lane bets
};

enum class Progression { sequence, paroli, martingale, dalembert, fibonacci, oscars_grind, labouchere, machine };

// A progression that needs only a few numbers: any but Labouchère and a machine.
struct Sizing {
  Progression progression;
  double unit;           // the first stake
  const double* stakes;  // of a sequence or a Paroli, in order
  int steps;             // how many of those; or the losses after which a Martingale starts again; or 0
  bool on_losses;        // whether a sequence moves on after a loss, rather than after a win
  double factor;         // of a Martingale
  double* stake;         // a row: the next stake
  double* state[2];      // rows, which start at 0. What they mean is up to the progression
};

// A progression has a stake for each bet that it may make, and chooses one by its number; or this, to sit out.
inline constexpr int kNoStake = -1;

// A progression's patterns, and the stake that each chooses.
struct Patterns {
  // A few are tried one by one, from the shortest. A mask has the bits of kRecentRow that must be set.
  const int *masks, *choices;
  int count;
  // More are looked up, by the shoe's last n results, where n is `longest` unless the shoe has had fewer. The choice
  // is at 2^n - 1 plus the banker's bits of those results.
  const short* by_results;
  int longest;
};

// From this true count up, a counter makes this stake.
struct RampStep {
  double true_count, stake;
};

// How a strategy's stake in units becomes chips.
struct Rounding {
  double denomination;          // in chips
  double denominations_a_unit;  // which need not be whole
};
inline constexpr double kMostAsked = 1e15;  // in units

struct Betting {
  // The lanes in which a row is not 0, for what must go a lane at a time.
  Lanes (*lanes_with)(const Window&, const double* row);

  // Fills in the winners of the window whose number it has.
  void (*find_winners)(const Batch&, Window&);

  // Shows the first cards of the window's coups.
  void (*peek)(const Batch&, const Window&, Table&);
  // Moves the table on past the window's coups.
  void (*watch)(const Batch&, const Window&, Table&);

  // Fills a row with 1 where a coup is due, and otherwise 0.
  void (*mark_due)(const Window&, const Purses&, double* due);
  // Takes the stakes that were asked for, and pays them. Ends the trials that cannot cover them or that reach a term.
  void (*settle)(const Window&, const Terms&, const Stakes&, Purses&);

  // Moves a progression on by what its `count` stakes won.
  void (*progress)(const Window&, const Terms&, const Sizing&, const Stake* stakes, int count);
  // Asks for `stake` on the one of `count` stakes that `chosen` numbers, and for nothing on the others.
  void (*place)(const Window&, const double* stake, const double* chosen, Stake* stakes, int count);
  // What one chip on that stake's bet wins, where a coup is due and the table took the stake or it was 0; or else 0.
  void (*payout_of_choice)(const Window&, const double* stake, const double* chosen, const Purses&, const Stake* stakes,
                           int count, double* payout);
  // Where a hand won, chooses by_winner[that winner].
  void (*follow)(const Window&, const double* by_winner, double* chosen);
  // Chooses by the longest pattern with which the recent results end.
  void (*match)(const int* recent, const Patterns&, double* chosen);
  // Asks for the stake of the highest step that the true count has reached.
  void (*ramp)(const Window&, const int* running_count, const int* cards, const RampStep* steps, int count, Stake&);

  // Asks for a strategy's stake, in whole denominations. Returns true only if every lane's is from 0 to kMostAsked.
  bool (*to_chips)(const Window&, const Terms&, const Rounding&, const double* units, Stake&);
  // Divides a row of money by the parts in a unit.
  void (*to_units)(const Window&, const double* parts, double parts_a_unit, double* units);
  // Where a coup was due, gives what `count` stakes won together, in units.
  void (*sum_wins)(const Window&, const Stake* stakes, int count, const double* due, double parts_a_unit, double* won);
};

}  // namespace puntobanco::kernels
