// From the positions of a shoe to the hands of its coups, and from those to what a bet on cards pays.

// One window's coups: the player's three cards and the banker's, out of the batch's ranks or its cards.
PB_INLINE void hands_in(const Plan& plan, const Batch& batch, const u8* by_position, int window, u8 (*hands)[kLanes]) {
  const u8* __restrict from = by_position + 4 * window * kLanes, * __restrict offsets = batch.offsets + window * kLanes;
  const Code* __restrict codes = batch.codes + window * kLanes;
  u8* __restrict to = hands[0];
  const u8 in_pairs = plan.rules.deal == Deal::pairs;
  for (int lane = 0; lane < kLanes; ++lane) {
    // The window's nine cards are shifted down by the coup's offset. Of the flags, 8 says that the player drew, and 4
    // that the banker did.
    u8 card[kLookAhead];
    const u8 offset = offsets[lane], flags = u8(codes[lane]);
#pragma GCC unroll 9
    for (int i = 0; i < 9; ++i) card[i] = from[i * kLanes + lane];
#pragma GCC unroll 7
    for (int i = 0; i < 7; ++i) card[i] = blend(offset & 2, card[i + 2], card[i]);
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) card[i] = blend(offset & 1, card[i + 1], card[i]);
    to[lane] = card[0];
    to[kLanes + lane] = blend(in_pairs, card[1], card[2]);
    to[2 * kLanes + lane] = blend(flags & 8, card[4], kNoCard);
    to[3 * kLanes + lane] = blend(in_pairs, card[2], card[1]);
    to[4 * kLanes + lane] = card[3];
    to[5 * kLanes + lane] = blend(flags & 4, blend(flags & 8, card[5], card[4]), kNoCard);
  }
}

void hands(const Plan& plan, const Batch& batch, Card* hands) {
  for (int window = 0; window < batch.windows; ++window)
    hands_in(plan, batch, batch.cards, window, reinterpret_cast<u8(*)[kLanes]>(hands) + 6 * window);
}

// Finds which of a bet's payouts each coup makes. `PayTable` says how a hand becomes a key.
void classify(const Plan& plan, const Batch& batch, const PayTable& given, u32* __restrict kinds) {
  const PayTable table = given;
  for (int window = 0; window < batch.windows; ++window, kinds += kLanes) {
    alignas(64) u8 cards[6][kLanes];
    alignas(64) u16 keys[2][kLanes];
    hands_in(plan, batch, table.suited ? batch.cards : batch.ranks, window, cards);
    for (int hand = 0; hand < 2; ++hand) {
      const u8 *first = cards[3 * hand], *second = cards[3 * hand + 1], *third = cards[3 * hand + 2];
      if (table.suited)
        for (int lane = 0; lane < kLanes; ++lane) keys[hand][lane] = u16(first[lane] * kDeck + second[lane]);
      else
        for (int lane = 0; lane < kLanes; ++lane)
          keys[hand][lane] = u16((first[lane] * kRanks + second[lane]) * 14 + lesser(third[lane], u8(kRanks)));
    }
#pragma GCC unroll 4
    for (int lane = 0; lane < kLanes; ++lane)
      kinds[lane] = table.kinds[table.rows[keys[0][lane]] + table.columns[keys[1][lane]]];
    const Code* codes = batch.codes + window * kLanes;
    for (int lane = 0; lane < kLanes; ++lane) kinds[lane] = blend(codes[lane] < kIdle, kinds[lane], table.distinct);
  }
}
