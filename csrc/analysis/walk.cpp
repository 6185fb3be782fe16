#include "walk.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace puntobanco::analysis {

// This is Gaussian elimination on a banded matrix, and then back substitution.
// Places are taken out from the lowest up: a step to one becomes the steps by which the walk would leave it upwards.
// Chances are only ever added, so nothing needs pivoting. LAPACK's banded solver gives the same, but its threads make
// it thirty times slower on a busy machine, and importing SciPy takes longer than a whole rebate.
void total_until_exit(std::span<const double> chances, std::size_t below, std::span<std::array<double, 2>> earned) {
  if (below >= chances.size()) throw std::invalid_argument("chances must include the step of 0");
  const std::size_t places = earned.size(), above = chances.size() - below - 1;
  std::vector<double> steps;
  steps.reserve(places * chances.size());
  for (std::size_t place = 0; place < places; ++place) steps.insert(steps.end(), chances.begin(), chances.end());
  const auto from = [&](std::size_t place) { return steps.data() + place * chances.size() + below; };

  for (std::size_t place = 0; place < places; ++place) {
    double* leaving = from(place);
    const double visits = 1 / (1 - leaving[0]);
    for (std::size_t up = 1; up <= above; ++up) leaving[up] *= visits;
    for (double& amount : earned[place]) amount *= visits;
    for (std::size_t down = 1; down <= std::min(below, places - 1 - place); ++down) {
      double* arriving = from(place + down) - down;
      const double chance = arriving[0];
      if (chance == 0) continue;
      for (std::size_t up = 1; up <= above; ++up) arriving[up] += chance * leaving[up];
      for (const int i : {0, 1}) earned[place + down][i] += chance * earned[place][i];
    }
  }
  for (std::size_t place = places; place-- > 0;)
    for (std::size_t up = 1; up <= std::min(above, places - 1 - place); ++up)
      for (const int i : {0, 1}) earned[place][i] += from(place)[up] * earned[place + up][i];
}

}  // namespace puntobanco::analysis
