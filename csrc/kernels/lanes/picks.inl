// Phase 1: each shoe's generator, and the picks that it makes. This is `detail::Picks`, in every lane.
//
// A pick is the place of the next card among those left in the sorted pack. A vector has a shoe for each byte, so it
// takes two vectors of 16-bit picks (the *halves*), and four of 32-bit words (the *quarters*), to serve all its shoes.

constexpr int kWords = kBytes / 4;  // 32-bit lanes in a vector

template <int kBits>
PB_INLINE U32 rotate_left(U32 x) {
  return x << kBits | x >> (32 - kBits);
}

// detail::Generator, for a quarter of the lanes.
struct Generators {
  U32 a, b, c, d;

  PB_INLINE U32 next() {
    const U32 word = rotate_left<7>(a + d) + a, shifted = b << 9, mixed = d ^ b;
    b = xor3(c, a, b);
    c = xor3(c, a, shifted);
    a ^= mixed;
    d = rotate_left<11>(mixed);
    return word;
  }

  // Field by field, since GCC copies a whole struct through memory.
  PB_INLINE void assign(const Generators& other) {
    a = other.a;
    b = other.b;
    c = other.c;
    d = other.d;
  }

  // Lanes whose word is rejected step again; the others keep their word and their state.
  U32 unbiased_word(u32 range) {
    const u32 below = (0 - range) % range;
    for (U32 word = next();;) {
      const auto rejected = word * range < below;
      // A rejected lane is 0 in ~rejected, so this returns when no lane is rejected.
      if (!any_at_most(U16(~rejected), U16{})) return word;
      const Generators kept = *this;
      const U32 again = next();
      word = rejected ? again : word;
      a = rejected ? a : kept.a;
      b = rejected ? b : kept.b;
      c = rejected ? c : kept.c;
      d = rejected ? d : kept.d;
    }
  }
};

// Byte lanes are made by narrowing two vectors of 16-bit lanes, and each of those by pairing the halves of
// two vectors of 32-bit lanes. This is the byte lane in which word `i` of quarter `q` ends up.
PB_INLINE int lane_of(int q, int i) { return i / 4 * 16 + q / 2 * 8 + i % 4 * 2 + q % 2; }

struct Products {
  U32 high, low;
};

// Each lane's whole 64-bit product. The instruction multiplies only every other lane, so it is used twice.
PB_INLINE Products multiply(U32 x, u32 by) {
  const U64 even = multiply_even(x, U32{} + by), odd = multiply_even(U32(U64(x) >> 32), U32{} + by);
  return {U32(even >> 32 | (odd & 0xFFFFFFFF00000000)), U32((even & 0xFFFFFFFF) | odd << 32)};
}

// The Philox counters of a vector of shoes, and from them any of their generators.
struct Counters {
  U32 low[4], high[4], turn[4];

  explicit Counters(const Batch& batch) {
    if (batch.stride == 0) {
      for (int q = 0; q < 4; ++q)
        for (int i = 0; i < kWords; ++i) {
          const ShoeId& id = batch.ids[lane_of(q, i)];
          low[q][i] = u32(id.number);
          high[q][i] = u32(id.number >> 32);
          turn[q][i] = id.turn;
        }
      return;
    }
    const u64 first = batch.ids[0].number;
#pragma GCC unroll 4
    for (int q = 0; q < 4; ++q) {
      U32 offset;
#pragma GCC unroll 16
      for (int i = 0; i < kWords; ++i) offset[i] = u32(lane_of(q, i));
      offset *= u32(batch.stride);
      low[q] = offset + u32(first);
      // The comparison is -1 where the low word has overflowed, so taking it away adds the carry.
      high[q] = u32(first >> 32) - U32(low[q] < offset);
      turn[q] = U32{};
    }
  }

  // `detail::generator_for`, in every lane.
  void seed(u64 key, u32 purpose, Generators (&generators)[4]) const {
    for (int q = 0; q < 4; ++q) generators[q] = {low[q], high[q], U32{} + purpose, turn[q]};
    u32 key0 = u32(key), key1 = u32(key >> 32);
    for (int round = 0; round < detail::kPhiloxRounds; ++round) {
#pragma GCC unroll 4
      for (Generators& g : generators) {
        const Products p = multiply(g.a, detail::kPhiloxMultiplier0), q = multiply(g.c, detail::kPhiloxMultiplier1);
        g = {q.high ^ g.b ^ key0, q.low, p.high ^ g.d ^ key1, p.low};
      }
      key0 += detail::kPhiloxBump0;
      key1 += detail::kPhiloxBump1;
    }
  }
};

// A 32-bit fraction in each 16-bit lane, since 16-bit multiplies serve twice the lanes.
struct Fractions {
  U16 high, low;

  // Multiplies by `base`, keeps the new fraction, and returns the whole part less one. Without mask registers, taking 1
  // away where there is no carry is cheaper than adding 1 where there is. That is why every pick is stored less one.
  PB_INLINE I16 next_digit(U16 base) {
    const U16 carried = multiply_high(low, base), whole = multiply_high(high, base);
    low *= base;
    high = high * base + carried;
    return I16(decrement_unless_below(whole, high, carried));
  }
};

// Two positions' picks, each less one, from two quarters' words. Returns the top of the fraction left over.
PB_INLINE U16 to_picks(U32 even, U32 odd, U16 left, I16* picks) {
  Fractions fractions{high_halves(even, odd), low_halves(even, odd)};
  picks[0] = fractions.next_digit(left);
  picks[1] = fractions.next_digit(left - 1);
  return fractions.high;
}

// The same as `pick`, but it tests every word. It is for the rare run of positions in which one may be rejected.
[[gnu::noinline]] void pick_with_care(Generators* pair, int left, int count, I16* picks) {
  for (int p = 0; p < count; p += 2, left -= 2) {
    const u32 range = u32(left * (left - 1));
    const U32 even = pair[0].unbiased_word(range), odd = pair[1].unbiased_word(range);
    to_picks(even, odd, U16{} + u16(left), picks + p);
  }
}

// Writes half the lanes' picks, each less one, for an even `count` of positions, when `left` cards remain.
//
// It first assumes that no word is rejected. One can be only if the 32-bit fraction that it leaves is below
// left * (left - 1), so it is enough to watch the least of the fractions' top halves. If that is ever so small, the
// generators are left where they were, and the positions are done again with care.
template <class Chore>
PB_INLINE void pick(Generators* pair, int left, int count, I16* picks, Chore& chore) {
  Generators even = pair[0], odd = pair[1];
  U16 base = U16{} + u16(left), least = ~U16{};
  for (int p = 0; p < count; p += 2, base -= 2) {
    least = lesser(least, to_picks(even.next(), odd.next(), base, picks + p));
    chore.template advance<kLanes / 8>();
  }
  if (any_at_most(least, U16{} + u16(left * left >> 16))) return pick_with_care(pair, left, count, picks);
  pair[0].assign(even);
  pair[1].assign(odd);
}
