// Phase 3: from ranks to coups.
//
// Every window resolves one coup in every lane, without a branch, and marks the lanes where none started.

constexpr u8 kIdleHigh = kIdle >> 8;

PB_INLINE U8 add_values(U8 a, U8 b) { return lesser(a + b, a + b - 10); }

// Where each lane's shoe ends, as `detail::limit_of` gives it: a window, and an offset in it.
// Windows count from 1 here, since a limit can be -1.
struct Limits {
  U8 window, offset;

  Limits(const Plan& plan, const Batch& batch) {
    const u32 deepest = u32(plan.deepest_limit + 4);
    window = U8{} + u8(deepest / 4);
    offset = U8{} + u8(deepest % 4);
    const u32 places = u32(plan.deepest_limit - plan.shallowest_limit + 1);
    if (places == 1) return;
    Generators generators[4];
    Counters(batch).seed(plan.seed, detail::kForCutCard, generators);
    U32 limits[4];
    for (int q = 0; q < 4; ++q) {
      const U32 word = generators[q].unbiased_word(places);
      limits[q] = deepest - multiply(word, places).high;
    }
    const I16 first = I16(low_halves(limits[0], limits[1])), second = I16(low_halves(limits[2], limits[3]));
    window = U8(narrow((first >> 2) - 128, (second >> 2) - 128)) + 128;
    offset = U8(narrow(first & 3, second & 3));
  }
};

template <Deal kDeal>
void play_windows(const Plan& plan, Batch& batch) {
  const U8* const ranks = reinterpret_cast<const U8*>(batch.ranks);
  const Rules& rules = plan.rules;
  const U8 values = repeated(tables::kValues.of), banker_stands_from = repeated(tables::kBankerStandsFrom.of);
  constexpr int kPlayerSecond = kDeal == Deal::pairs ? 1 : 2, kBankerFirst = 3 - kPlayerSecond;

  const Limits limits(plan, batch);
  const bool turned = rules.burn == kBurnByFirstCard;
  const bool lags = rules.last_coup == LastCoup::one_more || rules.last_coup == LastCoup::always_one_more;
  const int first = turned ? 0 : rules.burn / 4, last = (plan.depth - 6) / 4;
  const bool counted = first + rules.max_coups <= last;
  const int may_end_from = counted ? 0 : plan.shallowest_limit / 4;

  // How far ahead of the window each lane's next coup starts.
  I8 wait = I8(turned ? lookup(repeated(tables::kBurnt.of), ranks[0]) : U8{} + u8(rules.burn % 4));
  U8 coups_left = U8{} + u8(rules.max_coups);
  I8 ended = {};
  U8 lane;
  for (int i = 0; i < kLanes; ++i) lane[i] = u8(i);
  const I8 spare = lane >= u8(batch.shoes);
  batch.windows = last + 1;

  for (int number = first; number <= last; ++number) {
    const U8* rank = ranks + 4 * number;
    const auto by_two = wait > 1, by_one = (wait & 1) != 0;
    U8 card[7], value[6];
#pragma GCC unroll 7
    for (int i = 0; i < 7; ++i) card[i] = by_two ? rank[i + 2] : rank[i];
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) {
      card[i] = by_one ? card[i + 1] : card[i];
      value[i] = lookup(values, card[i]);
    }

    U8 player = add_values(value[0], value[kPlayerSecond]), banker = add_values(value[kBankerFirst], value[3]);
    const auto open = I8(greater(player, banker)) < tables::kNaturalFrom;
    const auto player_drew = open & (I8(player) < tables::kPlayerStandsFrom);
    const U8 stands_from = lookup(banker_stands_from, player_drew ? value[4] : U8{} + kPlayerStood);
    const auto banker_drew = open & (I8(banker) < I8(stands_from));
    player = add_values(player, value[4] & U8(player_drew));
    banker = add_values(banker, (player_drew ? value[5] : value[4]) & U8(banker_drew));
    const U8 flags = (U8(player_drew) & 8) | (U8(banker_drew) & 4) | (U8(card[0] == card[kPlayerSecond]) & 2) |
                     (U8(card[kBankerFirst] == card[3]) & 1);

    const auto waiting = wait > 3;
    I8 idle = waiting | spare;
    if (number >= may_end_from) {
      const U8 here = U8{} + u8(number + 1);
      const auto past = ~waiting & ((here > limits.window) | ((here == limits.window) & (U8(wait) > limits.offset)));
      idle |= lags ? ended : ended | past;
      coups_left += U8(~waiting);
      ended |= past | (coups_left == 0);
    }
    const U8 low = in_order(U8(U16(banker) << 4) | flags), high = in_order(greater(player, U8(idle) & kIdleHigh));
    U16* const codes = reinterpret_cast<U16*>(batch.codes) + 2 * number;
    codes[0] = widen_first(low, high);
    codes[1] = widen_second(low, high);
    reinterpret_cast<I8*>(batch.offsets)[number] = wait;
    wait -= waiting ? I8{} + 4 : I8(player_drew + banker_drew);
  }
}
