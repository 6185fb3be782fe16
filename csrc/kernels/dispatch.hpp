// Choosing an engine at run time, and checking what is handed to one.
#pragma once

#include <span>
#include <string_view>

#include "engine.hpp"

namespace puntobanco::kernels {

// The engines that this CPU and its operating system can run, best first.
std::span<const Engine* const> engines();

// These throw std::invalid_argument.
const Engine& find_engine(std::string_view name);
Plan make_plan(const Rules& rules, u64 seed);

// The numbers first ... first + count - 1.
struct Range {
  Range(u64 first, u64 count);
  u64 first, count;
};

}  // namespace puntobanco::kernels
