// The lane kernel at 128 bits. Compiled with -msse4.1.
#include <immintrin.h>

#include "kernels/lanes/prelude.hpp"

namespace puntobanco::kernels {
namespace {

constexpr int kBytes = 16, kRegisters = 16;
using Raw = __m128i;
#define PB_X86(name) _mm_##name
#include "kernels/lanes/vectors.inl"
#include "x86.inl"

PB_INLINE bool any_at_most(U16 a, U16 b) { return _mm_movemask_epi8(Raw(lesser(a, b) == a)) != 0; }
PB_INLINE U16 alternate(U16 even, U16 odd) { return U16(_mm_blend_epi16(Raw(even), Raw(odd), 0xAA)); }
PB_INLINE U8 in_order(U8 bytes) { return bytes; }
PB_INLINE F64 round_down(F64 numbers) { return F64(_mm_floor_pd(__m128d(numbers))); }
PB_INLINE int nonzero_bits(F64 numbers) { return _mm_movemask_pd(__m128d(numbers != 0)); }

#include "kernels/lanes/unmasked.inl"
#include "kernels/lanes/kernel.inl"

}  // namespace

constinit const Engine kSse4 = engine_named("sse4");

}  // namespace puntobanco::kernels
