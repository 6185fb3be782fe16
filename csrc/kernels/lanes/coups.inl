// Phase 3: from ranks to coups.
//
// Every window resolves one coup in every lane, without a branch, and marks the lanes where none started.

constexpr u8 kIdleHigh = kIdle >> 8;

// (a + b) mod 10. If the sum is below 10, taking 10 from it wraps round to a large byte, and so the sum is the lesser.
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

    // The cut card is random, so each lane draws its own, as `cards_behind` does.
    Generators generators[4];
    Counters(batch).seed(plan.seed, detail::kForCutCard, generators);
    U32 limits[4];
    for (int q = 0; q < 4; ++q) {
      const U32 word = generators[q].unbiased_word(places);
      limits[q] = deepest - multiply(word, places).high;
    }
    const I16 first = I16(low_halves(limits[0], limits[1])), second = I16(low_halves(limits[2], limits[3]));
    // `narrow` saturates at 127, so a window is brought into a signed byte's range and then back again.
    window = U8(narrow((first >> 2) - 128, (second >> 2) - 128)) + 128;
    offset = U8(narrow(first & 3, second & 3));
  }
};

// Plays every lane's shoe, a window at a time, and fills the batch's codes and offsets. A comparison of vectors gives a
// mask, whose lanes are -1 where it is true and 0 elsewhere.
template <Deal kDeal>
void play_windows(const Plan& plan, Batch& batch) {
  const U8* const ranks = reinterpret_cast<const U8*>(batch.ranks);
  const Rules& rules = plan.rules;
  const U8 values = repeated(tables::kValues.of), banker_stands_from = repeated(tables::kBankerStandsFrom.of);
  constexpr int kPlayerSecond = kDeal == Deal::pairs ? 1 : 2, kBankerFirst = 3 - kPlayerSecond;

  const Limits limits(plan, batch);
  const bool burn_turns_a_card = rules.burn == kBurnByFirstCard;
  const bool lags = rules.last_coup == LastCoup::one_more || rules.last_coup == LastCoup::always_one_more;
  const int first = burn_turns_a_card ? 0 : rules.burn / 4, last = (plan.depth - 6) / 4;
  const bool may_reach_max_coups = first + rules.max_coups <= last;
  // No shoe can end before this window, so until then the tests for the end are skipped.
  const int may_end_from = may_reach_max_coups ? 0 : plan.shallowest_limit / 4;

  // How far ahead of the window each lane's next coup starts.
  I8 wait = I8(burn_turns_a_card ? lookup(repeated(tables::kBurnt.of), ranks[0]) : U8{} + u8(rules.burn % 4));
  U8 coups_left = U8{} + u8(rules.max_coups);
  I8 ended = {};
  U8 lane;
  for (int i = 0; i < kLanes; ++i) lane[i] = u8(i);
  const I8 has_no_shoe = lane >= u8(batch.shoes);
  batch.windows = last + 1;

  for (int number = first; number <= last; ++number) {
    const U8* rank = ranks + 4 * number;
    // Each lane's six cards start `wait` positions into the window. They are shifted into place by 2, then by 1.
    const auto shifts_by_two = wait > 1, shifts_by_one = (wait & 1) != 0;
    U8 card[7], value[6];
#pragma GCC unroll 7
    for (int i = 0; i < 7; ++i) card[i] = shifts_by_two ? rank[i + 2] : rank[i];
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) {
      card[i] = shifts_by_one ? card[i + 1] : card[i];
      value[i] = lookup(values, card[i]);
    }

    // The tableau is played in every lane, even in one that turns out to be idle.
    U8 player = add_values(value[0], value[kPlayerSecond]), banker = add_values(value[kBankerFirst], value[3]);
    const auto no_natural = I8(greater(player, banker)) < tables::kNaturalFrom;
    const auto player_drew = no_natural & (I8(player) < tables::kPlayerStandsFrom);
    const U8 stands_from = lookup(banker_stands_from, player_drew ? value[4] : U8{} + kPlayerStood);
    const auto banker_drew = no_natural & (I8(banker) < I8(stands_from));
    player = add_values(player, value[4] & U8(player_drew));
    banker = add_values(banker, (player_drew ? value[5] : value[4]) & U8(banker_drew));
    const U8 flags = (U8(player_drew) & 8) | (U8(banker_drew) & 4) | (U8(card[0] == card[kPlayerSecond]) & 2) |
                     (U8(card[kBankerFirst] == card[3]) & 1);

    // A lane is idle if its next coup starts in a later window, if it has no shoe, or if its shoe is over.
    const auto waiting = wait > 3;
    I8 idle = waiting | has_no_shoe;
    if (number >= may_end_from) {
      const U8 here = U8{} + u8(number + 1);
      const auto is_past_limit =
          ~waiting & ((here > limits.window) | ((here == limits.window) & (U8(wait) > limits.offset)));
      // Under an ending that lags, the first coup past the limit is still dealt.
      idle |= lags ? ended : ended | is_past_limit;
      coups_left += U8(~waiting);
      ended |= is_past_limit | (coups_left == 0);
    }
    // These are the two bytes of each code. An idle lane's 10 is greater than any total.
    const U8 low = in_order(U8(U16(banker) << 4) | flags), high = in_order(greater(player, U8(idle) & kIdleHigh));
    U16* const codes = reinterpret_cast<U16*>(batch.codes) + 2 * number;
    codes[0] = widen_first(low, high);
    codes[1] = widen_second(low, high);
    reinterpret_cast<I8*>(batch.offsets)[number] = wait;
    // The next window is four positions on. After a coup, that leaves only its third cards to wait for: each mask is -1
    // where a hand drew, so taking the masks away adds those cards.
    wait -= waiting ? I8{} + 4 : I8(player_drew + banker_drew);
  }
}
