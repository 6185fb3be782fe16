// The built-in betting systems and several stakes on a coup, for one trial at a time and in any kind of number.
#pragma once

#include <stdexcept>
#include <vector>

#include "kernels/lanes/prelude.hpp"

namespace puntobanco::analysis {

using kernels::Progression;

#include "kernels/portable/choose.inl"

#include "kernels/portable/betting.inl"

template <class N>
struct State {
  int on;  // an index into the backtest's bets, kFollow or kOppose
  N stake;
  int after_win, after_loss;
};

// A machine has states and starts in the first. A ladder lists its rungs as states too. The other progressions have
// one, which gives their bet and their unit.
template <class N>
struct Design {
  Progression progression;
  std::vector<State<N>> states;
  std::vector<N> line;  // Labouchère's

  void check() const {
    const auto is_state = [&](int number) { return number >= 0 && std::size_t(number) < states.size(); };
    bool sound = !states.empty() && (progression != Progression::labouchere || !line.empty());
    for (const State<N>& state : states) sound = sound && is_state(state.after_win) && is_state(state.after_loss);
    if (!sound) throw std::invalid_argument("a system needs states that lead to each other, and Labouchere a line");
  }
};

template <class N>
class Machine {
 public:
  explicit Machine(const Design<N>& design) : stake(design.states[0].stake), states_(design.states.data()) {}

  int on() const { return states_[state_].on; }
  void settle(const Terms<N>&, const Settled<N>& bet) {
    const State<N>& state = states_[state_];
    state_ = choose(bet.payout > N{}, i64(state.after_win), choose(bet.payout < N{}, i64(state.after_loss), state_));
    stake = states_[state_].stake;
  }

  N stake;

 private:
  const State<N>* states_;
  i64 state_ = 0;
};

// Once a loss has appended the table's most, so does every loss after it. Those are counted rather than kept.
template <class N>
class Labouchere {
 public:
  static constexpr std::size_t kLongest = 1'000'000;

  explicit Labouchere(const Design<N>& design) : line_(&design.line), room_(2 * design.line.size() + 16) {
    start_again();
    stake = end_ > 1 ? room_[0] + room_[end_ - 1] : room_[0];
  }

  void settle(const Terms<N>& terms, const Settled<N>& bet) {
    const bool won = bet.payout > N{}, lost = bet.payout < N{};
    if (capped_ > 0 || bet.stake >= terms.most_stake) [[unlikely]] {
      const bool first_is_kept = first_ < end_;
      first_ += won & first_is_kept, capped_ += lost - (won & !first_is_kept);
      const bool last_is_capped = capped_ > 0;
      end_ -= won & !last_is_capped, capped_ -= won & last_is_capped;
    } else {
      room_[end_] = bet.stake;
      first_ += won, end_ += std::size_t(lost - won);
    }
    if (first_ >= end_ && capped_ == 0) start_again();
    if (end_ == room_.size()) [[unlikely]]
      room_ = with_more_room(std::move(room_), first_, line_->size()), end_ -= first_, first_ = 0;
    stake = capped_ > 0 ? terms.most_stake : room_[first_] + choose(end_ - first_ > 1, room_[end_ - 1], N{});
  }

  N stake;

 private:
  void start_again() {
    first_ = 0, end_ = 0;
    for (const N& entry : *line_) room_[end_++] = entry;
  }

  [[gnu::noinline]] static std::vector<N> with_more_room(std::vector<N> room, std::size_t first, std::size_t least) {
    room.erase(room.begin(), room.begin() + std::ptrdiff_t(first));
    if (room.size() > kLongest)
      throw std::overflow_error("Labouchere's line grew past the limit of 1,000,000 stakes. Give limits= or coups=.");
    room.resize(std::max(room.size(), least) * 5 / 4 + 64);
    return room;
  }

  const std::vector<N>* line_;
  std::vector<N> room_;  // the line is room_[first_] up to room_[end_], and then `capped_` of the table's most
  std::size_t first_, end_;
  i64 capped_ = 0;
};

// What a system bets on next.
template <class N, class System>
int next_bet(const Design<N>& design, const System& system) {
  if constexpr (requires { system.on(); })
    return system.on();
  else
    return design.states[0].on;
}

// Calls `visit` with the design's system, before its first coup.
template <class N, class Visit>
void with_system(const Design<N>& design, Visit&& visit) {
  if (design.progression == Progression::machine) return visit(Machine<N>(design));
  if (design.progression == Progression::labouchere) return visit(Labouchere<N>(design));
  with_progression<N>(design.progression, [&](auto system) {
    system.stake = design.states[0].stake;
    visit(system);
  });
}

// The terms, with a progression's unit and top.
template <class N>
Terms<N> for_design(Terms<N> terms, const Design<N>& design) {
  terms.unit = design.states.front().stake, terms.top = design.states.back().stake;
  return terms;
}

// The bet that `on` means, once there has been a winner.
inline int side_of(i64 on, i64 last_winner) { return int(on >= 0 ? on : (last_winner & 1) ^ (on == kernels::kOppose)); }

inline i64 winner_after(kernels::Code code, i64 last_winner) {
  const int player = code >> 8, banker = code >> 4 & 15;
  return choose(player == banker, last_winner, i64(banker > player));
}

template <class N>
struct Stake {
  N chips, payout;
  N grain;  // the chips of which it is a multiple, if it is cut to what is left
  int on;
};

template <class N>
struct Shortfall {
  N least_stake;
  bool all_in;
};

inline i64 quotient_down(i64 top, i64 bottom) { return top / bottom; }

// Plays one coup of a trial that goes on, and cuts the stakes to what the table took. Returns false if they were not
// covered. A stake below the table's least is raised to it, which callers allow only where the bankroll is below it
// too.
template <class N, class Stakes>
PB_INLINE bool settle_all(const Terms<N>& terms, const Shortfall<N>& shortfall, Purse<N>& purse, Stakes&& stakes) {
  N chips{}, net{};
  for (Stake<N>& stake : stakes) {
    stake.chips = lesser(stake.chips, terms.most_stake);
    if (stake.chips < shortfall.least_stake && stake.chips > N{}) [[unlikely]]
      stake.chips = shortfall.least_stake;
    chips = chips + stake.chips;
  }
  if (chips * terms.parts > purse.bankroll && shortfall.all_in) [[unlikely]] {  // each in turn gets what is left
    N covered{};
    for (Stake<N>& stake : stakes) {
      const N left = purse.bankroll - covered * terms.parts;
      if (stake.chips * terms.parts > left) stake.chips = quotient_down(left, stake.grain * terms.parts) * stake.grain;
      if (stake.chips < shortfall.least_stake) stake.chips = N{};
      covered = covered + stake.chips;
    }
    if (covered > N{}) chips = covered;
  }
  for (const Stake<N>& stake : stakes) net = net + stake.chips * stake.payout;
  return pay(purse, true, chips * terms.parts, net);
}

enum class Ending : u8 { length, target, ruin, stop_loss };

template <class N>
Ending ending_of(const Purse<N>& purse, const N& target, const N& floor) {
  if (purse.ruined()) return Ending::ruin;
  return purse.bankroll >= target ? Ending::target : purse.bankroll <= floor ? Ending::stop_loss : Ending::length;
}

}  // namespace puntobanco::analysis
