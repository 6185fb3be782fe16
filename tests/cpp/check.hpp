// What the C++ tests share. They run where Python does not: under sanitizers, and on emulated CPUs.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "kernels/dispatch.hpp"

#define CHECK(condition) \
  ((condition) ? void() : (std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), std::exit(1)))

namespace puntobanco::kernels {

extern const Engine kEmulatedAvx512;

inline std::vector<const Engine*> engines_to_test() {
  std::vector<const Engine*> all(engines().begin(), engines().end());
#if defined(PUNTOBANCO_EMULATED_AVX512)
  all.insert(all.begin(), &kEmulatedAvx512);
#endif
  return all;
}

}  // namespace puntobanco::kernels
