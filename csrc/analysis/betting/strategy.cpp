// A user's compiled strategy as a bettor. Its twin is python/puntobanco/_betting/strategy_bettor.py.
#include <cstring>
#include <exception>
#include <limits>

#include "bettor.hpp"

namespace puntobanco::analysis {
namespace {

// All that a strategy has of its own, in every lane: the rows of `SeatRow`, and the arrays of its memory.
// The rows of signals and of memory hold bits that only the compiled code understands, so they are never read as
// doubles.
class Seat {
 public:
  explicit Seat(const StrategyPlan& plan)
      : plan_(plan),
        first_scalar_(kStakeRows + 2 * plan.on.size()),
        rows_(first_scalar_ + plan.fresh_scalars.size()),
        words_(plan.fresh_arrays.size()) {}

  double* row(std::size_t number) { return rows_[number].of; }
  double* stakes(std::size_t stake) { return row(kStakeRows + stake); }
  double* advantages(std::size_t stake) { return row(kStakeRows + plan_.on.size() + stake); }
  void* rows() { return rows_.data(); }
  void* arrays() { return arrays_.data(); }

  // Arrays can be large, so only the lanes in use have any.
  void make_room(int lanes) { arrays_.resize(std::max(arrays_.size(), std::size_t(lanes) * words_)); }

  void restart(int lane) {
    row(kWonRow)[lane] = 0;
    for (std::size_t i = 0; i < plan_.fresh_scalars.size(); ++i)
      set_word(first_scalar_ + i, lane, plan_.fresh_scalars[i]);
    std::ranges::copy(plan_.fresh_arrays, arrays_.data() + std::size_t(lane) * words_);
  }

  i64 take_signal(int lane) {
    const i64 signal = word(kSignalRow, lane);
    set_word(kSignalRow, lane, 0);
    return signal;
  }

  bool has_memory() const { return first_scalar_ < rows_.size() || words_ > 0; }

  bool has_the_memory_of(const Seat& other, int lane) const {
    for (std::size_t row = first_scalar_; row < rows_.size(); ++row)
      if (word(row, lane) != other.word(row, lane)) return false;
    return std::ranges::equal(arrays_of(lane), other.arrays_of(lane));
  }

  void copy_memory(const Seat& other, int lane) {
    for (std::size_t row = first_scalar_; row < rows_.size(); ++row) set_word(row, lane, other.word(row, lane));
    std::ranges::copy(other.arrays_of(lane), arrays_.data() + std::size_t(lane) * words_);
  }

 private:
  i64 word(std::size_t row, int lane) const {
    i64 bits;
    std::memcpy(&bits, &rows_[row].of[lane], sizeof bits);
    return bits;
  }
  void set_word(std::size_t row, int lane, i64 bits) { std::memcpy(&rows_[row].of[lane], &bits, sizeof bits); }
  std::span<const i64> arrays_of(int lane) const { return {arrays_.data() + std::size_t(lane) * words_, words_}; }

  const StrategyPlan& plan_;
  const std::size_t first_scalar_;
  std::vector<OwnRow> rows_;
  const std::size_t words_;  // of one lane's arrays
  std::vector<i64> arrays_;
};

class Strategy : public Bettor {
 public:
  Strategy(const StrategyPlan& plan, const Place& place)
      : plan_(plan), place_(place), seat_(plan), rounding_{place.stakes[0].denomination, plan.denominations_a_unit} {}

  void restart(Lanes lanes) override {
    seat_.make_room(window().lanes);
    for_each_lane(lanes, [&](int lane) { seat_.restart(lane); });
  }

  void decide() override {
    place_.engine.mark_due(window(), place_.trials.purses, due_.of);
    if (plan_.reads_bankroll) show_bankroll();
    if (plan_.reads_played) std::copy_n(place_.trials.purses.length, window().lanes, seat_.row(kPlayedRow));
    for (const int stake : plan_.advantages) show_advantage(std::size_t(stake));

    if (call(seat_, due_.of) != 0) [[unlikely]]
      heed_signals();
    for (std::size_t i = 0; i < place_.stakes.size(); ++i)
      if (!place_.engine.to_chips(window(), place_.lineup.terms, rounding_, seat_.stakes(i), place_.stakes[i]))
        fail_where_out_of_range(seat_.stakes(i));
  }

  void observe() override {
    if (!plan_.reads_won) return;
    place_.engine.sum_wins(window(), place_.stakes.data(), int(place_.stakes.size()), due_.of,
                           double(place_.lineup.parts_a_unit), seat_.row(kWonRow));
  }

 protected:
  const Window& window() const { return place_.watcher.window(); }

  // Returns the lanes' signals, or-ed together.
  i64 call(Seat& seat, const double* due) {
    const Watcher& watcher = place_.watcher;
    const Poll poll{must_stop, this};
    const i64 signals =
        plan_.decide(due, watcher.table().rows[0], watcher.running_counts(plan_.first_count), seat.rows(),
                     seat.arrays(), watcher.results(), plan_.parameters.data(), &poll, window().lanes);
    if (interruption_) std::rethrow_exception(interruption_);
    return signals;
  }

  const StrategyPlan& plan_;
  const Place place_;
  Seat seat_;
  OwnRow due_{};

 private:
  // An exception cannot pass through compiled code, so it waits until that has returned.
  static i64 must_stop(void* context) noexcept {
    Strategy& strategy = *static_cast<Strategy*>(context);
    try {
      if (!strategy.interruption_) strategy.place_.worker->advance(0);
    } catch (...) {
      strategy.interruption_ = std::current_exception();
    }
    return strategy.interruption_ != nullptr;
  }

