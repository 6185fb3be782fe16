// Any systems together on one bankroll: progressions, counters and users' compiled strategies.
#pragma once

#include <variant>

#include "systems.hpp"
#include "watcher.hpp"

namespace puntobanco::analysis {

inline constexpr i64 kMostMoney = i64(1) << 61;

// From each true count up, a stake.
struct Ramp {
  int on, count;
  std::vector<std::pair<double, i64>> steps;  // ascending
};

// A user's function, with a count and a stake of its own from each of these numbers on.
struct Compiled {
  // It sets the stakes, in units, and returns a bit for each that is not 0; or -1 if it failed.
  i64 (*decide)(const Table* table, double* stakes, void* memory);
  std::vector<int> on;
  int count;
  std::vector<i64> memory;  // at the start of a trial
  bool reads_won = false;   // whether it looks at its win on the coup before, which may be in the shoe before
};

struct Member {
  std::variant<Design<i64>, Ramp, Compiled> system;
  i64 grain;  // the chips of which a strategy's stakes, and anyone's last ones, are a multiple
};

struct Bet {
  std::vector<i64> payouts;  // the parts that one chip wins: by cell, or by the table's kind
  const PayTable* table;
};

struct Backtest {
  std::vector<Member> members;
  std::vector<Bet> bets;            // of which the first two are player and banker
  std::vector<double> covariances;  // for each two bets, of one chip's wins, in units
  Watch watch;
  i64 parts, parts_per_unit;    // in a chip; in the unit that money is reported in
  i64 bankroll, target, floor;  // in parts
  i64 least_stake, most_stake;  // in chips
  i64 coups;
  bool all_in;

  // Throws std::invalid_argument if it is unsound. Returns the most chips that a coup can move for each one of the
  // largest stake.
  i64 checked_leverage() const;
};

// A backtest's terms, cut so that no sum passes `most_money`.
struct Bounds {
  Bounds(const Backtest& test, i64 most_money);

  i64 ceiling;  // the largest bankroll that one more coup cannot take past `most_money`
  Terms<i64> terms;
};

// A strategy failed, staked what cannot be staked, or has done nothing for so long that its trial may never end.
struct Failed {
  u64 trial;
  i64 played;
};

// With `one_shoe`: a strategy would have staked otherwise, or remembered more, had it played on from the shoe before.
struct CarriesOver {};

struct Trial {
  Purse<i64> purse{};
  double variance = 0;  // of its bets, summed
  i64 bet_on = 0;       // with `one_shoe`: coups
  i64 needed = 0;       // with `one_shoe`: the least bankroll, in parts, that would have covered every stake
};

// A trial in each lane, played one after another.
class Syndicates : public Accumulator {
 public:
  // With `one_shoe`, a trial is a shoe, and is shown a bankroll without end.
  Syndicates(const Backtest& test, const Terms<i64>& terms, const Plan& plan, const Engine& engine, bool one_shoe);
  ~Syndicates() override;
  Lanes take(const Batch& batch) override;

  static Reads reads(const Backtest& test);

 protected:
  virtual void finished(ShoeId id, const Trial& trial) = 0;
  // With `one_shoe`, it is called for each stake, while the watcher is still before the coup.
  virtual void staked(ShoeId, const Stake<i64>&) {}

  Watcher watcher_;

 private:
  struct Seat;
  struct Price {
    const i64* payouts;
    const double* covariances;
    std::unique_ptr<u32[]> kinds;  // by window and lane, for a bet with a table
  };
  template <class Kind>
  void play(Seat& seat, const Batch& batch, int lane);
  void poll();

  const Backtest& test_;
  const Terms<i64> terms_;
  const Plan& plan_;
  const Engine& engine_;
  const bool one_shoe_, reads_cards_;
  std::vector<Seat> seats_;
  std::vector<Price> prices_;  // by bet
  Lanes going_ = 0;
  int poll_every_ = 1, until_poll_ = 1;  // coups
  std::chrono::steady_clock::time_point polled_ = std::chrono::steady_clock::now();
};

}  // namespace puntobanco::analysis
