// Vector types of kBytes, and the operations that need no intrinsics.

using U8 = u8 __attribute__((vector_size(kBytes), may_alias));
using I8 = signed char __attribute__((vector_size(kBytes), may_alias));
using U16 = u16 __attribute__((vector_size(kBytes), may_alias));
using I16 = short __attribute__((vector_size(kBytes), may_alias));
using U32 = u32 __attribute__((vector_size(kBytes), may_alias));
using I32 = int __attribute__((vector_size(kBytes), may_alias));
using U64 = u64 __attribute__((vector_size(kBytes), may_alias));
using F32 = float __attribute__((vector_size(kBytes)));
using F64 = double __attribute__((vector_size(kBytes)));

constexpr int kLanes = kBytes;  // a shoe to each byte

#include "kernels/portable/choose.inl"

// A table for `lookup`: the sixteen bytes, in each 128-bit block.
PB_INLINE U8 repeated(const u8 (&bytes)[16]) {
  u8 blocks[kBytes];
  for (int i = 0; i < kBytes; i += 16) std::memcpy(blocks + i, bytes, 16);
  U8 table;
  std::memcpy(&table, blocks, kBytes);
  return table;
}
