// The lane kernel: one shoe to each byte of a vector. Each file under isa/ includes it once, in an unnamed
// namespace, after the vector types and that instruction set's few intrinsics.

// clang-format off
#include "picks.inl"
#include "pack.inl"
#include "coups.inl"
#include "kernels/portable/counting.inl"
#include "shoes.inl"
#include "kernels/portable/all.inl"
// clang-format on
