// The intrinsics that all x86 widths share. PB_X86 names one at the width in hand, and Raw is its type.
// `widen` and `narrow` work within 128-bit blocks, and undo each other.
// Each instruction set's `in_order` arranges bytes so that widening them keeps the order of their lanes.

PB_INLINE U16 multiply_high(U16 a, U16 b) { return U16(PB_X86(mulhi_epu16)(Raw(a), Raw(b))); }
PB_INLINE U64 multiply_even(U32 a, U32 b) { return U64(PB_X86(mul_epu32)(Raw(a), Raw(b))); }
PB_INLINE U8 lookup(U8 table, U8 index) { return U8(PB_X86(shuffle_epi8)(Raw(table), Raw(index))); }
PB_INLINE I8 narrow(I16 a, I16 b) { return I8(PB_X86(packs_epi16)(Raw(a), Raw(b))); }
PB_INLINE U16 widen_first(U8 low, U8 high) { return U16(PB_X86(unpacklo_epi8)(Raw(low), Raw(high))); }
PB_INLINE U16 widen_second(U8 low, U8 high) { return U16(PB_X86(unpackhi_epi8)(Raw(low), Raw(high))); }

PB_INLINE void merge_eight(const u8* upper, const u8* lower, const u8* sources, u8* to) {
  const auto eight = [](const u8* bytes) { return _mm_loadl_epi64(reinterpret_cast<const __m128i*>(bytes)); };
  const __m128i merged = _mm_shuffle_epi8(_mm_unpacklo_epi64(eight(upper), eight(lower)), eight(sources));
  _mm_storel_epi64(reinterpret_cast<__m128i*>(to), merged);
}
