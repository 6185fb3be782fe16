# Defines puntobanco::puntobanco (the SIMD engines and threads) and puntobanco::game (headers only).
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/puntobancoTargets.cmake")
