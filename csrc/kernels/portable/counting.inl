// Counting a pending Histogram. A chore does that a few steps at a time, so that the shuffle can interleave it with
// vector work. `count_now` does it all at once.

struct CountingCodes {
  const u16* codes;
  u64* counts;

  template <int kSteps>
  PB_INLINE void advance() {
#pragma GCC unroll 16
    for (int i = 0; i < kSteps; ++i) ++counts[codes[i]];
    codes += kSteps;
  }
};

struct CountingBytes {
  const u16* codes;
  const u32 *places, *sheet_starts;
  u8* bytes;
  u32* carried;

  template <int kSteps>
  PB_INLINE void advance() {
#pragma GCC unroll 16
    for (int i = 0; i < kSteps; ++i) {
      const u32 at = sheet_starts[codes[i]] + places[i];
      if (++bytes[at] == 0) [[unlikely]]
        *carried++ = at + 1;
    }
    codes += kSteps;
    places += kSteps;
  }
};

// Calls `visit(chore)`, unless the histogram is empty.
template <class Visit>
PB_INLINE bool with_chore(const Histogram& pending, Visit&& visit) {
  if (pending.counts) visit(CountingCodes{pending.codes, pending.counts});
  if (pending.bytes)
    visit(CountingBytes{pending.codes, pending.places, pending.sheet_starts, pending.bytes, pending.carried});
  return pending.codes;
}

void count_now(const Batch& batch, const Histogram& pending) {
  with_chore(pending, [&](auto chore) {
    for (int window = 0; window < batch.windows; ++window) chore.template advance<kLanes>();
  });
}
