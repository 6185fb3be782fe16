// The lane kernel at 256 bits. Compiled with -mavx2 -mfma.
#include <immintrin.h>

#include "kernels/lanes/prelude.hpp"

namespace puntobanco::kernels {
namespace {

constexpr int kBytes = 32, kRegisters = 16;
using Raw = __m256i;
#define PB_X86(name) _mm256_##name
#include "kernels/lanes/vectors.inl"
#include "x86.inl"

PB_INLINE bool any_at_most(U16 a, U16 b) { return _mm256_movemask_epi8(Raw(lesser(a, b) == a)) != 0; }
PB_INLINE U16 alternate(U16 even, U16 odd) { return U16(_mm256_blend_epi16(Raw(even), Raw(odd), 0xAA)); }
PB_INLINE U8 in_order(U8 bytes) { return U8(_mm256_permute4x64_epi64(Raw(bytes), 0xD8)); }
PB_INLINE F64 round_down(F64 numbers) { return F64(_mm256_floor_pd(__m256d(numbers))); }
PB_INLINE int nonzero_bits(F64 numbers) { return _mm256_movemask_pd(__m256d(numbers != 0)); }

PB_INLINE void add_product(F32& sum, float coefficient, F32 value) {
  sum = F32(_mm256_fmadd_ps(_mm256_set1_ps(coefficient), __m256(value), __m256(sum)));
}

#include "kernels/lanes/unmasked.inl"
#include "kernels/lanes/kernel.inl"

}  // namespace

constinit const Engine kAvx2 = engine_named("avx2");

}  // namespace puntobanco::kernels
