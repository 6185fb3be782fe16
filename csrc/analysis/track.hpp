// What a procedure leaks: a tracker bets on each shoe that follows another, and is paid by the cards dealt.
#pragma once

#include <map>
#include <tuple>

#include "kernels/driver.hpp"
#include "kernels/physical.hpp"
#include "tracker.hpp"

namespace puntobanco::analysis {

// A bet that the tracker may make.
struct Choice {
  std::vector<double> worth;       // its mean payout in each cell
  double edge;                     // and off the top
  const kernels::PayTable* table;  // or null, if the cell decides what it pays
};

struct Tracked {
  struct Group {
    u64 neighbours = 0, cards = 0, guessed = 0, coups = 0;
  };
  std::array<Group, kernels::kGroups> groups;
  std::map<std::tuple<int, int, u32>, u64> bets;  // by group, choice, and kind of payout or cell
};

Tracked track(const kernels::PhysicalShoes& shoes, const Links& links, std::span<const Choice> choices,
              kernels::Team& team);

// Fills a row for each of some shuffles that no seed deals, with the place that each card came from.
void rehearse(const kernels::Procedure& procedure, int cards, int packs, kernels::Team& team, u16* origins);

}  // namespace puntobanco::analysis
