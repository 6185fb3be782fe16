// Runs of one winner in every lane. Ties are skipped.

// Chooses by arithmetic on a mask of all ones or all zeros. The compiler would turn a choice that may keep the old
// value into a conditional store, which only AVX-512 can do in lanes.
PB_INLINE u16 masked(u16 mask, u16 if_set, u16 if_clear) { return u16((if_set & mask) | (if_clear & ~mask)); }

// A run's code is its length, plus kRunCodes if it is the banker's.
void runs(const Batch& batch, u16* __restrict ended, u16* __restrict ends) {
  // A run that is going on has the code that it would end with. Each lane has a code of its own for "no run", since
  // additions to one address would have to wait for each other.
  alignas(64) u16 nothing[kLanes], run[kLanes], longest[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) {
    run[lane] = nothing[lane] = u16(2 * kRunCodes + lane);
    longest[lane] = 0;
  }

  for (int window = 0; window < batch.windows; ++window, ended += kLanes) {
    const Code* __restrict codes = batch.codes + window * kLanes;
    for (int lane = 0; lane < kLanes; ++lane) {
      const u16 player = codes[lane] >> 8, banker = codes[lane] >> 4 & 15, was = run[lane];
      const u16 winner = blend<u16>(banker > player, kRunCodes, 0);
      // These two are masks: whether a hand won here, and whether it is the hand whose run is going on.
      const u16 decided = u16(-((codes[lane] < kIdle) & (player != banker)));
      const u16 goes_on = u16(-(u16(was & -kRunCodes) == winner));
      const u16 now = u16(masked(goes_on, was, winner) + 1);
      ended[lane] = masked(u16(decided & ~goes_on), was, nothing[lane]);
      run[lane] = masked(decided, now, was);
      longest[lane] = greater(longest[lane], u16(decided & now % kRunCodes));
    }
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    ends[lane] = run[lane];
    ends[kLanes + lane] = longest[lane];
  }
}
