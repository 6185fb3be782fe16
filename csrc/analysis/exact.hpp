// Exact odds, as counts of ordered six-card draws. Twelve decks have fewer than 2^56 of them.
#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "puntobanco/coup.hpp"

namespace puntobanco::analysis {

using RankCounts = std::array<int, kRanks>;

// What may lie in each of six places, a bit for each rank or card. The places are the player's first two cards, the
// banker's first two, and then the fifth and sixth cards of the shoe, whoever gets them and even if nobody does.
using Allowed = std::array<u64, 6>;
inline constexpr u64 kAnyRank = (u64(1) << kRanks) - 1, kAnyCard = (u64(1) << kDeck) - 1;
inline constexpr Allowed kAnyRanks = {kAnyRank, kAnyRank, kAnyRank, kAnyRank, kAnyRank, kAnyRank};

// The draws of allowed ranks that give each cell of a tally.
std::vector<u64> exact_ways(const RankCounts& counts, const Allowed& ranks = kAnyRanks);

// The cards of one coup, as small numbers that stand for ranks, values or cards; kNoCard where there is none.
using Hands = std::array<u8, 6>;

// Every coup that the first `ranks` ranks can make: the player's three ranks and the banker's, and its cell.
struct RankCoups {
  std::vector<Hands> hands;
  std::vector<u16> cells;
};
RankCoups every_coup(int ranks);

// Adds to ways[classes[i]] the draws that begin with hands[i], from a shoe with counts[k] cards of kind k.
void add_ways(std::span<const Hands> hands, const u32* classes, std::span<const int> counts, std::span<u64> ways);

// The draws of allowed cards from a shoe that is known by card, counted for coups that are listed by rank.
class Draws {
 public:
  using CardCounts = std::array<int, kDeck>;
  static constexpr int kSuitings = 4096;  // the suits of a row of Hands, as six digits in base 4, the first highest

  Draws(const CardCounts& counts, const Allowed& cards);

  // The number of draws that give this coup, in any suits.
  u64 ways(const Hands& hands) const;

  // Adds each coup's draws to ways[payout]. `payouts` has a row of `columns` for each coup, and `column_of` says which
  // column pays each suiting.
  void add_by_payout(std::span<const Hands> hands, const double* payouts, std::size_t columns,
                     std::span<const u16> column_of, std::unordered_map<double, u64>& ways) const;

 private:
  struct Dealt;
  struct Suiting;
  u64 completions(Dealt& dealt, int place) const;

  CardCounts counts_;
  Allowed allowed_;
  int cards_;
  std::vector<std::array<u64, 64>> of_rank_;  // the ways to fill a set of places with cards of one rank
};

}  // namespace puntobanco::analysis
