// What a procedure leaks: a tracker bets on each shoe that follows another, and is paid by the cards dealt.
#pragma once

#include <map>
#include <tuple>

#include "kernels/driver.hpp"
#include "kernels/physical.hpp"
#include "tracker.hpp"

namespace puntobanco::analysis {

// A bet that the tracker may make.
struct TrackedBet {
  std::vector<double> mean_payouts;  // by cell of the tally
  double edge;                       // its mean payout off the top of a shoe
  const kernels::PayTable* table;    // null if the cell alone decides what it pays
};

struct TrackingTotals {
  struct Group {
    u64 neighbours = 0;  // the cards that followed the same card as in the shoe before
    u64 cards = 0;
    u64 guessed = 0;  // the cards that the tracker named before they were dealt
    u64 coups = 0;
  };
  std::array<Group, kernels::kGroups> groups;
  std::map<std::tuple<int, int, u32>, u64> bets;  // how many were made, by group, bet, and kind of payout or cell
};

TrackingTotals track(const kernels::PhysicalShoes& shoes, const Links& links, std::span<const TrackedBet> bets,
                     kernels::Team& team);

// Fills a row for each of some shuffles that no seed deals, with the place that each card came from.
void rehearse(const kernels::Procedure& procedure, int cards, int packs, kernels::Team& team, u16* origins);

}  // namespace puntobanco::analysis
