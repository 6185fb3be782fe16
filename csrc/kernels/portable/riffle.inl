// A riffle of one pack: a merge of two runs of cards, eight to each of the instruction set's `merge_eight`.

void riffle(const u8* from, int cards, const u32* coins, u8* to) {
  const int words = (cards + 31) / 32;
  // The lower hand has as many cards as there are coins set. The first loop counts those, to find where it starts.
  const u8 *upper = from, *lower = from + cards;
  for (int i = 0; i < words; ++i) {
#pragma GCC unroll 4
    for (int shift = 0; shift < 32; shift += 8) lower -= tables::kMerges.from_lower[coins[i] >> shift & 255];
  }
  for (int i = 0; i < words; ++i) {
    const u32 word = coins[i];
#pragma GCC unroll 4
    for (int shift = 0; shift < 32; shift += 8, to += 8) {
      const u32 eight = word >> shift & 255;
      const std::size_t taken = tables::kMerges.from_lower[eight];
      merge_eight(upper, lower, tables::kMerges.sources[eight], to);
      upper = upper + 8 - taken;
      lower += taken;
    }
  }
}
