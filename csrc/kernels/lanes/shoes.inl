// The phases put together: a batch shuffled, played, and transposed to or from a row for each shoe.
// `Engine`, in kernels/engine.hpp, says what each of these functions promises.

void shuffle(const Plan& plan, bool suits, Batch& batch, const Histogram& pending) {
  U8 *const ranks = reinterpret_cast<U8*>(batch.ranks), *const cards = reinterpret_cast<U8*>(batch.cards);
  const Counters counters(batch);
  if (suits) {
    count_now(batch, pending);
    shuffle_lanes<kDeck>(plan, counters, cards, NoChore{});
    for (int position = 0; position < plan.depth; ++position) ranks[position] = cards[position] / kSuits;
  } else if (!with_chore(pending, [&](auto chore) { shuffle_lanes<kRanks>(plan, counters, ranks, chore); })) {
    shuffle_lanes<kRanks>(plan, counters, ranks, NoChore{});
  }
}

void play(const Plan& plan, Batch& batch) {
  if (plan.rules.deal == Deal::pairs)
    play_windows<Deal::pairs>(plan, batch);
  else
    play_windows<Deal::alternate>(plan, batch);
}

// Transposes the 16 x 16 bytes in each 128-bit block of sixteen vectors.
PB_INLINE void transpose(U8 (&rows)[16]) {
#pragma GCC unroll 4
  for (int pass = 0; pass < 4; ++pass) {
    U8 mixed[16];
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      mixed[2 * i] = U8(widen_first(rows[i], rows[i + 8]));
      mixed[2 * i + 1] = U8(widen_second(rows[i], rows[i + 8]));
    }
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) rows[i] = mixed[i];
  }
}

void rows(const Plan& plan, const Batch& batch, Card* cards) {
  const int row = plan.rules.decks * kDeck, shoes = batch.shoes;
  for (int next = 0; next < row; next += 16) {
    // The last tile overlaps the one before, so as not to write past the row.
    const int position = lesser(next, row - 16);
    U8 tile[16];
    for (int i = 0; i < 16; ++i) tile[i] = reinterpret_cast<const U8*>(batch.cards)[position + i];
    transpose(tile);
    for (int lane = 0; lane < shoes; ++lane)
      std::memcpy(cards + lane * row + position, reinterpret_cast<u8*>(tile + lane % 16) + lane / 16 * 16, 16);
  }
}

void columns(const Plan& plan, const Card* cards, int stride, Batch& batch) {
  for (int position = 0; position < plan.rules.decks * kDeck; position += 16) {
    U8 tile[16];
#pragma GCC unroll 64
    for (int lane = 0; lane < kLanes; ++lane)
      std::memcpy(reinterpret_cast<u8*>(tile + lane % 16) + lane / 16 * 16, cards + lane * stride + position, 16);
    transpose(tile);
    const int rows = lesser(16, plan.rules.decks * kDeck - position);
    for (int i = 0; i < rows; ++i) {
      reinterpret_cast<U8*>(batch.cards)[position + i] = tile[i];
      reinterpret_cast<U8*>(batch.ranks)[position + i] = tile[i] / kSuits;
    }
  }
}
