// A `NativeLineup` of python/puntobanco/_betting/native_lineup.py, read by name, with the tables that it points to.
#pragma once

#include <deque>

#include "analysis/betting/lineup.hpp"
#include "arguments.hpp"

namespace puntobanco::bindings {

// The machine code and the polynomials that it is given must outlive it.
class LineupArgument {
 public:
  explicit LineupArgument(py::handle given);
  const analysis::Lineup& operator*() const { return lineup_; }
  const analysis::Lineup* operator->() const { return &lineup_; }

 private:
  analysis::Bet to_bet(py::handle given);

  std::deque<PayTablesArgument> tables_;
  analysis::Lineup lineup_{};
};

}  // namespace puntobanco::bindings
