cmake_minimum_required(VERSION 3.20)
file(STRINGS python/puntobanco/_version.py version_line REGEX "^__version__")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(puntobanco VERSION ${version} LANGUAGES CXX)

option(PUNTOBANCO_STRICT "Treat warnings as errors" OFF)
option(PUNTOBANCO_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PUNTOBANCO_TESTS "Build the C++ tests" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Link-time optimisation could carry one instruction set's code into another's.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

if(MSVC)
  add_compile_options(/utf-8 /constexpr:steps10000000 /wd4068 /wd5030)
else()
  # Unfused arithmetic gives every engine the same floating-point bits.
  add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${PUNTOBANCO_STRICT}>:-Werror>)
endif()
if(PUNTOBANCO_STRICT AND NOT PUNTOBANCO_SANITIZE AND NOT PUNTOBANCO_TESTS AND NOT MSVC)
  add_compile_options(-Wframe-larger-than=20000) # every function must run in a thread of 64 KiB
endif()
if(PUNTOBANCO_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)

# The game: headers only.
add_library(puntobanco_game INTERFACE)
target_compile_features(puntobanco_game INTERFACE cxx_std_20)
target_include_directories(puntobanco_game INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/csrc/include>
                                                     $<INSTALL_INTERFACE:include>)
set_target_properties(puntobanco_game PROPERTIES EXPORT_NAME game)

# The engines and threads.
add_library(puntobanco STATIC csrc/kernels/dispatch.cpp csrc/kernels/driver.cpp csrc/kernels/physical.cpp
                              csrc/kernels/procedure.cpp csrc/kernels/scalar.cpp csrc/kernels/shoes.cpp
                              csrc/kernels/tally.cpp csrc/kernels/team.cpp)
add_library(puntobanco::puntobanco ALIAS puntobanco)
add_library(puntobanco::game ALIAS puntobanco_game)
target_include_directories(puntobanco PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/csrc>)
target_link_libraries(puntobanco PUBLIC puntobanco_game Threads::Threads)

# Ask the compiler what it builds for: CMAKE_SYSTEM_PROCESSOR can name the host instead.
include(CheckCXXSymbolExists)
if(NOT MSVC)
  check_cxx_symbol_exists(__x86_64__ "" PUNTOBANCO_X86)
  check_cxx_symbol_exists(__AARCH64EL__ "" PUNTOBANCO_NEON)
endif()
if(PUNTOBANCO_X86)
  target_sources(puntobanco PRIVATE csrc/kernels/isa/avx512.cpp csrc/kernels/isa/avx2.cpp csrc/kernels/isa/sse4.cpp)
  set_source_files_properties(csrc/kernels/isa/avx512.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512bw")
  set_source_files_properties(csrc/kernels/isa/avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(csrc/kernels/isa/sse4.cpp PROPERTIES COMPILE_OPTIONS -msse4.1)
  target_compile_definitions(puntobanco PRIVATE PUNTOBANCO_X86)
elseif(PUNTOBANCO_NEON)
  target_sources(puntobanco PRIVATE csrc/kernels/isa/neon.cpp)
  target_compile_definitions(puntobanco PRIVATE PUNTOBANCO_NEON)
endif()

if(SKBUILD OR PUNTOBANCO_TESTS)
  add_library(puntobanco_analysis STATIC
    csrc/analysis/backtest.cpp csrc/analysis/columns.cpp csrc/analysis/count.cpp csrc/analysis/exact.cpp
    csrc/analysis/expectation.cpp csrc/analysis/perfect_play.cpp csrc/analysis/risk.cpp csrc/analysis/streaks.cpp
    csrc/analysis/syndicate.cpp csrc/analysis/track.cpp csrc/analysis/tracker.cpp csrc/analysis/walk.cpp)
  target_link_libraries(puntobanco_analysis PUBLIC puntobanco)
  if(NOT MSVC) # or GCC branches on each minimum. It changes no result
    set_source_files_properties(csrc/analysis/tracker.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
  endif()
endif()

if(SKBUILD)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core csrc/bindings/module.cpp csrc/bindings/arguments.cpp csrc/bindings/register_backtest.cpp
    csrc/bindings/register_capsule.cpp csrc/bindings/register_odds.cpp csrc/bindings/register_shoes.cpp
    csrc/bindings/register_studies.cpp csrc/bindings/register_trial.cpp)
  target_link_libraries(_core PRIVATE puntobanco_analysis)
  install(TARGETS _core LIBRARY DESTINATION .)
  install(FILES csrc/kernels/cuda/tally.cu DESTINATION lib/cuda)
endif()

if(PUNTOBANCO_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()

include(CMakePackageConfigHelpers)
set(package_dir lib/cmake/puntobanco)
write_basic_package_version_file(puntobancoConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY csrc/include/ DESTINATION include)
install(TARGETS puntobanco puntobanco_game EXPORT puntobancoTargets ARCHIVE DESTINATION lib)
install(EXPORT puntobancoTargets NAMESPACE puntobanco:: DESTINATION ${package_dir})
install(FILES cmake/puntobancoConfig.cmake ${PROJECT_BINARY_DIR}/puntobancoConfigVersion.cmake
        DESTINATION ${package_dir})
