#include "dispatch.hpp"

#include <stdexcept>
#include <string>

#include "kernels/lanes/prelude.hpp"

#if defined(PUNTOBANCO_SSE4)
#include "x86_features.hpp"
#endif

namespace puntobanco::kernels {

std::span<const Engine* const> engines() {
  static const Engine* found[4];
  static const std::size_t count = [] {
    std::size_t n = 0;
#if defined(PUNTOBANCO_AVX512)
    if (x86_features().avx512) found[n++] = &kAvx512;
#endif
#if defined(PUNTOBANCO_AVX2)
    if (x86_features().avx2) found[n++] = &kAvx2;
#endif
#if defined(PUNTOBANCO_SSE4)
    if (x86_features().sse4) found[n++] = &kSse4;
#endif
#if defined(PUNTOBANCO_NEON)
    found[n++] = &kNeon;
#endif
    found[n++] = &kScalar;
    return n;
  }();
  return {found, count};
}

const Engine& find_engine(std::string_view name) {
  for (const Engine* engine : engines())
    if (engine->name == name) return *engine;
  throw std::invalid_argument("no engine of that name runs here");
}

Plan make_plan(const Rules& rules, u64 seed) {
  if (const char* fault = fault_in(rules)) throw std::invalid_argument(fault);
  return {rules, seed};
}

Range::Range(u64 first, u64 count) : first(first), count(count) {
  // ~first is how many 64-bit numbers there are above `first`.
  if (count > 0 && count - 1 > ~first) throw std::invalid_argument("shoe numbers must be below 2**64");
}

}  // namespace puntobanco::kernels
