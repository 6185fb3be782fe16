// The main job: the tally of a range of shoes.
#pragma once

#include "puntobanco/simulate.hpp"
#include "team.hpp"

namespace puntobanco::kernels {

Tally tally(const Plan& plan, Range shoes, Team& team);

}  // namespace puntobanco::kernels
