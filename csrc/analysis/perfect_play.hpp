// Perfect play: bet whenever the exact expectation on the unseen cards is positive.
#pragma once

#include "expectation.hpp"
#include "slots.hpp"

namespace puntobanco::analysis {

struct PerfectCell {
  u64 coups = 0, bets = 0;
  u64 won = 0;  // expected wins, each rounded to a whole number of parts so that sums do not depend on their order
};

// A cell for each group and slot. One unit of the polynomial is `parts` parts.
std::vector<PerfectCell> perfect_play(const Shoes& shoes, const Polynomial& polynomial, double parts, Team& team);

}  // namespace puntobanco::analysis
