// Following the table in every lane: the results, the roads and the cards. A lane with no coup stays as it was.

constexpr int kPlayerWon = int(Winner::player), kBankerWon = int(Winner::banker), kTied = int(Winner::tie);

void find_winners(const Batch& batch, Window& window) {
  const Code* __restrict codes = batch.codes + window.number * kLanes;
  int* __restrict whole_winners = window.whole_winners;
  double* __restrict winners = window.winners;
  for (int lane = 0; lane < kLanes; ++lane) {
    const short player = short(codes[lane] >> 8), banker = short(codes[lane] >> 4 & 15);
    const short hand = blend<short>(banker > player, kBankerWon, kPlayerWon);
    const short winner = blend<short>(player == banker, kTied, hand);
    whole_winners[lane] = blend<short>(player < kIdle >> 8, winner, kNoCoup);
  }
  for (int lane = 0; lane < kLanes; ++lane) winners[lane] = whole_winners[lane];
}

// The ranks of the six cards from the start of each of the window's coups, in the order of dealing.
PB_INLINE void next_six(const Batch& batch, const Window& window, u8 (*ranks)[kLanes]) {
  const U8* from = reinterpret_cast<const U8*>(batch.ranks) + 4 * window.number;
  const U8 offset = reinterpret_cast<const U8*>(batch.offsets)[window.number];
  const auto by_two = (offset & 2) != 0, by_one = (offset & 1) != 0;
  U8 card[7];
#pragma GCC unroll 7
  for (int i = 0; i < 7; ++i) card[i] = by_two ? from[i + 2] : from[i];
#pragma GCC unroll 6
  for (int i = 0; i < 6; ++i) *reinterpret_cast<U8*>(ranks[i]) = by_one ? card[i + 1] : card[i];
}

void peek(const Batch& batch, const Window& window, Table& table) {
  alignas(64) u8 ranks[kMostPeek][kLanes];
  next_six(batch, window, ranks);
  for (int card = 0; card < kMostPeek; ++card)
    for (int lane = 0; lane < kLanes; ++lane) table.rows[kNextRows + card][lane] = ranks[card][lane];
}

PB_INLINE void count_coups(const Window& window, Table& table) {
  for (int lane = 0; lane < kLanes; lane += kInts)
    at(table.rows[kCoupRow], lane) += choose(at(window.whole_winners, lane) == kNoCoup, all(0), all(1));
}

// Puts the run that a coup ends, if it ends one, at the head of the earlier runs. The streak must not yet have moved.
PB_INLINE void note_ended_runs(const Window& window, Table& table) {
  for (int lane = 0; lane < kLanes; lane += kInts) {
    const I32 winner = at(window.whole_winners, lane), last = at(table.rows[kLastRow], lane);
    const auto ends = choose(winner < kTied, winner, last) != last;
    I32 later_run = at(table.rows[kStreakRow], lane);
    for (int back = 0; back < kRoads; ++back) {
      const I32 run = at(table.earlier_runs[back], lane);
      at(table.earlier_runs[back], lane) = choose(ends, later_run, run);
      later_run = run;
    }
  }
}

PB_INLINE void watch_streak(const Window& window, Table& table) {
  for (int lane = 0; lane < kLanes; lane += kInts) {
    const I32 winner = at(window.whole_winners, lane);
    const I32 last = at(table.rows[kLastRow], lane), streak = at(table.rows[kStreakRow], lane);
    const auto decided = winner < kTied;
    at(table.rows[kStreakRow], lane) = choose(decided, choose(winner == last, streak + 1, all(1)), streak);
    at(table.rows[kLastRow], lane) = choose(decided, winner, last);
  }
}

// A derived road compares the current run with the one 1, 2 or 3 columns back. If that run ended at the current
// length, a change of winner marks red. Otherwise a repeat does.
PB_INLINE void watch_roads(Table& table) {
  for (int lane = 0; lane < kLanes; lane += kInts) {
    const I32 last = at(table.rows[kLastRow], lane), streak = at(table.rows[kStreakRow], lane);
    for (int road = 0; road < kRoads; ++road) {
      const I32 run = at(table.earlier_runs[road], lane);
      const I32 marks_red = choose(run == streak, kPlayerWon + kBankerWon - last, last);
      at(table.rows[kBigEyeRow + road], lane) = choose(run == 0, all(kTied), marks_red);
    }
  }
}

