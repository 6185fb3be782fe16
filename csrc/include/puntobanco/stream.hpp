// The random stream behind every shoe. It is a stored format: see docs/reproducibility.md.
#pragma once

#include "cards.hpp"

namespace puntobanco {

inline constexpr int kStreamVersion = 1;

// Which shoe of a seed. `turn` counts the shoes within a backtest's trial, and is otherwise 0.
struct ShoeId {
  u64 number = 0;
  u32 turn = 0;
};

namespace detail {

inline constexpr u32 kPhiloxMultiplier0 = 0xD2511F53, kPhiloxMultiplier1 = 0xCD9E8D57;
inline constexpr u32 kPhiloxBump0 = 0x9E3779B9, kPhiloxBump1 = 0xBB67AE85;
inline constexpr int kPhiloxRounds = 10;

// Each use of randomness has a *purpose*, which is the third word of the Philox counter, and so has words of its own.
inline constexpr u32 kForCards = 0, kForCutCard = 1;

// xoshiro128++, by Blackman and Vigna.
struct Generator {
  u32 a, b, c, d;

  constexpr u32 next() {
    const u32 sum = a + d, word = (sum << 7 | sum >> 25) + a, shifted = b << 9;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = d << 11 | d >> 21;
    return word;
  }

  // A word w for which floor(w * range / 2^32) is exactly uniform, by Lemire's rejection.
  constexpr u32 unbiased_word(u32 range) {
    u32 word = next();
    // Keep the two tests apart. If they are one loop condition, CUDA's assembler moves the division above the first.
    if (word * range < range) [[unlikely]] {
      while (word * range < (0 - range) % range) word = next();
    }
    return word;
  }
};

// Philox4x32-10, by Salmon, Moraes, Dror and Shaw. Its four words are a generator's state.
constexpr Generator philox(Generator counter, u64 key) {
  u32 key0 = u32(key), key1 = u32(key >> 32);
  for (int round = 0; round < kPhiloxRounds; ++round, key0 += kPhiloxBump0, key1 += kPhiloxBump1) {
    const u64 p = u64(kPhiloxMultiplier0) * counter.a, q = u64(kPhiloxMultiplier1) * counter.c;
    counter = {u32(q >> 32) ^ counter.b ^ key0, u32(q), u32(p >> 32) ^ counter.d ^ key1, u32(p)};
  }
  return counter;
}

constexpr Generator generator_for(u64 seed, ShoeId shoe, u32 purpose) {
  return philox({u32(shoe.number), u32(shoe.number >> 32), purpose, shoe.turn}, seed);
}

// Which of the cards still in the sorted pack comes out next. One word gives two picks.
class Picks {
 public:
  constexpr Picks(u64 seed, ShoeId shoe, int cards)
      : generator_(generator_for(seed, shoe, kForCards)), left_(u32(cards)) {}

  // A word is read as a fraction, word / 2^32. Multiplying it by the cards left gives a pick as the whole part, and the
  // fraction that remains gives the next pick in the same way. A shoe has an even number of cards, so a new word is
  // needed whenever the number left is even.
  constexpr int next() {
    if (left_ % 2 == 0) fraction_ = generator_.unbiased_word(left_ * (left_ - 1));
    const u64 scaled = u64(fraction_) * left_--;
    fraction_ = u32(scaled);
    return int(scaled >> 32);
  }

  constexpr int left() const { return int(left_); }

 private:
  Generator generator_;
  u32 left_;
  u32 fraction_ = 0;
};

}  // namespace detail
}  // namespace puntobanco
