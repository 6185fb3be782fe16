// Runs of one winner in every lane. Ties are skipped.

void runs(const Batch& batch, u16* __restrict ended, u16* __restrict ends) {
  // A run that is going on has the code that it would end with. Before the first, the code means nothing.
  // Such codes differ from lane to lane, or counting them would queue on one address.
  alignas(64) u16 nothing[kLanes], run[kLanes], longest[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) run[lane] = nothing[lane] = u16(2 * kRunCodes + lane), longest[lane] = 0;

  for (int window = 0; window < batch.windows; ++window, ended += kLanes) {
    const Code* __restrict codes = batch.codes + window * kLanes;
    for (int lane = 0; lane < kLanes; ++lane) {
      const u16 player = codes[lane] >> 8, banker = codes[lane] >> 4 & 15, was = run[lane];
      const u16 winner = blend<u16>(banker > player, kRunCodes, 0);
      const bool decided = (codes[lane] < kIdle) & (player != banker), goes_on = u16(was & -kRunCodes) == winner;
      const u16 now = u16(blend(goes_on, was, winner) + 1);
      ended[lane] = blend(decided & !goes_on, was, nothing[lane]);
      run[lane] = blend(decided, now, was);
      longest[lane] = greater(longest[lane], blend<u16>(decided, now % kRunCodes, 0));
    }
  }
  for (int lane = 0; lane < kLanes; ++lane) ends[lane] = run[lane], ends[kLanes + lane] = longest[lane];
}
