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

if(MSVC) # which clang-cl sets too
  add_compile_options(/utf-8)
  set(gnu_style /clang:) # how clang-cl takes an option in GCC's spelling
else()
  add_compile_options(-Wall -Wextra $<$<BOOL:${PUNTOBANCO_STRICT}>:-Werror>)
  set(gnu_style "")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
  add_compile_options(/constexpr:steps10000000 /wd4068 /wd5030)
else()
  # Unfused arithmetic gives every engine the same floating-point bits.
  add_compile_options(${gnu_style}-ffp-contract=off)
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  add_compile_options(${gnu_style}-fconstexpr-steps=10000000) # room for any standard library to fill the tables
  add_compile_options(-Wno-bitwise-instead-of-logical) # one template serves both booleans and vectors of them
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
                              csrc/kernels/multipliers.cpp csrc/kernels/tally.cpp csrc/kernels/team.cpp)
add_library(puntobanco::puntobanco ALIAS puntobanco)
add_library(puntobanco::game ALIAS puntobanco_game)
target_include_directories(puntobanco PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/csrc>)
target_link_libraries(puntobanco PUBLIC puntobanco_game Threads::Threads)

include(cmake/engines.cmake)
set(avx512_options -mavx512f -mavx512bw)
set(avx2_options -mavx2 -mfma)
set(sse4_options -msse4.1)
foreach(engine IN LISTS simd_engines)
  list(TRANSFORM ${engine}_options PREPEND "${gnu_style}")
  target_sources(puntobanco PRIVATE csrc/kernels/isa/${engine}.cpp)
  set_source_files_properties(csrc/kernels/isa/${engine}.cpp PROPERTIES COMPILE_OPTIONS "${${engine}_options}")
  string(TOUPPER ${engine} name)
  set_property(SOURCE csrc/kernels/dispatch.cpp APPEND PROPERTY COMPILE_DEFINITIONS PUNTOBANCO_${name})
endforeach()

if(SKBUILD OR PUNTOBANCO_TESTS)
  add_library(puntobanco_analysis STATIC
    csrc/analysis/backtest.cpp csrc/analysis/columns.cpp csrc/analysis/count.cpp csrc/analysis/exact.cpp
    csrc/analysis/expectation.cpp csrc/analysis/perfect_play.cpp csrc/analysis/risk.cpp csrc/analysis/streaks.cpp
    csrc/analysis/track.cpp csrc/analysis/tracker.cpp csrc/analysis/walk.cpp
    csrc/analysis/forecast.cpp csrc/analysis/links.cpp
    csrc/analysis/betting/built_in.cpp csrc/analysis/betting/choice.cpp csrc/analysis/betting/lineup.cpp
    csrc/analysis/betting/loop.cpp csrc/analysis/betting/strategy.cpp csrc/analysis/betting/watcher.cpp)
  target_link_libraries(puntobanco_analysis PUBLIC puntobanco)
  if(NOT MSVC) # or GCC branches on each minimum. It changes no result
    set_source_files_properties(csrc/analysis/forecast.cpp csrc/analysis/tracker.cpp
                                PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
  endif()
endif()

if(SKBUILD)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core csrc/bindings/module.cpp csrc/bindings/arguments.cpp csrc/bindings/register_backtest.cpp
    csrc/bindings/register_capsule.cpp csrc/bindings/register_errors.cpp
    csrc/bindings/register_odds.cpp csrc/bindings/register_records.cpp
    csrc/bindings/register_shoes.cpp csrc/bindings/register_studies.cpp csrc/bindings/lineup_argument.cpp)
  target_link_libraries(_core PRIVATE puntobanco_analysis)
  file(CONFIGURE OUTPUT generated/build_advice.hpp CONTENT [[constexpr char kBuildAdvice[] = "@build_advice@";]] @ONLY)
  target_include_directories(_core PRIVATE ${PROJECT_BINARY_DIR}/generated)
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
