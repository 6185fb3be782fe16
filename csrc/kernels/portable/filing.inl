// Follows the running count in every lane, and gives each coup its place in a sheet of [slot][running count][gap].
// analysis/slots.hpp says what a slot is, count.hpp what a gap is, and count.cpp what a sheet is.
// A running count is kept as its distance above `least_count`, so that it can serve as an index.

void file(const Plan& plan, const Batch& batch, Filing& filing, u32* places) {
  const Rules& rules = plan.rules;
  const u8 turned = rules.burn == kBurnByFirstCard;
  const short lags = rules.last_coup == LastCoup::one_more || rules.last_coup == LastCoup::always_one_more;
  const int longest_burn = turned ? tables::kBurnt.of[kRanks - 1] : rules.burn;
  const u32 counts = u32(filing.counts), gaps = u32(filing.gaps);
  const auto tag_of = repeated(filing.tags);

  // `previous_start` is where the last coup started, counted from the window in hand. `gap_from` is the gap of a coup
  // that is decided by its own start: the burn's hidden cards, less the least gap.
  alignas(64) short burnt[kLanes], running[kLanes], previous_start[kLanes], gap_from[kLanes], lowest[kLanes],
      highest[kLanes];
  alignas(64) u16 idle_place[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) {
    idle_place[lane] = u16(lane);
    burnt[lane] = short(turned ? tables::kBurnt.of[batch.ranks[lane]] : rules.burn);
    running[lane] = lowest[lane] = highest[lane] = short(-filing.least_count);
    previous_start[lane] = short(burnt[lane] - 4);
    gap_from[lane] = short(burnt[lane] - turned - filing.least_gap);
  }

  for (int window = 0; window < batch.windows; ++window, places += kLanes) {
    alignas(64) signed char tags[4][kLanes];
    for (int i = 0; i < 4; ++i) {
      const int position = 4 * window + i;
      const U8 found = lookup(tag_of, reinterpret_cast<const U8*>(batch.ranks)[position]);
      std::memcpy(tags[i], &found, kLanes);
      if (position >= turned && position < longest_burn)  // hidden cards are not counted
        for (int lane = 0; lane < kLanes; ++lane)
          tags[i][lane] = blend<signed char>(position < burnt[lane], 0, tags[i][lane]);
    }

    const Code* __restrict codes = batch.codes + window * kLanes;
    const u8* __restrict offsets = batch.offsets + window * kLanes;
    const short first_slot = short(4 * window + filing.lead);
    alignas(64) u16 count_at[kLanes], slot_at[kLanes], gap_at[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) {
      // These are the counts after 0 to 3 of the window's cards. A coup is bet on the count before its first card.
      const short offset = offsets[lane], none = running[lane], one = short(none + tags[0][lane]),
                  two = short(one + tags[1][lane]), three = short(two + tags[2][lane]);
      const short count = blend(offset > 1, blend(offset > 2, three, two), blend(offset > 0, one, none));
      const short deciding = blend(lags, previous_start[lane], offset);
      const bool dealt = codes[lane] < kIdle;
      running[lane] = short(three + tags[3][lane]);
      previous_start[lane] = short(blend(dealt, offset, previous_start[lane]) - 4);
      lowest[lane] = lesser(lowest[lane], count);
      highest[lane] = greater(highest[lane], count);
      // Idle lanes keep to the first few places, where they do not crowd the cache.
      slot_at[lane] = blend<u16>(dealt, u16(deciding + first_slot), 0);
      count_at[lane] = blend<u16>(dealt, u16(count), 0);
      gap_at[lane] = blend<u16>(dealt, u16(deciding - offset + gap_from[lane]), idle_place[lane]);
    }

    u32* __restrict to = places;
    for (int lane = 0; lane < kLanes; ++lane)
      to[lane] = (slot_at[lane] * counts + count_at[lane]) * gaps + gap_at[lane];
  }

  short least = filing.lowest, most = filing.highest;
  for (int lane = 0; lane < batch.shoes; ++lane) {
    least = lesser(least, lowest[lane]);
    most = greater(most, highest[lane]);
  }
  filing.lowest = least;
  filing.highest = most;
}
