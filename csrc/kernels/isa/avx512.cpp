// The lane kernel at 512 bits. Compiled with -mavx512f -mavx512bw.
#pragma GCC diagnostic push
#if !defined(__clang__)  // GCC 12 warns about its own _mm512_undefined_epi32
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

#include "kernels/lanes/prelude.hpp"

namespace puntobanco::kernels {
namespace {

constexpr int kBytes = 64, kRegisters = 32;
using Raw = __m512i;
#define PB_X86(name) _mm512_##name
#include "kernels/lanes/vectors.inl"
#include "x86.inl"

PB_INLINE bool any_at_most(U16 a, U16 b) { return _mm512_cmple_epu16_mask(Raw(a), Raw(b)) != 0; }

PB_INLINE void decrement_both_if_above(I8& total, I8 pick, I8& count) {
  const auto above = _mm512_cmpgt_epi8_mask(Raw(total), Raw(pick));
  total = I8(_mm512_mask_add_epi8(Raw(total), above, Raw(total), Raw(I8{} - 1)));
  count = I8(_mm512_mask_add_epi8(Raw(count), above, Raw(count), Raw(I8{} - 1)));
}

PB_INLINE void decrement_both_if_above(I16& total, I16 pick, I16& count) {
  const auto above = _mm512_cmpgt_epi16_mask(Raw(total), Raw(pick));
  total = I16(_mm512_mask_add_epi16(Raw(total), above, Raw(total), Raw(I16{} - 1)));
  count = I16(_mm512_mask_add_epi16(Raw(count), above, Raw(count), Raw(I16{} - 1)));
}

PB_INLINE U16 decrement_unless_below(U16 x, U16 a, U16 b) {
  return U16(_mm512_mask_add_epi16(Raw(x), _mm512_cmpge_epu16_mask(Raw(a), Raw(b)), Raw(x), Raw(I16{} - 1)));
}

// `kept`, with the bytes in `mask` taken from the other half of the same 32-bit lane of `from`.
PB_INLINE U16 with_swapped_halves(U32 kept, u64 mask, U32 from) {
  const Raw swap = _mm512_set4_epi32(0x0D0C0F0E, 0x09080B0A, 0x05040706, 0x01000302);
  return U16(_mm512_mask_shuffle_epi8(Raw(kept), mask, Raw(from), swap));
}

PB_INLINE U16 low_halves(U32 a, U32 b) { return with_swapped_halves(a, 0xCCCCCCCCCCCCCCCC, b); }
PB_INLINE U16 high_halves(U32 a, U32 b) { return with_swapped_halves(b, 0x3333333333333333, a); }

PB_INLINE U8 in_order(U8 bytes) { return U8(_mm512_permutexvar_epi64(Raw(U64{0, 4, 1, 5, 2, 6, 3, 7}), Raw(bytes))); }

PB_INLINE F64 round_down(F64 numbers) { return F64(_mm512_roundscale_pd(__m512d(numbers), _MM_FROUND_TO_NEG_INF)); }
PB_INLINE int nonzero_bits(F64 numbers) { return _mm512_cmp_pd_mask(__m512d(numbers), __m512d{}, _CMP_NEQ_UQ); }

PB_INLINE void add_product(F32& sum, float coefficient, F32 value) {
  sum = F32(_mm512_fmadd_ps(_mm512_set1_ps(coefficient), __m512(value), __m512(sum)));
}

PB_INLINE U32 xor3(U32 a, U32 b, U32 c) { return U32(_mm512_ternarylogic_epi32(Raw(a), Raw(b), Raw(c), 0x96)); }

#include "kernels/lanes/kernel.inl"

}  // namespace

constinit const Engine kAvx512 = engine_named("avx512");

}  // namespace puntobanco::kernels
