// The shuffle. Each card dealt is picked from a sorted pack, which therefore needs only counts.
#pragma once

#include "stream.hpp"

namespace puntobanco {
namespace detail {

// The six ranks at one end of a sorted pack, as running totals: the cards of the nearest rank, of the nearest two, and
// so on. Each total is a field of ten bits, three to a 32-bit word, so that one addition compares three of them.
class PackEnd {
 public:
  constexpr explicit PackEnd(u32 per_rank) : near_(per_rank * fields(1, 2, 3)), far_(per_rank * fields(4, 5, 6)) {}

  // Takes out the card that has `depth` cards between it and this end. Each total that held it goes down by one. The
  // fields of the word that is returned add up to the number of those totals, from 0 to 6.
  constexpr u32 take(int depth) {
    // A total is at most 288, so adding this sets bit 9 of its field exactly if it exceeds the depth.
    const u32 to_carry = u32(depth < 511 ? 511 - depth : 0) * fields(1, 1, 1);
    const u32 in_near = (near_ + to_carry) >> 9 & fields(1, 1, 1), in_far = (far_ + to_carry) >> 9 & fields(1, 1, 1);
    near_ -= in_near;
    far_ -= in_far;
    return in_near + in_far;
  }

  // The cards of the `ranks` ranks nearest this end, for 0 to 6 ranks.
  constexpr int total(int ranks) const {
    return ranks ? int((u64(far_) << 30 | near_) >> (10 * ranks - 10) & 1023) : 0;
  }

  static constexpr u32 fields(u32 a, u32 b, u32 c) { return a | b << 10 | c << 20; }
  // The multiplication adds all three fields into the highest.
  static constexpr int sum_of_fields(u32 word) { return int(word * fields(1, 1, 1) >> 20 & 1023); }

 private:
  u32 near_, far_;
};

// A shuffle that ignores suits. Ranks 0 to 5 are counted from the bottom of the pack, and 7 to 12 from the top.
class RankShuffle {
 public:
  struct Drawn {
    int rank;
    int pick;  // the card's place among those that were left in the sorted pack
  };

  constexpr RankShuffle(int decks, u64 seed, ShoeId shoe)
      : picks_(seed, shoe, decks * kDeck), bottom_(u32(kSuits * decks)), top_(u32(kSuits * decks)) {}

  constexpr Drawn next() {
    const int pick = picks_.next();
    const u32 held_below = bottom_.take(pick), held_above = top_.take(picks_.left() - pick);
    // The rank is 6, less the bottom's totals that held the card, plus the top's. The 6 is a 2 in each field, which
    // keeps every field from going below zero.
    return {PackEnd::sum_of_fields(PackEnd::fields(2, 2, 2) - held_below + held_above), pick};
  }

  // The cards left of lower ranks than this.
  constexpr int below(int rank) const {
    return rank <= 6 ? bottom_.total(rank) : picks_.left() - top_.total(kRanks - rank);
  }

 private:
  Picks picks_;
  PackEnd bottom_, top_;
};

}  // namespace detail

// The cards of one shoe of a seed, in dealing order. Call it for each card, 52 * decks times at most.
class Shuffle {
 public:
  constexpr Shuffle(int decks, u64 seed, ShoeId shoe) : ranks_(decks, seed, shoe) {
    for (u8& copies : copies_) copies = u8(decks);
  }

  constexpr Card operator()() {
    const auto [rank, pick] = ranks_.next();
    // The rank's copies lie suit by suit. The card moves on by one for each suit that lies wholly below the pick.
    int card = rank * kSuits, passed = ranks_.below(rank);
    for (int suit = 0; suit < kSuits - 1; ++suit) {
      passed += copies_[rank * kSuits + suit];
      card += passed <= pick;
    }
    --copies_[card];
    return Card(card);
  }

 private:
  detail::RankShuffle ranks_;
  u8 copies_[kDeck] = {};
};

}  // namespace puntobanco
