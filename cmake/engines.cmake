# Chooses the instruction sets that get an engine, as `simd_engines`, best first.
# If another compiler would give more, `build_advice` says so. The module repeats it, since pip hides a build's output.

# Ask the compiler what it builds for: CMAKE_SYSTEM_PROCESSOR can name the host instead.
include(CheckCXXSourceCompiles)
function(compiler_says name condition)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_cxx_source_compiles("#if !(${condition})\n#error\n#endif\nint holds();" ${name})
endfunction()
compiler_says(PUNTOBANCO_HAS_VECTORS "defined(__GNUC__) || defined(__clang__)") # the kernel is in their vector types
compiler_says(PUNTOBANCO_X86 "defined(__x86_64__) || defined(_M_X64)")
compiler_says(PUNTOBANCO_NEON "defined(__AARCH64EL__) || defined(_M_ARM64)")

set(simd_engines "")
set(build_advice "")
set(scalar_only "puntobanco is built with only its scalar engine, which is up to thirty times slower than the others")
set(use_clang_cl "Add 'C++ Clang tools for Windows' in the Visual Studio Installer, and run \
`pip install . --config-settings=cmake.args=-TClangCL`.")

if(NOT PUNTOBANCO_X86 AND NOT PUNTOBANCO_NEON)
  set(build_advice "${scalar_only}. They need a build for one architecture, x86-64 or Arm64, and a 64-bit Python.")
elseif(NOT PUNTOBANCO_HAS_VECTORS)
  set(build_advice "${scalar_only}, since ${CMAKE_CXX_COMPILER_ID} cannot compile them. ${use_clang_cl}")
elseif(PUNTOBANCO_NEON)
  set(simd_engines neon)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND (WIN32 OR CYGWIN OR MSYS))
  set(simd_engines sse4) # whose 16 bytes are as much alignment as Windows gives the stack
  set(build_advice "puntobanco is built without its fastest engines, AVX2 and AVX-512, since GCC for Windows \
misaligns their values on the stack (GCC bug 54412). Install again with Clang, by setting CXX=clang++.")
else()
  set(simd_engines avx512 avx2 sse4)
endif()

if(build_advice)
  message(WARNING "${build_advice}")
endif()
