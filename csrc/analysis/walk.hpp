// A random walk on the places 0 to n - 1, which ends when it steps off either end.
#pragma once

#include <array>
#include <span>

namespace puntobanco::analysis {

// `chances[below + k]` is the chance of a step of k places. They may add up to less than 1: the rest ends the walk.
// `earned` has two amounts for each place, earned at every visit. Each becomes its expected total from that place on.
void total_until_exit(std::span<const double> chances, std::size_t below, std::span<std::array<double, 2>> earned);

}  // namespace puntobanco::analysis
