// The one settlement of stakes, limits and endings, and the progressions that need only a few numbers.
//
// N is whatever counts the money: a vector of doubles that hold whole numbers, a 64-bit integer, or one of Python's
// exact numbers. Stakes are in chips, and all other money in parts of a chip.

template <class N>
struct Terms {
  N target, floor, coups;  // that end a trial
  N most_stake;            // to which a stake is cut
  N most_staked;           // in all, past which N could not count exactly
  N parts;                 // in a chip
  N unit, top;             // of a progression: its first stake, and a ladder's last
};

template <class N>
struct Purse {
  N bankroll, peak, drawdown, staked, length;
  N uncovered;  // the stake that the bankroll could not cover, or 0

  PB_INLINE auto ruined() const { return (uncovered > N{}) | (bankroll <= N{}); }

  PB_INLINE auto playing(const Terms<N>& terms) const {
    return (uncovered <= N{}) & (bankroll > terms.floor) & (bankroll < terms.target) & (length < terms.coups) &
           (staked <= terms.most_staked);
  }
};

// How a bet went. After a push, or with no bet, `payout` is 0.
template <class N>
struct Settled {
  N payout, stake, net;

  PB_INLINE N after(const N& win, const N& loss, const N& push) const {
    return choose(payout > N{}, win, choose(payout < N{}, loss, push));
  }
};

// Plays one coup, if one is `due` and the bankroll covers its stakes. Returns whether it did.
template <class N, class Flag>
PB_INLINE auto pay(Purse<N>& purse, const Flag& due, const N& cost, const N& net) {
  const auto made = due & (cost <= purse.bankroll);
  purse.uncovered = (due & (cost > purse.bankroll)) ? cost : purse.uncovered;
  purse.bankroll = made ? purse.bankroll + net : purse.bankroll;
  purse.staked = made ? purse.staked + cost : purse.staked;
  purse.length = made ? purse.length + (N{} + 1) : purse.length;
  purse.peak = greater(purse.peak, purse.bankroll);
  purse.drawdown = greater(purse.drawdown, purse.peak - purse.bankroll);
  return made;
}

// The same for a progression's one stake, if the coup was `dealt` and the trial goes on. Returns what the table took.
template <class N, class Flag, class System>
PB_INLINE N settle(const Terms<N>& terms, Purse<N>& purse, System& system, const Flag& dealt, const N& asked,
                   const N& payout) {
  const N stake = lesser(asked, terms.most_stake), net = stake * payout;
  const auto made = pay(purse, dealt & purse.playing(terms), stake * terms.parts, net);
  system.settle(terms, Settled<N>{payout, stake, net});  // once a trial is over, its system no longer matters
  return made ? stake : N{};
}

// Each progression starts with a stake of one unit, and its other fields at 0.

template <class N>
struct Paroli {
  N stake;
  PB_INLINE void settle(const Terms<N>& terms, const Settled<N>& bet) {
    stake = bet.after(choose(stake < terms.top, stake + stake, terms.unit), terms.unit, stake);
  }
};

template <class N>
struct OneThreeTwoSix {
  N stake;
  PB_INLINE void settle(const Terms<N>& terms, const Settled<N>& bet) {
    const N one = terms.unit, two = one + one, three = two + one;
    const N raised = choose(stake <= two, stake + stake + stake, choose(stake <= three, two, one));
    stake = bet.after(raised, one, stake);
  }
};

template <class N>
struct Martingale {
  N stake;
  PB_INLINE void settle(const Terms<N>& terms, const Settled<N>& bet) {
    stake = bet.after(terms.unit, lesser(stake + stake, terms.most_stake), stake);
  }
};

template <class N>
struct DAlembert {
  N stake;
  PB_INLINE void settle(const Terms<N>& terms, const Settled<N>& bet) {
    stake = bet.after(greater(stake - terms.unit, terms.unit), stake + terms.unit, stake);
  }
};

template <class N>
struct Fibonacci {
  N stake, previous;
  N beyond;  // steps taken since the stake reached the table's most. They are only counted, so that nothing overflows

  PB_INLINE void settle(const Terms<N>& terms, const Settled<N>& bet) {
    const N none{}, one = none + 1;
    const auto capped = stake >= terms.most_stake;
    const N once_back = stake - previous, twice_back = previous - once_back;
    // Two steps back: those beyond first, and none past the start, where `previous` is 0.
    const auto by_none = (beyond > one) | (previous <= none);
    const auto by_one = (beyond > none) | (once_back <= none);
    const N stake_won = choose(by_none, stake, choose(by_one, previous, once_back));
    const N previous_won = choose(by_none, previous, choose(by_one, once_back, twice_back));
    const N stake_lost = choose(capped, stake, stake + previous), previous_lost = choose(capped, previous, stake);
    beyond = bet.after(greater(beyond - (one + one), none), choose(capped, beyond + one, none), beyond);
    stake = bet.after(stake_won, stake_lost, stake), previous = bet.after(previous_won, previous_lost, previous);
  }
};

template <class N>
struct OscarsGrind {
  N stake, profit;
  PB_INLINE void settle(const Terms<N>& terms, const Settled<N>& bet) {
    const N goal = terms.unit * terms.parts, reached = profit + bet.net;
    const auto over = reached >= goal;
    profit = choose(over, N{}, reached);
    // After a win the stake rises, but not past what would end the series at evens.
    const N enough = quotient_up(goal - profit, goal) * terms.unit;
    stake = choose(bet.payout > N{}, lesser(stake + terms.unit, enough), stake);
  }
};

// Calls `visit(System{})` for one of the progressions above.
template <class N, class Visit>
PB_INLINE void with_progression(Progression progression, Visit&& visit) {
  switch (progression) {
    case Progression::paroli: return visit(Paroli<N>{});
    case Progression::one_three_two_six: return visit(OneThreeTwoSix<N>{});
    case Progression::martingale: return visit(Martingale<N>{});
    case Progression::dalembert: return visit(DAlembert<N>{});
    case Progression::fibonacci: return visit(Fibonacci<N>{});
    default: return visit(OscarsGrind<N>{});
  }
}
