// The parts of the bettors that run in vectors: the progressions that need only a few numbers, the choice of a bet,
// a counter's ramp, and turning a strategy's units into chips and back.

// How a progression's bet went, in a vector of lanes. After a push, or where the table took no stake, `won` is 0.
struct Result {
  F64 won;

  PB_INLINE F64 after(F64 win, F64 loss, F64 push) const { return choose(won > 0, win, choose(won < 0, loss, push)); }
};

// Each progression moves one vector of its lanes on by a result.

// `kSteps` is the length of the sequence, so that the search for a stake unrolls; or 0, for any length.
template <int kSteps>
PB_INLINE void move_sequence(const Terms&, const Sizing& sizing, Result result, int lane) {
  const int steps = kSteps ? kSteps : sizing.steps;
  const F64 step = at(sizing.state[0], lane);
  const F64 next = choose(step < double(steps - 1), step + 1, F64{});
  const F64 moved = sizing.on_losses ? result.after(F64{}, next, step) : result.after(next, F64{}, step);
  F64 stake = all(sizing.unit), number{};
  for (int later = 1; later < steps; ++later) {
    number += 1;
    stake = choose(moved == number, all(sizing.stakes[later]), stake);
  }
  at(sizing.state[0], lane) = moved;
  at(sizing.stake, lane) = stake;
}

PB_INLINE void move_paroli(const Terms&, const Sizing& sizing, Result result, int lane) {
  const F64 stake = at(sizing.stake, lane), unit = all(sizing.unit);
  const F64 raised = choose(stake < sizing.stakes[sizing.steps - 1], stake + stake, unit);
  at(sizing.stake, lane) = result.after(raised, unit, stake);
}

PB_INLINE void move_doubling(const Terms& terms, const Sizing& sizing, Result result, int lane) {
  const F64 stake = at(sizing.stake, lane);
  at(sizing.stake, lane) = result.after(all(sizing.unit), lesser(stake + stake, all(terms.most_stake)), stake);
}

// A Martingale with any factor, and perhaps a last step. The chips are so small that each stake is a whole number of
// them, and rounding only removes the factor's error.
PB_INLINE void move_martingale(const Terms& terms, const Sizing& sizing, Result result, int lane) {
  const F64 stake = at(sizing.stake, lane), unit = all(sizing.unit);
  F64 raised = lesser(round_down(stake * sizing.factor + 0.5), all(terms.most_stake));
  if (sizing.steps > 0) {
    const F64 losses = at(sizing.state[0], lane);
    const auto goes_on = losses + 1 < double(sizing.steps);
    raised = choose(goes_on, raised, unit);
    at(sizing.state[0], lane) = result.after(F64{}, choose(goes_on, losses + 1, F64{}), losses);
  }
  at(sizing.stake, lane) = result.after(unit, raised, stake);
}

PB_INLINE void move_dalembert(const Terms&, const Sizing& sizing, Result result, int lane) {
  const F64 stake = at(sizing.stake, lane), unit = all(sizing.unit);
  at(sizing.stake, lane) = result.after(greater(stake - unit, unit), stake + unit, stake);
}

// The steps taken since the stake reached the table's most are only counted, so that nothing overflows.
PB_INLINE void move_fibonacci(const Terms& terms, const Sizing& sizing, Result result, int lane) {
  const F64 stake = at(sizing.stake, lane), previous = at(sizing.state[0], lane), counted = at(sizing.state[1], lane);

  // A win goes two steps back: through the counted ones first, and never past the start, where `previous` is 0.
  const F64 once_back = stake - previous, twice_back = previous - once_back;
  const auto stays = (counted > 1) | (previous <= 0);
  const auto back_by_one = (counted > 0) | (once_back <= 0);
  const F64 stake_after_win = choose(stays, stake, choose(back_by_one, previous, once_back));
  const F64 previous_after_win = choose(stays, previous, choose(back_by_one, once_back, twice_back));

  const auto capped = stake >= terms.most_stake;
  at(sizing.stake, lane) = result.after(stake_after_win, choose(capped, stake, stake + previous), stake);
  at(sizing.state[0], lane) = result.after(previous_after_win, choose(capped, previous, stake), previous);
  at(sizing.state[1], lane) = result.after(greater(counted - 2, F64{}), choose(capped, counted + 1, F64{}), counted);
}

