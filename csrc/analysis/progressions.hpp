// Betting systems. Each says what it would bet next, and is then told how the bet went. None hears of a push.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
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

class Machine {
 public:
  explicit Machine(const System& system) : states_(system.states.data()), state_(states_) {}
  Wager next() const { return state_->wager; }
  void settle(bool won, i64, i64) { state_ = states_ + (won ? state_->after_win : state_->after_loss); }

 private:
  const State *states_, *state_;
};

class Martingale {
 public:
  explicit Martingale(const System& system) : wager_(system.states[0].wager), unit_(wager_.stake) {}
  Wager next() const { return wager_; }
  void settle(bool won, i64, i64) { wager_.stake = won ? unit_ : std::min(2 * wager_.stake, kMostMoney); }

 private:
  Wager wager_;
  i64 unit_;
};

class DAlembert {
 public:
  explicit DAlembert(const System& system) : wager_(system.states[0].wager), unit_(wager_.stake) {}
  Wager next() const { return wager_; }
  void settle(bool won, i64, i64) {
    wager_.stake = std::clamp(wager_.stake + (won ? -unit_ : unit_), unit_, kMostMoney);
  }

 private:
  Wager wager_;
  i64 unit_;
};

class Fibonacci {
 public:
  explicit Fibonacci(const System& system) : first_(system.states[0].wager), most_units_(kMostMoney / first_.stake) {}
  Wager next() const {
    return {first_.on, first_.stake * std::min(kNumbers[std::size_t(std::min<i64>(step_, 89))], most_units_)};
  }
  void settle(bool won, i64, i64) { step_ = std::max<i64>(step_ + (won ? -2 : 1), 0); }

 private:
  static constexpr auto kNumbers = [] {  // the last is past kMostMoney
    std::array<i64, 90> numbers{1, 1};
    for (std::size_t i = 2; i < numbers.size(); ++i) numbers[i] = numbers[i - 1] + numbers[i - 2];
    return numbers;
  }();
  Wager first_;
  i64 most_units_, step_ = 0;
};

class Labouchere {
 public:
  explicit Labouchere(const System& system) : system_(&system) { start_again(); }
  Wager next() const {
    const i64 stake = line_.size() == 1 ? line_.front() : line_.front() + line_.back();
    return {system_->states[0].wager.on, stake};
  }
  void settle(bool won, i64 stake, i64) {
    if (!won) return line_.push_back(stake);
    if (line_.size() <= 2) return start_again();
    line_.pop_front(), line_.pop_back();
  }

 private:
  void start_again() { line_.assign(system_->line.begin(), system_->line.end()); }
  const System* system_;
  std::deque<i64> line_;
};

class OscarsGrind {
 public:
  explicit OscarsGrind(const System& system)
      : wager_(system.states[0].wager), unit_(wager_.stake), goal_(unit_ * system.parts), needed_(goal_) {}
  Wager next() const { return wager_; }
  void settle(bool won, i64, i64 net) {
    needed_ -= net;
    if (needed_ <= 0)
      needed_ = goal_, wager_.stake = unit_;
    else if (won)
      wager_.stake = std::min(wager_.stake + unit_, (needed_ + goal_ - 1) / goal_ * unit_);
  }

 private:
  Wager wager_;
  i64 unit_, goal_, needed_;
};

}  // namespace puntobanco::analysis
