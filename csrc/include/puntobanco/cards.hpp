// Cards, and the integer types that the game's headers share.
//
// The game's headers use no standard library, so that NVRTC can compile them too.
#pragma once

namespace puntobanco {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;
static_assert(sizeof(u16) == 2 && sizeof(u32) == 4 && sizeof(u64) == 8);

// 4 * rank + suit. Ranks 0-12 are A, 2 ... 10, J, Q, K; suits 0-3 are clubs, diamonds, hearts, spades.
using Card = u8;

inline constexpr Card kNoCard = 255;
inline constexpr int kRanks = 13;
inline constexpr int kSuits = 4;
inline constexpr int kDeck = kRanks * kSuits;
inline constexpr int kMaxDecks = 12;
inline constexpr int kMaxCards = kMaxDecks * kDeck;

constexpr int rank_of(Card card) { return card / kSuits; }
constexpr int suit_of(Card card) { return card % kSuits; }

// Ace to nine count their index; tens and faces count nothing.
constexpr int value_of_rank(int rank) { return rank < 9 ? rank + 1 : 0; }
constexpr int value_of(Card card) { return value_of_rank(rank_of(card)); }

}  // namespace puntobanco
