// A bet's exact expectation as a polynomial in the cards left, for evaluating on many shoes at once.
#pragma once

#include <algorithm>

#include "exact.hpp"
#include "kernels/team.hpp"

namespace puntobanco::analysis {

// The sum of a bet's payouts over all ordered six-card draws, as a function of the counts left.
// A draw with k cards of a rank of which n are left can come in n (n - 1) ... (n - k + 1) ways, so each term is a
// product of such falling factorials, with six factors in all.
// It has 13 variables, one a rank; or 10, of which the last is every ten and face.
class Polynomial {
 public:
  // `hands` lists each coup once, by variable, and `payouts` what each pays.
  Polynomial(int variables, std::span<const Hands> hands, const double* payouts);
  Polynomial(const Polynomial&) = delete;

  int variable_of(int rank) const { return std::min(rank, terms_.variables - 1); }

  // The mean payout for each row.
  void expectations(const kernels::Engine& engine, const kernels::Counts* counts, int rows,
                    kernels::PolynomialScratch& scratch, double* values) const;

  // The sum of the payouts, in single precision. Where it is below `least_estimate`, the exact sum is negative.
  void estimate(const kernels::Engine& engine, const kernels::Counts* counts, int rows,
                kernels::PolynomialScratch& scratch, float* values) const {
    engine.estimate(terms_, rounded_.data(), counts, rows, scratch, values);
  }
  float least_estimate(int cards) const { return least_estimates_[std::size_t(cards)]; }

 private:
  std::vector<kernels::Monomials::Step> steps_[2];
  kernels::Monomials terms_{};
  std::vector<double> coefficients_;
  std::vector<float> rounded_, least_estimates_;
};

// For each row of counts[rows][13]. Throws std::invalid_argument for a row that is no part of a shoe.
void expectations(const Polynomial& polynomial, const i64* counts, u64 rows, kernels::Team& team, double* values);

}  // namespace puntobanco::analysis
