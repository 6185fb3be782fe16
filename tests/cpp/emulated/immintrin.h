// Takes the place of the compiler's header, so that AVX-512 code runs on any CPU.
#pragma once

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

// Two that older releases of SIMDe lack.
#ifndef _mm512_cmpgt_epi16_mask
#define _mm512_cmpgt_epi16_mask(a, b) (~_mm512_cmple_epi16_mask(a, b))
#endif

#ifndef _mm512_mulhi_epu16
inline __m512i _mm512_mulhi_epu16(__m512i a, __m512i b) {
  using Words = unsigned short __attribute__((vector_size(64)));
  Words x = Words(a), y = Words(b);
  for (int i = 0; i < 32; ++i) x[i] = static_cast<unsigned short>(unsigned(x[i]) * y[i] >> 16);
  return __m512i(x);
}
#endif