  void show_bankroll() {
    const Lineup& lineup = place_.lineup;
    double* const shown = seat_.row(kBankrollRow);
    if (place_.one_shoe) {
      std::fill_n(shown, window().lanes, std::numeric_limits<double>::infinity());
    } else if (lineup.reserve == 0) {
      place_.engine.to_units(window(), place_.trials.purses.bankroll, double(lineup.parts_a_unit), shown);
    } else {
      for_each_lane(due_lanes(), [&](int lane) {
        shown[lane] = lineup.in_units(lineup.reserve + i64(place_.trials.purses.bankroll[lane]));
      });
    }
  }

  void show_advantage(std::size_t stake) {
    const Bet& bet = place_.lineup.bets[std::size_t(plan_.on[stake])];
    const Lanes due = due_lanes();
    Counts unseen[kMaxLanes];
    double values[kMaxLanes];
    int rows = 0;
    for_each_lane(due, [&](int lane) { unseen[rows++] = place_.watcher.unseen_for(bet, lane); });
    place_.watcher.expectations(bet, unseen, rows, values);
    int row = 0;
    for_each_lane(due, [&](int lane) { seat_.advantages(stake)[lane] = values[row++]; });
  }

  Lanes due_lanes() const { return place_.engine.lanes_with(window(), due_.of); }

  void heed_signals() {
    for_each_lane(due_lanes(), [&](int lane) {
      const i64 signal = seat_.take_signal(lane);
      if (signal & kFaultSignal) fail(lane, signal);
      if (signal & kLeaveSignal) {
        place_.trials.leave(lane);
        due_.of[lane] = 0;
      }
    });
  }

  void fail_where_out_of_range(const double* asked) const {
    for_each_lane(due_lanes(), [&](int lane) {
      if (!(asked[lane] >= 0 && asked[lane] <= kMostAsked)) fail(lane, kFaultSignal);
    });
  }

  [[noreturn]] void fail(int lane, i64 signal) const {
    throw Failed{place_.batch->ids[lane].number, i64(place_.trials.purses.length[lane]), signal};
  }

  const Rounding rounding_;
  std::exception_ptr interruption_;
};

// The check that lets `risk` play a strategy's shoes apart.
//
// Each lane also has a shadow of the strategy, which plays on from one of the lane's shoes to the next. Starting afresh
// on each shoe is right only if the two always stake the same. Once they have the same memory they must, and so the
// rest of that shoe is not compared. If their memories never meet, a difference could build up for longer than the run,
// so that is refused too.
class ShadowedStrategy final : public Strategy {
 public:
  ShadowedStrategy(const StrategyPlan& plan, const Place& place) : Strategy(plan, place), shadow_(plan) {}

  void restart(Lanes lanes) override {
    shadow_.make_room(window().lanes);
    for_each_lane(lanes & have_played_, [&](int lane) { carry_over(lane); });
    have_played_ |= lanes;
    Strategy::restart(lanes);
  }

  void decide() override {
    Strategy::decide();
    compared_now_ = may_differ_ ? may_differ_ & place_.engine.lanes_with(window(), due_.of) : 0;
    if (compared_now_) compare();
  }

  void observe() override {
    Strategy::observe();
    for_each_lane(compared_now_, [&](int lane) { shadow_.row(kWonRow)[lane] = seat_.row(kWonRow)[lane]; });
  }

 private:
  static constexpr int kMostShoesApart = 32;  // since some of a memory is written only now and then

  // Gives the shadow what a strategy that had played on would have at the end of the lane's last shoe.
  void carry_over(int lane) {
    const bool apart = (may_differ_ >> lane & 1) && !shadow_.has_the_memory_of(seat_, lane);
    shoes_apart_[lane] = apart ? shoes_apart_[lane] + 1 : 0;
    if (shoes_apart_[lane] > kMostShoesApart) throw CarriesOver{};
    if (!apart) shadow_.copy_memory(seat_, lane);
    shadow_.row(kWonRow)[lane] = seat_.row(kWonRow)[lane];
    coups_compared_[lane] = 0;
    if (seat_.has_memory() || plan_.reads_won) may_differ_ |= Lanes(1) << lane;
  }

  void compare() {
    const int lanes = window().lanes;
    OwnRow due{};
    for_each_lane(compared_now_, [&](int lane) { due.of[lane] = 1; });
    for (const SeatRow row : {kBankrollRow, kPlayedRow}) std::copy_n(seat_.row(row), lanes, shadow_.row(row));
    for (const int stake : plan_.advantages)
      std::copy_n(seat_.advantages(std::size_t(stake)), lanes, shadow_.advantages(std::size_t(stake)));
    if (call(shadow_, due.of) != 0) throw CarriesOver{};

    for_each_lane(compared_now_, [&](int lane) {
      for (std::size_t i = 0; i < plan_.on.size(); ++i)
        if (shadow_.stakes(i)[lane] != seat_.stakes(i)[lane]) throw CarriesOver{};
      // A memory can be large, so it is looked at less and less often.
      if (std::has_single_bit(++coups_compared_[lane]) && shadow_.has_the_memory_of(seat_, lane))
        may_differ_ &= ~(Lanes(1) << lane);
    });
  }

  Seat shadow_;
  Lanes have_played_ = 0;
  Lanes may_differ_ = 0;  // where the shadow may yet stake otherwise in this shoe
  Lanes compared_now_ = 0;
  unsigned coups_compared_[kMaxLanes]{};
  int shoes_apart_[kMaxLanes]{};  // running, that ended with different memories
};

}  // namespace

std::unique_ptr<Bettor> make_bettor(const StrategyPlan& plan, const Place& place) {
  if (place.one_shoe) return std::make_unique<ShadowedStrategy>(plan, place);
  return std::make_unique<Strategy>(plan, place);
}

}  // namespace puntobanco::analysis
