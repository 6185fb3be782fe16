// What some systems win in a shoe, started afresh and with no end to their money.
#pragma once

#include "syndicate.hpp"

namespace puntobanco::analysis {

// A whole number too large for 64 bits: the sum of limbs[i] * 2^(31 i).
struct Wide {
  static constexpr int kBits = 31;
  i64 limbs[6]{};

  void add(i64 value, int at = 0) { limbs[at] += value & kMask, limbs[at + 1] += value >> kBits; }
  void add_product(i64 a, i64 b) {
    add((a & kMask) * (b & kMask)), add((a >> kBits) * (b >> kBits), 2);
    add((a & kMask) * (b >> kBits), 1), add((a >> kBits) * (b & kMask), 1);
  }
  // Makes room for another 2^28 products.
  void carry() {
    for (int at = 0; at < 5; ++at) limbs[at + 1] += limbs[at] >> kBits, limbs[at] &= kMask;
  }

 private:
  static constexpr i64 kMask = (i64(1) << kBits) - 1;
};

// Each bet's exact expectation is rounded to this many steps a unit, so that sums are exact.
inline constexpr double kExpectationSteps = 0x1p24;

// Money is in parts. `expected` is in chips times steps, over the bets that have a polynomial; `settled` is what the
// others won, and `by_results` the chips on them. `implied` is the variance of the bets made, off the top.
enum RiskSum {
  kShoes,
  kCoups,
  kBetOn,
  kStaked,
  kWon,
  kWonSquared,
  kExpected,
  kSettled,
  kByResults,
  kImplied,
  kRiskSums
};
using RiskSums = std::array<std::array<Wide, kRiskSums>, kGroups>;

// `polynomials` are by bet, or null, and have the scales of the backtest's watch.
std::unique_ptr<RiskSums> risk(const Shoes& shoes, Backtest test, std::span<const Polynomial* const> polynomials,
                               Team& team);

}  // namespace puntobanco::analysis
