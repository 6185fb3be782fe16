// Takes the place of the compiler's header, so that AVX-512 code runs on any CPU.
#pragma once

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
