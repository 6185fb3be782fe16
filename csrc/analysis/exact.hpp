// Exact odds, as counts of ordered six-card draws. Twelve decks have fewer than 2^56 of them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "puntobanco/coup.hpp"

namespace puntobanco::analysis {

using RankCounts = std::array<int, kRanks>;

// The draws that give each cell of a tally.
std::vector<u64> exact_ways(const RankCounts& counts);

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

}  // namespace puntobanco::analysis
