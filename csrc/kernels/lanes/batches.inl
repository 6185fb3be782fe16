// The lanes' cards and coups, turned round into a row for each shoe.

// Transposes the 16 x 16 bytes in each 128-bit block of sixteen vectors.
PB_INLINE void transpose(U8 (&rows)[16]) {
#pragma GCC unroll 4
  for (int pass = 0; pass < 4; ++pass) {
    U8 mixed[16];
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i)
      mixed[2 * i] = U8(widen_first(rows[i], rows[i + 8])), mixed[2 * i + 1] = U8(widen_second(rows[i], rows[i + 8]));
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) rows[i] = mixed[i];
  }
}

void shuffle(const Plan& plan, const ShoeId* ids, int shoes, int depth, Card* cards) {
  const int row = plan.rules.decks * kDeck;
  depth = greater(depth, 16);
  U8 lanes[kMaxCards];
  for (int done = 0; done < shoes; done += kLanes) {
    const int live = lesser(shoes - done, kLanes);
    shuffle_lanes<kDeck>(plan, Counters(ids + done, live), depth, lanes, NoChore{});
    for (int next = 0; next < depth; next += 16) {
      const int position = lesser(next, depth - 16);
      U8 tile[16];
      for (int i = 0; i < 16; ++i) tile[i] = lanes[position + i];
      transpose(tile);
      for (int lane = 0; lane < live; ++lane)
        std::memcpy(cards + (done + lane) * row + position, reinterpret_cast<u8*>(tile + lane % 16) + lane / 16 * 16,
                    16);
    }
  }
}

void deal(const Plan& plan, const ShoeId* ids, int shoes, const RankLabels& labels, Dealt& dealt) {
  U8 ranks[kMaxCards + kLookAhead];
  U16 cells[kMaxWindows][2], starts[kMaxWindows][2];
  for (int done = 0; done < shoes; done += kLanes) {
    const int live = lesser(shoes - done, kLanes);
    int windows = 0;
    play_lanes(plan, Counters(ids + done, live), ranks, NoChore{},
               [&](int number, const Window& window) __attribute__((always_inline)) {
                 const U8 none = {};
                 cells[windows][0] = widen_first(window.high, none) * 160 + widen_first(window.low, none);
                 cells[windows][1] = widen_second(window.high, none) * 160 + widen_second(window.low, none);
                 starts[windows][0] = widen_first(window.offset, none) + u16(4 * number);
                 starts[windows][1] = widen_second(window.offset, none) + u16(4 * number);
                 ++windows;
               });

    const U8 table = repeated(labels.of);
    for (int position = 0; position < plan.depth; ++position)
      *reinterpret_cast<U8*>(dealt.labels[position] + done) = lookup(table, ranks[position]);

    for (int lane = 0; lane < live; ++lane) {
      const int widened = lane % 16 / 8 * (kLanes / 2) + lane / 16 * 8 + lane % 8;
      const Code *cell = reinterpret_cast<const Code*>(cells) + widened,
                 *start = reinterpret_cast<const Code*>(starts) + widened;
      DealtCoup *const coups = dealt.coups[done + lane], *next = coups;
#pragma GCC unroll 4
      for (int w = 0; w < windows; ++w) {
        const u16 code = cell[w * kLanes];
        *next = {code, start[w * kLanes]};
        next += code < kCells;
      }
      dealt.lengths[done + lane] = int(next - coups);
    }
  }
}
