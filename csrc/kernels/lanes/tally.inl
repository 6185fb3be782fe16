// Phase 4: counting the coups. It is scalar work, so it is done as a chore while the next shoes are shuffled.

using Code = u16 __attribute__((may_alias));  // a window's high byte, then its low

struct Counting {
  const Code* codes;
  u64* counts;

  template <int kSteps>
  PB_INLINE void advance() {
#pragma GCC unroll 16
    for (int i = 0; i < kSteps; ++i) ++counts[codes[i]];
    codes += kSteps;
  }
};

void tally(const Plan& plan, u64 first, u64 shoes, u64* cells) {
  U8 ranks[kMaxCards + kLookAhead], lane;
  for (int i = 0; i < kLanes; ++i) lane[i] = u8(i);

  // Idle codes differ from lane to lane, or counting them would queue on one address.
  const int windows = (plan.depth + 3) / 4;
  U16 codes[kMaxWindows][2];
  for (int w = 0; w < windows; ++w)
    codes[w][0] = widen_first(lane, U8{} + kIdle), codes[w][1] = widen_second(lane, U8{} + kIdle);
  u64 counts[(kIdle + 1) << 8] = {};
  Counting counting{reinterpret_cast<const Code*>(codes), counts};

  for (u64 done = 0; done < shoes; done += kLanes) {
    const U8 spare = U8(lane >= u8(lesser<u64>(shoes - done, kLanes))) & kIdle;
    play_lanes(plan, Counters(first + done), ranks, counting,
               [&](int w, const Window& window) __attribute__((always_inline)) {
                 const U8 high = greater(window.high, spare);
                 codes[w][0] = widen_first(window.low, high), codes[w][1] = widen_second(window.low, high);
               });
  }
  for (int i = 0; i < windows * kLanes; i += 16) counting.advance<16>();

  for (int player = 0; player < 10; ++player)
    for (int rest = 0; rest < 160; ++rest) cells[player * 160 + rest] += counts[player << 8 | rest];
}
