// A bet's exact expectation as a polynomial in the cards left, for evaluating on many shoes at once.
#pragma once

#include "batches.hpp"
#include "exact.hpp"

namespace puntobanco::analysis {

// The sum of a bet's payouts over all ordered six-card draws, as a function of the counts left.
// It has 13 variables, one a rank; or 10, of which the last is every ten and face.
class Polynomial {
 public:
  // `hands` lists each coup once, by variable, and `payouts` what each pays.
  Polynomial(int variables, std::span<const Hands> hands, const double* payouts);
  Polynomial(const Polynomial&) = delete;

  const kernels::Form& form() const { return form_; }
  int variable_of(int rank) const { return form_.variables == kRanks ? rank : std::min(rank, 9); }

  // The mean payout for each row of counts[rows][variables].
  void expectations(const kernels::Engine& engine, const u16* counts, int rows, kernels::FormScratch& scratch,
                    double* values) const;

 private:
  std::vector<kernels::Form::Step> steps_[2];
  std::vector<double> coefficients_;
  kernels::Form form_{};
};

// For each row of counts[rows][13]. Throws std::invalid_argument for a row that is no part of a shoe.
void expectations(const Polynomial& polynomial, const i64* counts, u64 rows, Team& team, double* values);

}  // namespace puntobanco::analysis
