// What some systems win in a shoe, started afresh and with no end to their money.
#pragma once

#include <unordered_map>

#include "betting/loop.hpp"

namespace puntobanco::analysis {

// A whole number too large for 64 bits: the sum of limbs[i] * 2^(31 i).
struct Wide {
  static constexpr int kBits = 31;
  i64 limbs[6]{};

  // Adds value * 2^(31 limb).
  void add(i64 value, int limb = 0) {
    limbs[limb] += value & kMask;
    limbs[limb + 1] += value >> kBits;
  }
  void add_product(i64 a, i64 b) {
    add((a & kMask) * (b & kMask));
    add((a & kMask) * (b >> kBits), 1);
    add((a >> kBits) * (b & kMask), 1);
    add((a >> kBits) * (b >> kBits), 2);
  }
  void add(const Wide& other) {
    for (int limb = 0; limb < 6; ++limb) limbs[limb] += other.limbs[limb];
  }
  // Makes room for another 2^28 products.
  void carry() {
    for (int limb = 0; limb < 5; ++limb) {
      limbs[limb + 1] += limbs[limb] >> kBits;
      limbs[limb] &= kMask;
    }
  }

 private:
  static constexpr i64 kMask = (i64(1) << kBits) - 1;
};

// Each bet's exact expectation is rounded to this many steps a unit, so that sums are exact.
inline constexpr double kExpectationSteps = 0x1p24;

// Money is in parts. `expected` is in chips times steps, over the bets that go `by_expectation`; `settled` is what the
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

// Chain n is in set n mod this. The scatter of so many sets tells the variance of a chain's win closely.
inline constexpr int kChainSets = 1024;

// Amounts in the law of a shoe's result are rounded to this many significant bits, so that it has few entries.
inline constexpr int kAmountBits = 6;

struct RiskTotals {
  std::array<std::array<Wide, kRiskSums>, kGroups> by_group;

  // If shoes are independent: how many had each result. A key is two floats, in units: in its high half what the shoe
  // won, and in its low half the bankroll that it needed.
  std::unordered_map<u64, i64> shoe_results;

  // If they are not: each set's shoes, and what they won.
  std::array<i64, kChainSets> shoes_by_set;
  std::array<Wide, kChainSets> won_by_set;

  // The shoes that are in none of these totals, since they outgrew their lanes or were left. In no particular order.
  std::vector<u64> unfinished;
};

// Throws std::invalid_argument for an unsound lineup, Failed and CarriesOver.
std::unique_ptr<RiskTotals> risk(const Shoes& shoes, const Lineup& lineup, bool independent_shoes, Team& team);

}  // namespace puntobanco::analysis
