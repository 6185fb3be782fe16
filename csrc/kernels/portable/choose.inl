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

// For loops over lanes. Both values are read first, or the compiler would have to keep the branch.
template <class T>
PB_INLINE T blend(bool flag, T if_set, T if_clear) {
  return flag ? if_set : if_clear;
}
