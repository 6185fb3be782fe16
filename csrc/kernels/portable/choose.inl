// Choosing without a branch, for vectors and plain numbers alike. No processor can predict a coup.

template <class T>
PB_INLINE T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
PB_INLINE T greater(T a, T b) {
  return a > b ? a : b;
}

template <class Flag, class T>
PB_INLINE T choose(const Flag& flag, const T& if_set, const T& if_clear) {
  return flag ? if_set : if_clear;
}

template <class Flag>
PB_INLINE i64 choose(const Flag& flag, const i64& if_set, const i64& if_clear) {
  return if_clear ^ ((if_set ^ if_clear) & -i64(flag));
}

// For loops over lanes. Both values are read first, or the compiler would have to keep the branch.
template <class T>
PB_INLINE T blend(bool flag, T if_set, T if_clear) {
  return flag ? if_set : if_clear;
}

// The quotient of two positive whole numbers, rounded up. In doubles it is exact below 2^52.
template <class Real>
PB_INLINE Real quotient_up(const Real& top, const Real& bottom) {
  const Real quotient = top / bottom, nearest = (quotient + 0x1p52) - 0x1p52;
  return choose(nearest < quotient, nearest + 1, nearest);
}

PB_INLINE i64 quotient_up(i64 top, i64 bottom) { return (top + bottom - 1) / bottom; }
