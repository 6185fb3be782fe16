// What a file under isa/ includes before it opens its own unnamed namespace.
//
// Such a file must call no inline function from outside that namespace, not even std::min. The linker
// keeps one copy of each, and the copy with wide instructions could be the one that every engine runs.
#pragma once

#include <cstring>

#include "kernels/engine.hpp"
#include "tables.hpp"

#define PB_INLINE [[gnu::always_inline]] inline

namespace puntobanco::kernels {

extern const Engine kAvx512, kAvx2, kSse4, kNeon, kScalar;

}  // namespace puntobanco::kernels
