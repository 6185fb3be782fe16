// Which x86 engines can run: the CPU has their instructions, and the operating system saves their registers.
#pragma once

namespace puntobanco::kernels {

struct X86Features {
  bool sse4, avx2, avx512;
};

#if defined(_WIN32)

// __builtin_cpu_supports needs a runtime library that clang-cl does not link, nor would a program built by MSVC.
inline X86Features x86_features() {
  struct Leaf {
    unsigned a, b, c, d;
  };
  const auto cpuid = [](unsigned number) {
    Leaf leaf;
    __asm__ volatile("cpuid" : "=a"(leaf.a), "=b"(leaf.b), "=c"(leaf.c), "=d"(leaf.d) : "a"(number), "c"(0));
    return leaf;
  };
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  constexpr unsigned kFma = 1u << 12, kSse41 = 1u << 19, kOsXsave = 1u << 27, kAvx = 1u << 28;  // of leaf 1
  constexpr unsigned kAvx2Bit = 1u << 5, kAvx512F = 1u << 16, kAvx512Bw = 1u << 30;             // of leaf 7
  constexpr unsigned kYmmState = 0x06, kZmmState = 0xE6;

  const unsigned basic = cpuid(1).c, extended = cpuid(0).a >= 7 ? cpuid(7).b : 0;
  unsigned saved = 0;
  if (has(basic, kOsXsave)) __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  const bool avx2 = has(saved, kYmmState) && has(basic, kAvx | kFma) && has(extended, kAvx2Bit);
  return {has(basic, kSse41), avx2, avx2 && has(saved, kZmmState) && has(extended, kAvx512F | kAvx512Bw)};
}

#else

inline X86Features x86_features() {
  __builtin_cpu_init();
  return {__builtin_cpu_supports("sse4.1") != 0, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"),
          __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw")};
}

#endif

}  // namespace puntobanco::kernels
