// Runs of one winner within a shoe. Ties are skipped.
#pragma once

#include <array>

#include "batches.hpp"

namespace puntobanco::analysis {

// By length: the player's runs, the banker's runs, and shoes by their longest run.
using Streaks = std::array<std::array<u64, kMaxCoups + 1>, 3>;

Streaks streaks(const Plan& plan, Range shoes, Team& team);

}  // namespace puntobanco::analysis
