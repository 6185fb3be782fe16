// The one native loop that plays betting systems, with a trial in each lane.
// Its twin is python/puntobanco/_betting/python_loop.py.
#pragma once

#include "bettor.hpp"

namespace puntobanco::analysis {

// `backtest` and `risk` each derive from it, to keep what they need of the trials.
class BettingLoop : public Accumulator {
 public:
  // With `one_shoe`, a trial is a single shoe, and is shown a bankroll without end.
  BettingLoop(const Lineup& lineup, const Shoes& shoes, const Engine& engine, bool one_shoe);

  Lanes take(const Batch& batch) final;

 protected:
  // Follows the settlement of each window. The watcher's table is still that before its coups.
  virtual void settled() {}
  // Is given the lanes whose trials are over, after each batch.
  virtual void finished(const Batch& batch, Lanes lanes) = 0;

  Ending ending_of(int lane) const;

  const Lineup& lineup_;
  const Engine& engine_;
  Watcher watcher_;
  Trials trials_;
  Purses& purses_ = trials_.purses;
  std::vector<Stake> stakes_;
  std::vector<int> bets_;  // of each stake

 private:
  void add_stakes(const Member& member);
  void restart(Lanes lanes);
  void play(int window);
  Lanes still_going() const;
  void check_not_idle(int lane);
  void poll();

  const bool one_shoe_;
  const Batch* batch_ = nullptr;
  std::vector<Covariance> covariances_;
  std::vector<std::unique_ptr<Bettor>> bettors_;
  bool often_idle_ = false;
  Lanes in_play_ = 0;  // those whose trials have begun, and have not been given to `finished`

  // For each lane: its bankroll after the last shoe that changed it, and the coups that it had played by then.
  Row changed_to_{}, changed_at_{};

  int poll_every_ = 1, until_poll_ = 1;  // in windows
  std::chrono::steady_clock::time_point polled_ = std::chrono::steady_clock::now();
};

}  // namespace puntobanco::analysis
