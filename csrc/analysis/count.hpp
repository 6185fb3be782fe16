// Card counting. The kernel divides nothing and knows no trigger: it tallies coups by running count and by
// place in the shoe, and any trigger or shallower cut is then a sum over cells.
#pragma once

#include <array>
#include <vector>

#include "batches.hpp"

namespace puntobanco::analysis {

// Sums are modulo 2^64, and are read as signed.
struct alignas(16) CountCell {
  u64 coups = 0, won = 0;
};

// A plane of cells for each running count that has occurred.
class Planes {
 public:
  Planes(int least_count, int most_count, int cells)
      : least_(least_count), cells_(cells), planes_(std::size_t(most_count - least_count + 1)) {}

  CountCell* at(int count) {
    auto& plane = planes_[std::size_t(count - least_)];
    if (!plane) [[unlikely]]
      plane = std::make_unique<CountCell[]>(std::size_t(cells_));
    return plane.get();
  }
  // Hands a plane over, or null if that count never occurred.
  std::unique_ptr<CountCell[]> take(int count) { return std::move(planes_[std::size_t(count - least_)]); }
  void absorb(Planes& other);
  // The least and the most count that occurred; (0, 0) if none has.
  std::pair<int, int> occurring() const;

 private:
  int least_, cells_;
  std::vector<std::unique_ptr<CountCell[]>> planes_;
};

// The gap says how far the deciding position is ahead of the cards seen, from 0 for the least that it can be.
// It varies with the hidden part of the burn and, where the ending lags, with the length of the coup before.
struct CountTables {
  int slots, gaps;
  Planes by_gap;    // [slot][gap]: the estimates
  Planes by_group;  // [group][slot]: their errors
};

CountTables count(const Plan& plan, Range shoes, const std::array<int, kRanks>& tags,
                  const std::array<i64, kCells>& payouts, Team& team);

}  // namespace puntobanco::analysis