// After a win the stake rises, but not past what would end the series at evens.
PB_INLINE void move_oscars_grind(const Terms& terms, const Sizing& sizing, Result result, int lane) {
  const F64 stake = at(sizing.stake, lane), goal = all(sizing.unit * terms.parts);
  const F64 reached = at(sizing.state[0], lane) + result.won;
  const F64 profit = choose(reached >= goal, F64{}, reached);
  const F64 enough = round_up((goal - profit) / goal) * sizing.unit;
  at(sizing.state[0], lane) = profit;
  at(sizing.stake, lane) = choose(result.won > 0, lesser(stake + sizing.unit, enough), stake);
}

PB_INLINE F64 won_by(const Stake* stakes, int count, int lane) {
  F64 won = at(stakes[0].won, lane);
  for (int i = 1; i < count; ++i) won += at(stakes[i].won, lane);
  return won;
}

// Calls `visit(lane, won)` for each vector, with what some stakes won together. The usual counts get their own loops.
template <class Visit>
PB_INLINE void with_wins(const Window& window, const Stake* stakes, int count, Visit visit) {
  const int end = lanes_of(window);
  if (count == 1)
    for (int lane = 0; lane < end; lane += kReals) visit(lane, won_by(stakes, 1, lane));
  else if (count == 2)
    for (int lane = 0; lane < end; lane += kReals) visit(lane, won_by(stakes, 2, lane));
  else
    for (int lane = 0; lane < end; lane += kReals) visit(lane, won_by(stakes, count, lane));
}

template <auto kMove>
[[gnu::flatten]] void move_all(const Window& window, const Terms& given_terms, const Sizing& given_sizing,
                               const Stake* stakes, int count) {
  const Terms terms = given_terms;  // the compiler knows that no store can change these copies
  const Sizing sizing = given_sizing;
  with_wins(window, stakes, count, [&](int lane, F64 won) { kMove(terms, sizing, Result{won}, lane); });
}

decltype(Betting::progress) mover_for(const Sizing& sizing) {
  switch (sizing.progression) {
    case Progression::sequence: return sizing.steps == 4 ? &move_all<move_sequence<4>> : &move_all<move_sequence<0>>;
    case Progression::paroli: return &move_all<move_paroli>;
    case Progression::martingale:
      return sizing.factor == 2 && sizing.steps == 0 ? &move_all<move_doubling> : &move_all<move_martingale>;
    case Progression::dalembert: return &move_all<move_dalembert>;
    case Progression::fibonacci: return &move_all<move_fibonacci>;
    default: return &move_all<move_oscars_grind>;
  }
}

void progress(const Window& window, const Terms& terms, const Sizing& sizing, const Stake* stakes, int count) {
  mover_for(sizing)(window, terms, sizing, stakes, count);
}

void place(const Window& window, const double* stake, const double* chosen, Stake* stakes, int count) {
  for (int i = 0; i < count; ++i)
    for (int lane = 0, end = lanes_of(window); lane < end; lane += kReals)
      at(stakes[i].asked, lane) = choose(at(chosen, lane) == double(i), at(stake, lane), F64{});
}

void payout_of_choice(const Window& window, const double* stake, const double* chosen, const Purses& purses,
                      const Stake* stakes, int count, double* payout) {
  for (int lane = 0, end = lanes_of(window); lane < end; lane += kReals) {
    F64 paid{}, taken{};
    for (int i = 0; i < count; ++i) {
      paid = choose(at(chosen, lane) == double(i), payout_of(stakes[i], at(window.winners, lane), lane), paid);
      taken += at(stakes[i].taken, lane);
    }
    at(payout, lane) = choose((taken > 0) | (at(stake, lane) == 0), paid * due_at(window, purses, lane), F64{});
  }
}

