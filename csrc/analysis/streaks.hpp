// Runs of one winner within a shoe. Ties are skipped.
#pragma once

#include <vector>

#include "kernels/driver.hpp"

namespace puntobanco::analysis {

// Three rows of kMaxCoups + 1, by length: the player's runs, the banker's runs, and shoes by their longest run.
std::vector<u64> streaks(const kernels::Shoes& shoes, kernels::Team& team);

}  // namespace puntobanco::analysis
