#include "loop.hpp"

#include "choice.hpp"

namespace puntobanco::analysis {
namespace {

std::vector<int> bets_of(const CounterPlan& plan) { return {plan.on}; }
std::vector<int> bets_of(const StrategyPlan& plan) { return plan.on; }

// Whether it bets only on a count or after a pattern, and so often in no lane at all.
bool waits_for_a_trigger(const Member& member) {
  if (const auto* plan = std::get_if<ProgressionPlan>(&member.plan)) return plan->states[0].on == kByPattern;
  return std::holds_alternative<CounterPlan>(member.plan);
}

}  // namespace

BettingLoop::BettingLoop(const Lineup& lineup, const Shoes& shoes, const Engine& engine, bool one_shoe)
    : lineup_(lineup), engine_(engine), watcher_(lineup, shoes, engine), one_shoe_(one_shoe) {
  often_idle_ = std::ranges::all_of(lineup.members, waits_for_a_trigger);
  std::vector<std::size_t> bounds{0};
  for (const Member& member : lineup.members) {
    add_stakes(member);
    bounds.push_back(stakes_.size());
  }
  // Only now do the stakes stay in their places.
  for (std::size_t i = 0; i < lineup.members.size(); ++i) {
    const std::span<Stake> own(stakes_.data() + bounds[i], bounds[i + 1] - bounds[i]);
    const Place place{lineup, engine.betting, watcher_, trials_, batch_, worker, own, one_shoe};
    bettors_.push_back(std::visit([&](const auto& plan) { return make_bettor(plan, place); }, lineup.members[i].plan));
  }
}

void BettingLoop::add_stakes(const Member& member) {
  const auto covariance = [&](int one, int other) {
    return lineup_.covariances[std::size_t(one) * lineup_.bets.size() + std::size_t(other)];
  };
  const bool one_at_a_time = std::holds_alternative<ProgressionPlan>(member.plan);
  const int first = int(stakes_.size());
  for (const int bet : std::visit([](const auto& plan) { return bets_of(plan); }, member.plan)) {
    const int number = int(stakes_.size());
    for (int other = 0; other < (one_at_a_time ? first : number); ++other) {
      const double shared = covariance(bets_[std::size_t(other)], bet);
      if (shared != 0) covariances_.push_back({other, number, 2 * shared});
    }
    Stake& stake = stakes_.emplace_back();
    if (const auto& by_winner = lineup_.bets[std::size_t(bet)].by_winner)
      std::ranges::copy(*by_winner, stake.by_winner);
    stake.payouts = watcher_.payouts_of(bet);
    stake.cost = lineup_.terms.parts + lineup_.bets[std::size_t(bet)].fee;
    stake.variance = covariance(bet, bet);
    stake.denomination = member.denomination;
    bets_.push_back(bet);
  }
}

Lanes BettingLoop::take(const Batch& batch) {
  batch_ = &batch;
  watcher_.begin(batch);
  restart(batch.fresh);
  constexpr int kWindowsBetweenLooks = 8;
  for (int window = 0; window < batch.windows; ++window) {
    if (window % kWindowsBetweenLooks == 0 && !still_going()) break;
    play(window);
  }

  Lanes going = one_shoe_ ? 0 : still_going() & ~batch.last;
  for_each_lane(going, [&](int lane) {
    if (purses_.staked[lane] > lineup_.most_staked) going &= ~(Lanes(1) << lane);
    if (lineup_.most_idle > 0) check_not_idle(lane);
  });
  const Lanes over = in_play_ & ~going;
  finished(batch, over);
  for_each_lane(over, [&](int lane) { purses_.going[lane] = 0; });
  in_play_ = going;
  return going;
}

void BettingLoop::restart(Lanes lanes) {
  in_play_ |= lanes;
  trials_.left &= ~lanes;
  trials_.outgrown &= ~lanes;
  const double bankroll = lineup_.bankroll;
  for_each_lane(lanes, [&](int lane) {
    purses_.bankroll[lane] = purses_.peak[lane] = changed_to_[lane] = bankroll;
    purses_.drawdown[lane] = purses_.staked[lane] = purses_.variance[lane] = 0;
    purses_.length[lane] = changed_at_[lane] = 0;
    purses_.going[lane] = 1;
    for (Stake& stake : stakes_) stake.total[lane] = 0;
  });
  for (const auto& bettor : bettors_) bettor->restart(lanes);
}

void BettingLoop::play(int window) {
  const Stakes stakes{stakes_.data(), int(stakes_.size()), covariances_.data(), int(covariances_.size()), often_idle_};
  watcher_.open(window);
  for (const auto& bettor : bettors_) bettor->decide();
  engine_.betting.settle(watcher_.window(), lineup_.terms, stakes, purses_);
  for (const auto& bettor : bettors_) bettor->observe();
  settled();
  watcher_.close();
  if (--until_poll_ == 0) poll();
}

Lanes BettingLoop::still_going() const { return engine_.betting.lanes_with(watcher_.window(), purses_.going); }

Ending BettingLoop::ending_of(int lane) const {
  const Terms& terms = lineup_.terms;
  const double bankroll = purses_.bankroll[lane];
  if ((trials_.outgrown >> lane & 1) || bankroll > lineup_.most_bankroll || purses_.staked[lane] > lineup_.most_staked)
    return Ending::outgrown;
  if (trials_.left >> lane & 1) return Ending::left;
  if (bankroll >= terms.target) return Ending::target;
  if (bankroll > 0 && bankroll <= terms.floor) return Ending::stop_loss;
  if (bankroll > 0 && (purses_.going[lane] != 0 || purses_.length[lane] >= terms.coups)) return Ending::length;
  // It has nothing left, or could not cover its stakes. With a reserve, that is true only of the lane.
  return lineup_.reserve > 0 ? Ending::outgrown : Ending::ruin;
}

void BettingLoop::check_not_idle(int lane) {
  if (purses_.bankroll[lane] != changed_to_[lane]) {
    changed_to_[lane] = purses_.bankroll[lane];
    changed_at_[lane] = purses_.length[lane];
  } else if (purses_.length[lane] - changed_at_[lane] > double(lineup_.most_idle)) {
    throw Failed{batch_->ids[lane].number, i64(purses_.length[lane]), kFaultSignal};
  }
}

// A user's function may take any time, so this learns how many windows make about a millisecond.
void BettingLoop::poll() {
  constexpr int kMostWindows = 128;
  const auto now = std::chrono::steady_clock::now();
  poll_every_ = now - polled_ < std::chrono::milliseconds(1) ? std::min(2 * poll_every_, kMostWindows) : 1;
  until_poll_ = poll_every_;
  polled_ = now;
  worker->advance(0);
}

}  // namespace puntobanco::analysis