void follow(const Window& window, const double* by_winner, double* chosen) {
  const F64 after_player = all(by_winner[kPlayerWon]), after_banker = all(by_winner[kBankerWon]);
  for (int lane = 0, end = lanes_of(window); lane < end; lane += kReals) {
    const F64 winner = at(window.winners, lane), before = at(chosen, lane);
    at(chosen, lane) = choose(winner == kPlayerWon, after_player, choose(winner == kBankerWon, after_banker, before));
  }
}

PB_INLINE void try_each_pattern(const int* recent, const Patterns& patterns, int* choices) {
  for (int lane = 0; lane < kLanes; lane += kInts) {
    I32 choice = all(kNoStake);
    for (int i = 0; i < patterns.count; ++i) {
      const int mask = patterns.masks[i];
      choice = choose((at(recent, lane) & mask) == mask, all(patterns.choices[i]), choice);
    }
    at(choices, lane) = choice;
  }
}

PB_INLINE void look_up_patterns(const int* recent, const Patterns& patterns, int* __restrict choices) {
  const int longest = patterns.longest;
  const short* __restrict by_results = patterns.by_results;
  alignas(64) int places[kLanes];
  for (int lane = 0; lane < kLanes; lane += kInts) {
    const I32 bankers = at(recent, lane) & ((1 << longest) - 1);
    const I32 players = at(recent, lane) >> kLongestPattern & ((1 << longest) - 1);
    at(places, lane) = (bankers | players) + bankers;
  }
#pragma GCC unroll 8
  for (int lane = 0; lane < kLanes; ++lane) choices[lane] = by_results[places[lane]];
}

void match(const int* recent, const Patterns& patterns, double* __restrict chosen) {
  alignas(64) int choices[kLanes];
  if (patterns.by_results)
    look_up_patterns(recent, patterns, choices);
  else
    try_each_pattern(recent, patterns, choices);
  for (int lane = 0; lane < kLanes; ++lane) chosen[lane] = choices[lane];
}

void ramp(const Window& window, const int* __restrict running_count, const int* __restrict cards, const RampStep* steps,
          int count, Stake& stake) {
  alignas(64) double true_counts[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) true_counts[lane] = double(kDeck * running_count[lane]) / cards[lane];
  for (int lane = 0, end = lanes_of(window); lane < end; lane += kReals) {
    const F64 true_count = at(true_counts, lane);
    F64 asked{};
    for (int i = 0; i < count; ++i) asked = choose(true_count >= steps[i].true_count, all(steps[i].stake), asked);
    at(stake.asked, lane) = asked;
  }
}

// A stake goes down to a whole denomination, unless it falls short of the next only by a float's error, as
// 0.29 * 100 does. If it is positive, it is then raised to one denomination and to the table's least.
bool to_chips(const Window& window, const Terms& terms, const Rounding& given, const double* units, Stake& stake) {
  constexpr double kFloatError = 1 + 0x1p-49;
  const Rounding rounding = given;
  const F64 smallest = all(greater(rounding.denomination, terms.least_stake));
  F64 least{}, sum{};  // between them these show a negative stake, a huge one, or NaN
  for (int lane = 0, end = lanes_of(window); lane < end; lane += kReals) {
    const F64 asked = at(units, lane), exact = asked * rounding.denominations_a_unit;
    const F64 whole = round_down(lesser(exact * kFloatError, exact + 0.5));
    at(stake.asked, lane) = choose(asked > 0, greater(whole * rounding.denomination, smallest), F64{});
    least = lesser(least, asked);
    sum += asked;
  }
  return nonzero_bits(choose(sum <= kMostAsked, least, all(1.0))) == 0;
}

void to_units(const Window& window, const double* parts, double parts_a_unit, double* units) {
  for (int lane = 0, end = lanes_of(window); lane < end; lane += kReals)
    at(units, lane) = at(parts, lane) / parts_a_unit;
}

void sum_wins(const Window& window, const Stake* stakes, int count, const double* due, double parts_a_unit,
              double* won) {
  with_wins(window, stakes, count, [&](int lane, F64 parts) {
    const F64 now = (parts + 0.0) / parts_a_unit;  // adding 0 turns the -0 of a stake that was not made into 0
    const F64 before = at(won, lane);
    at(won, lane) = choose(at(due, lane) > 0, now, before);
  });
}
