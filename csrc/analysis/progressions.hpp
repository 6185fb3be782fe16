// Betting systems. Each says what it would bet next, and is then told how the bet went.
//
// No processor can predict a coup, so the systems choose by arithmetic rather than by branching.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "puntobanco/cards.hpp"

namespace puntobanco::analysis {

// Stakes are whole chips, and money is whole parts of a chip. Both stay below kMostMoney.
inline constexpr i64 kMostMoney = i64(1) << 61;

// What to bet on: an index into the backtest's payout tables, or one of these.
inline constexpr int kFollow = -1, kOppose = -2;

struct Wager {
  int on;
  i64 stake;
};

struct State {
  Wager wager;
  int after_win, after_loss;
};

enum class Progression { machine, martingale, dalembert, fibonacci, labouchere, oscars_grind };

// A machine has states and starts in the first. The others have one, which gives their bet and their unit.
struct System {
  Progression progression;
  std::vector<State> states;
  std::vector<i64> line;  // Labouchère's, in chips
  i64 parts;              // in a chip
};

// How a bet went. After a push, neither `won` nor `lost` is set.
struct Settled {
  i64 won, lost;  // 0 or 1
  i64 stake, net;
};

constexpr i64 choose(i64 flag, i64 if_set, i64 if_clear) { return if_clear ^ ((if_set ^ if_clear) & -flag); }

// If every state has the same bet, the next payout need not wait for the next state.
template <bool kOneBet>
class Machine {
 public:
  explicit Machine(const System& system) : states_(system.states.data()) {}
  Wager next() const { return {states_[kOneBet ? 0 : state_].wager.on, states_[state_].wager.stake}; }
  void settle(Settled bet) {
    const State& state = states_[state_];
    state_ = choose(bet.won, state.after_win, choose(bet.lost, state.after_loss, state_));
  }

 private:
  const State* states_;
  i64 state_ = 0;
};

// A system with one bet, which starts at one unit.
class InUnits {
 public:
  explicit InUnits(const System& system) : wager_(system.states[0].wager), unit_(wager_.stake) {}
  Wager next() const { return wager_; }

 protected:
  Wager wager_;
  i64 unit_;
};

struct Martingale : InUnits {
  using InUnits::InUnits;
  void settle(Settled bet) { wager_.stake = choose(bet.won, unit_, std::min(wager_.stake << bet.lost, kMostMoney)); }
};

struct DAlembert : InUnits {
  using InUnits::InUnits;
  void settle(Settled bet) {
    wager_.stake = std::min(std::max(wager_.stake + (bet.lost - bet.won) * unit_, unit_), kMostMoney);
  }
};

class Fibonacci : public InUnits {
 public:
  explicit Fibonacci(const System& system) : InUnits(system), most_units_(kMostMoney / unit_) {}
  void settle(Settled bet) {
    step_ += bet.lost - 2 * bet.won;
    step_ = choose(step_ < 0, 0, step_);
    wager_.stake = unit_ * std::min(kNumbers[std::size_t(std::min<i64>(step_, 89))], most_units_);
  }

 private:
  static constexpr auto kNumbers = [] {  // the last is past kMostMoney
    std::array<i64, 90> numbers{1, 1};
    for (std::size_t i = 2; i < numbers.size(); ++i) numbers[i] = numbers[i - 1] + numbers[i - 2];
    return numbers;
  }();
  i64 most_units_, step_ = 0;
};

class OscarsGrind : public InUnits {
 public:
  explicit OscarsGrind(const System& system)
      : InUnits(system), parts_(system.parts), goal_(unit_ * parts_), needed_(goal_) {}
  void settle(Settled bet) {
    needed_ -= bet.net;
    needed_ = choose(needed_ <= 0, goal_, needed_);
    // After a win the stake rises, but not past what would end the series at evens.
    // Dividing is slow, and is needed only once the stake is near that.
    const i64 raised = wager_.stake + unit_;
    const i64 enough = needed_ > wager_.stake * parts_ ? raised : (needed_ + goal_ - 1) / goal_ * unit_;
    wager_.stake = choose(bet.won, enough, wager_.stake);
  }

 private:
  i64 parts_, goal_, needed_;
};

class Labouchere {
 public:
  explicit Labouchere(const System& system) : system_(&system), room_(2 * system.line.size() + 16) { start_again(); }
  Wager next() const {
    return {system_->states[0].wager.on, room_[first_] + choose(end_ - first_ > 1, room_[end_ - 1], 0)};
  }
  void settle(Settled bet) {
    room_[end_] = bet.stake;
    first_ += std::size_t(bet.won), end_ += std::size_t(bet.lost - bet.won);
    if (first_ >= end_) start_again();
    if (end_ == room_.size()) make_room();
  }

 private:
  void start_again() {
    first_ = 0, end_ = 0;
    for (const i64 stake : system_->line) room_[end_++] = stake;
  }
  void make_room() {
    room_.erase(room_.begin(), room_.begin() + std::ptrdiff_t(first_));
    first_ = 0, end_ = room_.size();
    room_.resize(2 * std::max(end_, system_->line.size()) + 16);
  }

  const System* system_;
  std::vector<i64> room_;  // the line is room_[first_] up to room_[end_]
  std::size_t first_, end_;
};

}  // namespace puntobanco::analysis
