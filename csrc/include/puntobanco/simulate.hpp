// Simulation on the SIMD engines and on threads. Unlike the other headers this one needs the compiled
// library: link with the CMake target puntobanco::puntobanco.
#pragma once

#include <array>

#include "shoe.hpp"

namespace puntobanco {

// Coups by `Outcome::cell()`: the same numbers, in the same order, as Python's `Result.tally`.
using Tally = std::array<u64, kCells>;

// Plays shoes first_shoe ... first_shoe + shoes - 1 of a seed on the best engine that runs here.
// Throws std::invalid_argument for rules that cannot be dealt, shoes past 2^64, or threads outside 1-1024.
Tally simulate(const Rules& rules, u64 seed, u64 shoes, u64 first_shoe = 0, int threads = 1);

}  // namespace puntobanco
