// The one native settlement of stakes, limits and endings. Its twin is python/puntobanco/_betting/purse.py.

PB_INLINE F64 due_at(const Window& window, const Purses& purses, int lane) {
  return choose(at(window.winners, lane) < kNoCoup, at(purses.going, lane), F64{});
}

void mark_due(const Window& window, const Purses& purses, double* due) {
  for (int lane = 0, end = lanes_of(window); lane < end; lane += kReals) at(due, lane) = due_at(window, purses, lane);
}

// What one chip on a stake's bet wins. With `kByWinner` it is known to have no row of payouts.
template <bool kByWinner = false>
PB_INLINE F64 payout_of(const Stake& stake, F64 winner, int lane) {
  if (!kByWinner && stake.payouts) return at(stake.payouts, lane);
  const F64 unless_player = choose(winner == kBankerWon, all(stake.by_winner[kBankerWon]), all(stake.by_winner[kTied]));
  return choose(winner == kPlayerWon, all(stake.by_winner[kPlayerWon]), unless_player);
}

// Each stake in turn gets what is left, in whole denominations, unless that is below the table's least. Returns what
// they cost together.
PB_INLINE F64 cut_to_what_is_left(const Terms& terms, Stake* stakes, int count, F64 bankroll, int lane) {
  F64 sum{};
  for (int i = 0; i < count; ++i) {
    const F64 wanted = at(stakes[i].taken, lane), left = bankroll - sum;
    const F64 affordable = round_down(left / (stakes[i].denomination * stakes[i].cost)) * stakes[i].denomination;
    const F64 cut = choose(affordable < terms.least_stake, F64{}, affordable);
    at(stakes[i].taken, lane) = choose(wanted * stakes[i].cost > left, cut, wanted);
    sum += at(stakes[i].taken, lane) * stakes[i].cost;
  }
  return sum;
}

// Whether a trial that has just played a coup may play another.
PB_INLINE auto is_within_terms(const Terms& terms, F64 bankroll, F64 length) {
  return (bankroll > terms.floor) & (bankroll < terms.target) & (length < terms.coups);
}

// The usual cases get code of their own. `kCount` is the number of stakes, or 0 for any number.
template <int kCount, bool kByWinner, bool kAllIn = false>
[[gnu::noinline]] void settle_stakes(const Window& window, const Terms& given, const Stakes& given_stakes,
                                     Purses& __restrict purses) {
  const Terms terms = given;  // the compiler knows that no store can change these copies
  const Stakes stakes = given_stakes;
  Stake* __restrict const each = stakes.each;
  const int count = kCount ? kCount : stakes.count;

  for (int lane = 0, end = lanes_of(window); lane < end; lane += kReals) {
    const F64 winner = at(window.winners, lane), going = at(purses.going, lane), before = at(purses.bankroll, lane);
    const auto due = (winner < kNoCoup) & (going > 0);
    const auto within_limits = [&](int i) { return lesser(at(each[i].asked, lane), all(terms.most_stake)); };

    F64 chips = within_limits(0);
    for (int i = 1; i < count; ++i) chips += within_limits(i);
    F64 staked = chips * terms.parts;
    F64 cost = staked;
    if constexpr (!kByWinner) {  // a bet that pays by the winner has no fee
      cost = within_limits(0) * each[0].cost;
      for (int i = 1; i < count; ++i) cost += within_limits(i) * each[i].cost;
    }
    if constexpr (kAllIn) {
      for (int i = 0; i < count; ++i) at(each[i].taken, lane) = within_limits(i);
      const F64 cut = cut_to_what_is_left(terms, each, count, before, lane);
      cost = choose(cut > 0, cut, cost);  // if no stake got anything, the trial is short
      staked = F64{};
      for (int i = 0; i < count; ++i) staked += at(each[i].taken, lane) * terms.parts;
    }
    const auto played = due & (cost <= before);

    F64 after = before, variance = at(purses.variance, lane);
    for (int i = 0; i < count; ++i) {
      const F64 taken = choose(played, kAllIn ? F64(at(each[i].taken, lane)) : within_limits(i), F64{});
      const F64 won = taken * payout_of<kByWinner>(each[i], winner, lane);
      variance += taken * taken * each[i].variance;
      after += won;
      at(each[i].taken, lane) = taken;
      at(each[i].won, lane) = won;
      if (i > 0) at(each[i].total, lane) += taken;
    }
    if (kCount == 2 && stakes.covariance_count > 0)
      variance += at(each[0].taken, lane) * at(each[1].taken, lane) * stakes.covariances[0].doubled;
    for (int i = 0; kCount == 0 && i < stakes.covariance_count; ++i) {
      const Covariance& pair = stakes.covariances[i];
      variance += at(each[pair.first].taken, lane) * at(each[pair.second].taken, lane) * pair.doubled;
    }

    const F64 peak = greater(at(purses.peak, lane), after);
    const F64 length = at(purses.length, lane) + choose(played, going, F64{});
    const auto goes_on = played & is_within_terms(terms, after, length);
    at(purses.bankroll, lane) = after;
    at(purses.peak, lane) = peak;
    at(purses.drawdown, lane) = greater(at(purses.drawdown, lane), peak - after);
    at(purses.staked, lane) += choose(played, staked, F64{});
    at(purses.length, lane) = length;
    at(purses.variance, lane) = variance;
    at(purses.going, lane) = choose(due ^ goes_on, F64{}, going);  // it ends where it was due, but does not go on
  }
}

PB_INLINE bool any_lane_bets(const Window& window, const Stakes& stakes) {
  for (int i = 0; i < stakes.count; ++i)
    for (int lane = 0, end = lanes_of(window); lane < end; lane += kReals)
      if (nonzero_bits(at(stakes.each[i].asked, lane))) return true;
  return false;
}

// Settles a coup on which no lane bets, which only makes each trial longer. A system that waits for a long pattern or
// a high count sits out most coups.
void sit_out(const Window& window, const Terms& given, const Stakes& stakes, Purses& __restrict purses) {
  const Terms terms = given;
  const int end = lanes_of(window);
  for (int lane = 0; lane < end; lane += kReals) {
    const F64 going = at(purses.going, lane), due = due_at(window, purses, lane);
    const F64 length = at(purses.length, lane) + due;
    at(purses.length, lane) = length;
    at(purses.going, lane) = choose(is_within_terms(terms, at(purses.bankroll, lane), length), going, going - due);
  }
  for (int i = 0; i < stakes.count; ++i)
    for (int lane = 0; lane < end; lane += kReals)
      at(stakes.each[i].taken, lane) = at(stakes.each[i].won, lane) = F64{};
}

void settle(const Window& window, const Terms& terms, const Stakes& stakes, Purses& purses) {
  if (stakes.often_none && !any_lane_bets(window, stakes)) return sit_out(window, terms, stakes, purses);
  if (terms.all_in) return settle_stakes<0, false, true>(window, terms, stakes, purses);
  if (stakes.count > 2) return settle_stakes<0, false>(window, terms, stakes, purses);
  const bool by_winner = !stakes.each[0].payouts && !stakes.each[stakes.count - 1].payouts;
  if (stakes.count == 1 && by_winner) return settle_stakes<1, true>(window, terms, stakes, purses);
  if (stakes.count == 1) return settle_stakes<1, false>(window, terms, stakes, purses);
  if (by_winner) return settle_stakes<2, true>(window, terms, stakes, purses);
  settle_stakes<2, false>(window, terms, stakes, purses);
}
