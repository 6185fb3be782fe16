// The built-in bettors. Their twins are in python/puntobanco/_betting/built_in.py.
#include <stdexcept>

#include "choice.hpp"

namespace puntobanco::analysis {
namespace {

// A progression that needs only a few numbers, which the engine moves on in vectors.
class Progressing final : public Bettor {
 public:
  Progressing(const ProgressionPlan& plan, const Place& place) : plan_(plan), place_(place), choice_(plan, place) {
    for (const State& state : plan.states) stakes_.push_back(state.stake);
    sizing_ = {.progression = plan.progression,
               .unit = stakes_[0],
               .stakes = stakes_.data(),
               .steps = plan.progression == Progression::martingale ? plan.steps : int(stakes_.size()),
               .on_losses = plan.states[0].after_loss != 0,
               .factor = plan.factor,
               .stake = choice_.stake(),
               .state = {state_[0].of, state_[1].of}};
  }

  void restart(Lanes lanes) override {
    for_each_lane(lanes, [&](int lane) {
      choice_.restart(lane);
      sizing_.stake[lane] = sizing_.unit;
      for (OwnRow& row : state_) row.of[lane] = 0;
    });
  }

  void decide() override { choice_.decide(); }

  void observe() override {
    if (!is_flat_)
      place_.engine.progress(place_.watcher.window(), place_.lineup.terms, sizing_, place_.stakes.data(),
                             int(place_.stakes.size()));
    choice_.observe();
    if (plan_.most_exact_stake) stop_where_inexact(*plan_.most_exact_stake);
  }

 private:
  void stop_where_inexact(double most_exact) {
    for (int lane = 0; lane < place_.batch->shoes; ++lane)
      if (sizing_.stake[lane] > most_exact && place_.trials.purses.going[lane] != 0) place_.trials.outgrow(lane);
  }

  const ProgressionPlan& plan_;
  const Place place_;
  Choice choice_;
  const bool is_flat_ = plan_.progression == Progression::paroli && plan_.states.size() == 1;
  std::vector<double> stakes_;
  OwnRow state_[2]{};
  Sizing sizing_;
};

// One trial's line of stakes. Those at its end that are the table's most are counted rather than kept, since once a
// loss has appended the most, so does every loss after it.
class Line {
 public:
  static constexpr std::size_t kLongest = 1'000'000;

  void start_again(const std::vector<double>& start) {
    if (room_.size() <= start.size()) room_.resize(2 * start.size() + 16);
    first_ = end_ = capped_ = 0;
    for (const double stake : start) room_[end_++] = stake;
  }

  bool is_used_up() const { return first_ >= end_ && capped_ == 0; }

  double stake(double most) const {
    if (capped_ > 0) return most;
    return room_[first_] + room_[end_ - 1] * double(end_ - first_ > 1);
  }

  // A win crosses off both ends, and a loss appends the stake that was taken.
  void move(bool won, double taken, double most) {
    if (capped_ > 0 || taken >= most) [[unlikely]] {
      if (won)
        cross_off_ends();
      else if (taken >= most)
        ++capped_;
      else
        append_after_the_capped(taken, most);
      return;
    }
    // This has no branch, since no processor can predict a coup.
    room_[end_] = taken;
    first_ += won;
    end_ = end_ + 1 - 2 * std::size_t(won);
    if (end_ == room_.size()) [[unlikely]]
      make_room();
  }

 private:
  void cross_off_ends() {
    if (first_ < end_)
      ++first_;
    else
      --capped_;
    if (capped_ > 0)
      --capped_;
    else
      --end_;
  }

  // Only a stake that was cut to what was left can follow the table's most.
  [[gnu::noinline]] void append_after_the_capped(double taken, double most) {
    for (; capped_ > 0; --capped_) append(most);
    append(taken);
  }

  void append(double stake) {
    room_[end_++] = stake;
    if (end_ == room_.size()) make_room();
  }

  [[gnu::noinline]] void make_room() {
    room_.erase(room_.begin(), room_.begin() + std::ptrdiff_t(first_));
    end_ -= first_;
    first_ = 0;
    if (end_ > kLongest)
      throw std::overflow_error("Labouchere's line grew past the limit of 1,000,000 stakes. Give limits= or coups=.");
    room_.resize(end_ * 5 / 4 + 64);
  }

  // The line is room_[first_] up to room_[end_], and then `capped_` of the table's most. There is always room for one
  // more.
  std::vector<double> room_;
  std::size_t first_ = 0, end_ = 0, capped_ = 0;
};

class Labouchere final : public Bettor {
 public:
  Labouchere(const ProgressionPlan& plan, const Place& place)
      : start_(plan.line), place_(place), choice_(plan, place) {}

