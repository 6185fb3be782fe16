// Phase 2: from picks to ranks or cards. No card is ever moved.
//
// A sorted pack is described by the boundaries between its kinds (13 ranks, or 52 cards). The kind picked is
// the number of boundaries at or below the pick, and the boundaries above it move down by one.
// Low boundaries are counted from the bottom of the pack and high ones from the top, so that both fit a byte.
// Only those left in the middle of a large pack need 16 bits.
//
// For example, with two cards each of three kinds the boundaries are 2 and 4. The pick 3 has one boundary at or below
// it, so it is of kind 1, and the boundaries become 2 and 3.

constexpr int kChunk = 32;  // positions at a time, so that the picks stay in the first cache

// Moves down the boundaries above the pick, and returns `count` less their number.
template <class V, int kCount>
PB_INLINE V take(V (&boundaries)[kCount], V pick, V count = V{}) {
#pragma GCC unroll 32
  for (V& boundary : boundaries) decrement_both_if_above(boundary, pick, count);
  return count;
}

// Copies an array of vectors. It does so one by one, or GCC would not keep the copy in registers.
template <class V, int kCount>
PB_INLINE void assign(V (&to)[kCount], const V (&from)[kCount]) {
#pragma GCC unroll 32
  for (int k = 0; k < kCount; ++k) to[k] = from[k];
}

// Calls `step(position, boundaries)` for each position, with the boundaries in registers as far as they go.
template <class V, int kCount, class Step>
PB_INLINE void sweep(V (&boundaries)[kCount], int positions, Step&& step) {
  V held[kCount];
  assign(held, boundaries);
#pragma GCC unroll 2
  for (int p = 0; p < positions; ++p) step(p, held);
  assign(boundaries, held);
}

// A sorted pack in every lane.
template <int kKinds, int kMostDecks>
class Pack {
  // kFit boundaries from an end are sure to fit a byte. kEnd are kept at each end, and kMiddle between the ends.
  static constexpr int kFit = 255 / (kDeck / kKinds * kMostDecks);
  static constexpr int kEnd = kFit < (kKinds - 1) / 2 ? kFit : (kKinds - 1) / 2;
  static constexpr int kMiddle = kKinds - 1 - 2 * kEnd;

 public:
  explicit Pack(int decks) {
    const int copies = kDeck / kKinds * decks;
    for (int k = 0; k < kEnd; ++k) bottom_[k] = top_[k] = I8{} + static_cast<signed char>((k + 1) * copies - 128);
    for (int k = 0; k < kMiddle; ++k) middle_[0][k] = middle_[1][k] = I16{} + short((kEnd + k + 1) * copies - 1);
  }

  // Writes the kinds of the next `count` cards, when `left` cards remain. `picks` has the two halves of the lanes, in
  // 16 bits, and each pick is stored less one, as picks.inl makes it.
  template <class Chore>
  PB_INLINE void draw(const I16 (&picks)[2][kChunk], int left, int count, U8* kinds, Chore& chore) {
    // Bytes are stored less 128, for signed compares. A pick too far from an end saturates, and passes them all.
    I16 last = I16{} + short(left - 1 - 128);
    // A card's kind is from_bottom - from_top + the middle's part. The first counts the low and middle boundaries, less
    // the low ones above the pick. The second is minus the number of high boundaries that the pick has passed. The
    // middle's part is minus the number of its boundaries above the pick.
    const auto from_bottom = [&](int p, auto& bottom) {
      return U8(take(bottom, narrow(picks[0][p] - 127, picks[1][p] - 127), I8(U8{} + u8(kEnd + kMiddle))));
    };
    const auto from_top = [&](int p, auto& top) {
      last -= 1;
      return U8(take(top, narrow(last - picks[0][p], last - picks[1][p])));
    };
    // Each boundary waits on its own last move, so the more of them in a loop the better, until they spill.
    if constexpr (2 * kEnd <= kRegisters - 8) {
      I8 top[kEnd];
      assign(top, top_);
      sweep(bottom_, count, [&](int p, auto& bottom) {
        kinds[p] = from_bottom(p, bottom) - from_top(p, top);
        chore.template advance<kLanes / 8>();
      });
      assign(top_, top);
    } else {
      sweep(bottom_, count, [&](int p, auto& bottom) {
        kinds[p] = from_bottom(p, bottom);
        chore.template advance<kLanes / 16>();
      });
      sweep(top_, count, [&](int p, auto& top) {
        kinds[p] -= from_top(p, top);
        chore.template advance<kLanes / 16>();
      });
    }
    if constexpr (kMiddle > 0) {
      I16 first[kChunk];
      sweep(middle_[0], count, [&](int p, auto& middle) { first[p] = take(middle, picks[0][p]); });
      sweep(middle_[1], count,
            [&](int p, auto& middle) { kinds[p] += U8(narrow(first[p], take(middle, picks[1][p]))); });
    }
  }

 private:
  I8 bottom_[kEnd], top_[kEnd];
  I16 middle_[2][kMiddle > 0 ? kMiddle : 1] = {};
};

// The shuffle keeps the vector units full and leaves the scalar ones idle, so a caller can hand it a scalar
// chore to do on the side. It advances the chore by kLanes steps for every four positions.
struct NoChore {
  template <int kSteps>
  PB_INLINE void advance() {}
};

template <int kKinds, int kMostDecks, class Chore>
[[gnu::noinline]] void shuffle_pack(const Plan& plan, const Counters& counters, U8* kinds, Chore chore) {
  const int depth = plan.depth;
  Generators generators[4];
  counters.seed(plan.seed, detail::kForCards, generators);
  Pack<kKinds, kMostDecks> pack(plan.rules.decks);
  for (int position = 0; position < depth; position += kChunk) {
    const int left = plan.rules.decks * kDeck - position, count = lesser(kChunk, (depth - position + 1) & ~1);
    I16 picks[2][kChunk];
    for (int half = 0; half < 2; ++half) pick(generators + 2 * half, left, count, picks[half], chore);
    pack.draw(picks, left, count, kinds + position, chore);
  }
}

// Writes every lane's kind at each position, down to the plan's depth rounded up to an even number.
// With up to ten decks all the boundaries between ranks fit bytes, so that case has a quicker pack of its own.
template <int kKinds, class Chore>
void shuffle_lanes(const Plan& plan, const Counters& counters, U8* kinds, Chore chore) {
  if (plan.rules.decks <= 10) return shuffle_pack<kKinds, 10>(plan, counters, kinds, chore);
  shuffle_pack<kKinds, kMaxDecks>(plan, counters, kinds, chore);
}