PB_INLINE void watch_recent(const Window& window, Table& table) {
  constexpr int kBankerBit = 1, kPlayerBit = 1 << kLongestPattern;
  constexpr int kAllButTheOldest = 0x7FFF7FFF;
  for (int lane = 0; lane < kLanes; lane += kInts) {
    const I32 winner = at(window.whole_winners, lane), recent = at(table.rows[kRecentRow], lane);
    const I32 latest = choose(winner == kBankerWon, all(kBankerBit), all(kPlayerBit));
    at(table.rows[kRecentRow], lane) = choose(winner < kTied, (recent & kAllButTheOldest) << 1 | latest, recent);
  }
}

PB_INLINE void watch_previous(const Batch& batch, const Window& window, Table& table) {
  alignas(64) int codes[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) codes[lane] = batch.codes[window.number * kLanes + lane];

  for (int lane = 0; lane < kLanes; lane += kInts) {
    const I32 code = at(codes, lane), player = code >> 8, banker = code >> 4 & 15;
    const I32 player_drew = code >> 3 & 1, banker_drew = code >> 2 & 1;
    const I32 best_of_two_cards = greater(choose(player_drew == 0, player, all(0)),  //
                                          choose(banker_drew == 0, banker, all(0)));
    const auto show = [&](TableRow row, I32 value) {
      const I32 before = at(table.rows[row], lane);
      at(table.rows[row], lane) = choose(code < int(kIdle), value, before);
    };
    show(kPlayerTotalRow, player);
    show(kBankerTotalRow, banker);
    show(kNaturalRow, choose(best_of_two_cards >= tables::kNaturalFrom, all(1), all(0)));
    show(kPlayerPairRow, code >> 1 & 1);
    show(kBankerPairRow, code & 1);
    show(kPlayerDrewRow, player_drew);
    show(kBankerDrewRow, banker_drew);
  }
}

PB_INLINE void watch_cards(const Batch& batch, const Window& window, Table& table) {
  alignas(64) u8 ranks[6][kLanes];
  alignas(64) u8 dealt[kLanes];
  next_six(batch, window, ranks);
  const Code* __restrict codes = batch.codes + window.number * kLanes;
  for (int lane = 0; lane < kLanes; ++lane) {
    const u8 cards = u8(4 + (codes[lane] >> 3 & 1) + (codes[lane] >> 2 & 1));
    dealt[lane] = blend<u8>(codes[lane] < kIdle, cards, 0);
  }
  // The cards that the coup did not take become kRanks, which is no rank and has no tag. That is done with a
  // maximum, since a choice that may keep the old value would become a store that only AVX-512 can mask.
#pragma GCC unroll 6
  for (u8 place = 0; place < 6; ++place)
    for (int lane = 0; lane < kLanes; ++lane)
      ranks[place][lane] = greater(ranks[place][lane], blend<u8>(place < dealt[lane], 0, kRanks));

  for (int lane = 0; lane < kLanes; ++lane) table.rows[kCardsRow][lane] -= dealt[lane];
  for (u8 rank = 0; table.watched.unseen && rank < kRanks; ++rank)
    for (int lane = 0; lane < kLanes; ++lane) {
      u8 of_the_rank = 0;
#pragma GCC unroll 6
      for (int place = 0; place < 6; ++place) of_the_rank = u8(of_the_rank + (ranks[place][lane] == rank));
      table.rows[kUnseenRows + rank][lane] -= of_the_rank;
    }

  for (int count = 0; count < table.counts; ++count) {
    const auto tag_of = repeated(table.tags[count].of);
    alignas(64) signed char tags[6][kLanes];
    for (int place = 0; place < 6; ++place) {
      const U8 found = lookup(tag_of, *reinterpret_cast<const U8*>(ranks[place]));
      std::memcpy(tags[place], &found, kLanes);
    }
    int* __restrict running = table.running_counts[count];
    for (int lane = 0; lane < kLanes; ++lane) {
      short sum = 0;
#pragma GCC unroll 6
      for (int place = 0; place < 6; ++place) sum = short(sum + tags[place][lane]);
      running[lane] += sum;
    }
  }
}

void watch(const Batch& batch, const Window& window, Table& table) {
  const Watched watched = table.watched;
  if (watched.coup) count_coups(window, table);
  if (watched.roads) note_ended_runs(window, table);
  if (watched.streak || watched.roads) watch_streak(window, table);
  if (watched.roads) watch_roads(table);
  if (watched.recent) watch_recent(window, table);
  if (watched.previous) watch_previous(batch, window, table);
  if (watched.cards || watched.unseen || table.counts > 0) watch_cards(batch, window, table);
}