  void restart(Lanes lanes) override {
    for_each_lane(lanes, [&](int lane) {
      choice_.restart(lane);
      lines_[lane].start_again(start_);
      choice_.stake()[lane] = lines_[lane].stake(place_.lineup.terms.most_stake);
    });
  }

  void decide() override { choice_.decide(); }

  void observe() override {
    const double most = place_.lineup.terms.most_stake;
    double* const stake = choice_.stake();
    for (const Stake& made : place_.stakes)
      for_each_lane(place_.engine.lanes_with(place_.watcher.window(), made.won), [&](int lane) {
        Line& line = lines_[lane];
        line.move(made.won[lane] > 0, made.taken[lane], most);
        if (line.is_used_up()) line.start_again(start_);
        stake[lane] = line.stake(most);
      });
    choice_.observe();
  }

 private:
  const std::vector<double>& start_;
  const Place place_;
  Choice choice_;
  Line lines_[kMaxLanes];
};

// A table of states, followed a lane at a time.
class Machine final : public Bettor {
 public:
  Machine(const ProgressionPlan& plan, const Place& place) : states_(plan.states), place_(place) {
    const std::vector<int> bets = bets_of(plan);
    for (const State& state : states_) {
      Choices& choices = choices_.emplace_back();
      choices.fill(state.on >= 0 ? stake_number(bets, state.on) : kNoStake);
      if (state.on >= 0) continue;
      choices[int(Winner::player)] = state.on == kFollow ? 0 : 1;
      choices[int(Winner::banker)] = state.on == kFollow ? 1 : 0;
    }
    std::ranges::fill(last_winner_.of, double(Winner::tie));
  }

  void restart(Lanes lanes) override {
    for_each_lane(lanes, [&](int lane) {
      state_[lane] = 0;
      last_winner_.of[lane] = double(Winner::tie);
    });
  }

  void decide() override {
    for (int lane = 0, end = place_.batch->shoes; lane < end; ++lane) {
      const std::size_t state = std::size_t(state_[lane]);
      stake_.of[lane] = states_[state].stake;
      chosen_.of[lane] = choices_[state][std::size_t(int(last_winner_.of[lane]))];
    }
    place_.engine.place(place_.watcher.window(), stake_.of, chosen_.of, place_.stakes.data(),
                        int(place_.stakes.size()));
  }

  // A state that stakes nothing moves on as its bet would have gone. One whose stake was not taken stays.
  void observe() override {
    const Window& window = place_.watcher.window();
    place_.engine.payout_of_choice(window, stake_.of, chosen_.of, place_.trials.purses, place_.stakes.data(),
                                   int(place_.stakes.size()), payout_.of);
    for_each_lane(place_.engine.lanes_with(window, payout_.of), [&](int lane) {
      const State& state = states_[std::size_t(state_[lane])];
      const int following[] = {state.after_loss, state.after_win};  // an index, since no processor can predict a coup
      state_[lane] = following[payout_.of[lane] > 0];
    });
    constexpr double kItself[] = {double(Winner::player), double(Winner::banker)};
    place_.engine.follow(window, kItself, last_winner_.of);
  }

 private:
  using Choices = std::array<double, 3>;  // of a stake, by the trial's last winner

  const std::vector<State>& states_;
  const Place place_;
  std::vector<Choices> choices_;  // by state
  int state_[kMaxLanes]{};
  OwnRow stake_{}, chosen_{}, payout_{}, last_winner_{};
};

class Counter final : public Bettor {
 public:
  Counter(const CounterPlan& plan, const Place& place) : plan_(plan), place_(place) {}

  void restart(Lanes) override {}

  void decide() override {
    const Watcher& watcher = place_.watcher;
    place_.engine.ramp(watcher.window(), watcher.running_counts(plan_.count), watcher.table().rows[kCardsRow],
                       plan_.steps.data(), int(plan_.steps.size()), place_.stakes[0]);
  }

  void observe() override {}

 private:
  const CounterPlan& plan_;
  const Place place_;
};

}  // namespace

std::unique_ptr<Bettor> make_bettor(const ProgressionPlan& plan, const Place& place) {
  if (plan.progression == Progression::machine) return std::make_unique<Machine>(plan, place);
  if (plan.progression == Progression::labouchere) return std::make_unique<Labouchere>(plan, place);
  return std::make_unique<Progressing>(plan, place);
}

std::unique_ptr<Bettor> make_bettor(const CounterPlan& plan, const Place& place) {
  return std::make_unique<Counter>(plan, place);
}

}  // namespace puntobanco::analysis
