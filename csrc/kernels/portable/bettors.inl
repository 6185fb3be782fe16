// A trial of a built-in system in every lane. Doubles count whole numbers exactly below 2^53, and unlike 64-bit
// integers they can be multiplied and compared in every instruction set.

constexpr int kReals = sizeof(F64) / sizeof(double);
constexpr u16 kSatOut = 2 * kCodes, kNoCoup = 3 * kCodes;

// Each coup's place among the payouts, which says what is bet on. That depends on the results, but not on the money.
PB_INLINE void choose_sides(const Batch& batch, Bettors& bettors) {
  u16* __restrict keys = bettors.keys, * __restrict last = bettors.last_winner;
  const Code* __restrict codes = batch.codes;
  const u16 opposes = bettors.on == kOppose;
  for (int window = 0; window < batch.windows; ++window, codes += kLanes, keys += kLanes) {
    if (bettors.on >= 0) {
      for (int lane = 0; lane < kLanes; ++lane) keys[lane] = blend(codes[lane] < kIdle, codes[lane], kNoCoup);
      continue;
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      const u16 code = codes[lane], player = code >> 8, banker = code >> 4 & 15, was = last[lane];
      const u16 key = blend<u16>(was == u16(Winner::tie), kSatOut, u16((was ^ opposes) * kCodes + code));
      keys[lane] = blend(code < kIdle, key, kNoCoup);
      last[lane] = blend<u16>((code < kIdle) & (player != banker), banker > player, was);
    }
  }
}

template <class System>
struct LaneTrials {
  Purse<F64> purse;
  F64 variance;
  System system;

  static constexpr int kFields = (sizeof(Purse<F64>) + sizeof(F64) + sizeof(System)) / sizeof(F64);
};

template <class System>
[[gnu::noinline, gnu::flatten]] void play_trials(const Batch& batch, Bettors& bettors) {
  const double* given = bettors.terms;
  const F64 none{};
  const Terms<F64> terms{none + given[0], none + given[1], none + given[2], none + given[3],
                         none + given[4], none + given[5], none + given[6], none + given[7]};
  const F64 first_variance = none + bettors.variances[0], second_variance = none + bettors.variances[1];

  // Each coup waits on the one before, so two vectors of trials take turns.
  using Trials = LaneTrials<System>;
  constexpr int kAtOnce = kLanes > 1 ? 2 : 1;
  for (int from = 0; from < batch.shoes; from += kAtOnce * kReals) {
    F64 fields[kAtOnce][Trials::kFields];
    for (int k = 0; k < kAtOnce; ++k)
      for (int i = 0; i < Trials::kFields; ++i)
        std::memcpy(&fields[k][i], bettors.state[i] + from + k * kReals, sizeof(F64));
    Trials first, second;
    std::memcpy(&first, fields[0], sizeof first), std::memcpy(&second, fields[kAtOnce - 1], sizeof second);

    const auto play = [&](Trials& trials, int at) {
      const F64 key = to_reals(bettors.keys + at);
      F64 payout;
      std::memcpy(&payout, bettors.paid + at, sizeof payout);
      const F64 asked = choose(key < kSatOut, trials.system.stake, none);
      const F64 stake = settle(terms, trials.purse, trials.system, key < kNoCoup, asked, payout);
      trials.variance += stake * stake * choose(key < kCodes, first_variance, second_variance);
    };
#pragma GCC unroll 1
    for (int at = from, end = batch.windows * kLanes; at < end; at += kLanes) {
      play(first, at);
      if (kAtOnce > 1) play(second, at + kReals);
    }

    std::memcpy(fields[kAtOnce - 1], &second, sizeof second), std::memcpy(fields[0], &first, sizeof first);
    for (int k = 0; k < kAtOnce; ++k)
      for (int i = 0; i < Trials::kFields; ++i)
        std::memcpy(bettors.state[i] + from + k * kReals, &fields[k][i], sizeof(F64));
  }
}

void bet(const Batch& batch, Bettors& bettors) {
  choose_sides(batch, bettors);
#pragma GCC unroll 8
  for (int at = 0, end = batch.windows * kLanes; at < end; ++at) bettors.paid[at] = bettors.payouts[bettors.keys[at]];
  with_progression<F64>(bettors.progression, [&](auto system) { play_trials<decltype(system)>(batch, bettors); });
}
