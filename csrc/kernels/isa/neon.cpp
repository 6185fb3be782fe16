// The lane kernel for 64-bit Arm, which always has NEON.
#include <arm_neon.h>

#include "kernels/lanes/prelude.hpp"

namespace puntobanco::kernels {
namespace {

constexpr int kBytes = 16, kRegisters = 32;
#include "kernels/lanes/vectors.inl"

PB_INLINE U16 multiply_high(U16 a, U16 b) {
  const uint16x8_t x = uint16x8_t(a), y = uint16x8_t(b);
  return U16(vuzp2q_u16(uint16x8_t(vmull_u16(vget_low_u16(x), vget_low_u16(y))), uint16x8_t(vmull_high_u16(x, y))));
}
PB_INLINE U64 multiply_even(U32 a, U32 b) { return U64(vmull_u32(vmovn_u64(uint64x2_t(a)), vmovn_u64(uint64x2_t(b)))); }
PB_INLINE U8 lookup(U8 table, U8 index) { return U8(vqtbl1q_u8(uint8x16_t(table), uint8x16_t(index))); }
PB_INLINE I8 narrow(I16 a, I16 b) { return I8(vqmovn_high_s16(vqmovn_s16(int16x8_t(a)), int16x8_t(b))); }
PB_INLINE U16 widen_first(U8 low, U8 high) { return U16(vzip1q_u8(uint8x16_t(low), uint8x16_t(high))); }
PB_INLINE U16 widen_second(U8 low, U8 high) { return U16(vzip2q_u8(uint8x16_t(low), uint8x16_t(high))); }
PB_INLINE bool any_at_most(U16 a, U16 b) { return vmaxvq_u16(uint16x8_t(a <= b)) != 0; }
PB_INLINE U16 alternate(U16 even, U16 odd) { return U16((U32(even) & 0xFFFF) | (U32(odd) & 0xFFFF0000)); }
PB_INLINE U8 in_order(U8 bytes) { return bytes; }
PB_INLINE F64 round_down(F64 numbers) { return F64(vrndmq_f64(float64x2_t(numbers))); }
PB_INLINE int nonzero_bits(F64 numbers) { return int(numbers[0] != 0) | int(numbers[1] != 0) << 1; }
PB_INLINE void merge_eight(const u8* upper, const u8* lower, const u8* sources, u8* to) {
  vst1_u8(to, vqtbl1_u8(vcombine_u8(vld1_u8(upper), vld1_u8(lower)), vld1_u8(sources)));
}

#include "kernels/lanes/unmasked.inl"
#include "kernels/lanes/kernel.inl"

}  // namespace

constinit const Engine kNeon = engine_named("neon");

}  // namespace puntobanco::kernels
