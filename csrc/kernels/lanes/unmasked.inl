// Conditional arithmetic for instruction sets without mask registers, where true is -1.

template <class V>
PB_INLINE void decrement_both_if_above(V& total, V pick, V& count) {
  const V above = total > pick;
  total += above;
  count += above;
}

// x - 1 in the lanes where a >= b, and x in the others.
PB_INLINE U16 decrement_unless_below(U16 x, U16 a, U16 b) { return x + U16(lesser(a, b) == b); }

PB_INLINE U32 xor3(U32 a, U32 b, U32 c) { return a ^ b ^ c; }

// Each 32-bit lane's two halves come from the same lane of a, then of b.
PB_INLINE U16 low_halves(U32 a, U32 b) { return alternate(U16(a), U16(b << 16)); }
PB_INLINE U16 high_halves(U32 a, U32 b) { return alternate(U16(a >> 16), U16(b)); }
