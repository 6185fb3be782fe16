#include "expectation.hpp"

#include <memory>
#include <numeric>
#include <stdexcept>

namespace puntobanco::analysis {
namespace {

using kernels::Counts;

double six_card_draws(i64 n) { return double(n * (n - 1) * (n - 2) * (n - 3) * (n - 4) * (n - 5)); }

// The monomials of degree 0 to 6 in some of the variables.
struct Half {
  std::vector<kernels::Monomials::Step> steps{{}};
  int first_of_degree[8] = {0, 1};
  std::vector<std::array<u16, kRanks>> times;  // times[m][v] is m times variable v, if that is of degree 6 or less

  Half(int first_variable, int end_variable) {
    using Powers = std::array<u8, kRanks>;
    std::vector<Powers> powers(1);
    for (int degree = 1; degree <= 6; ++degree) {
      const int begin = int(steps.size());
      times.resize(steps.size());
      for (int earlier = first_of_degree[degree - 1]; earlier < begin; ++earlier)
        for (int variable = first_variable; variable < end_variable; ++variable) {
          Powers product = powers[earlier];
          const u8 already = product[variable]++;
          const auto found = std::find(powers.begin() + begin, powers.end(), product);
          times[earlier][variable] = u16(found - powers.begin());
          if (found != powers.end()) continue;
          powers.push_back(product);
          steps.push_back({u16(earlier), u8(variable), already});
        }
      first_of_degree[degree + 1] = int(steps.size());
    }
  }
};

}  // namespace

Polynomial::Polynomial(int variables, std::span<const Hands> hands, const double* payouts) {
  if (variables != 10 && variables != kRanks) throw std::invalid_argument("variables must be 10 or 13");
  const int split = variables / 2;
  const Half left(0, split), right(split, variables);

  // A term's place is its left monomial's row, plus its right monomial's number.
  std::vector<int> rows;
  int terms = 0;
  for (int degree = 0; degree <= 6; ++degree)
    for (int i = left.first_of_degree[degree]; i < left.first_of_degree[degree + 1]; ++i) {
      rows.push_back(terms - right.first_of_degree[6 - degree]);
      terms += right.first_of_degree[7 - degree] - right.first_of_degree[6 - degree];
    }
  coefficients_.resize(std::size_t(terms));

  struct Term {
    int left = 0, right = 0, degree = 0;
  };
  const auto times = [&](Term term, int variable) {
    if (variable < split) return Term{left.times[term.left][variable], term.right, term.degree + 1};
    return Term{term.left, right.times[term.right][variable], term.degree + 1};
  };
  // A coup of fewer than six cards counts once for each way to fill them up.
  const auto add = [&](const auto& self, Term term, double payout) -> void {
    if (term.degree == 6) {
      coefficients_[std::size_t(rows[term.left] + term.right)] += payout;
      return;
    }
    for (int variable = 0; variable < variables; ++variable) self(self, times(term, variable), payout);
  };
  for (std::size_t row = 0; row < hands.size(); ++row) {
    Term term;
    for (const u8 variable : hands[row]) {
      if (variable == kNoCard) continue;
      if (variable >= variables) throw std::invalid_argument("a card has no variable");
      term = times(term, variable);
    }
    if (term.degree < 4) throw std::invalid_argument("a coup has at least four cards");
    add(add, term, payouts[row]);
  }

  steps_[0] = left.steps;
  steps_[1] = right.steps;
  terms_ = {variables, {steps_[0].data(), {}}, {steps_[1].data(), {}}};
  std::copy_n(left.first_of_degree, 8, terms_.left.first_of_degree);
  std::copy_n(right.first_of_degree, 8, terms_.right.first_of_degree);

  // No term of an estimate meets 2,000 roundings, so its error is within 2^-13 of the sum of the payouts' sizes.
  // That sum is the exact sum plus twice the losses, and each draw loses `most_lost` at most.
  rounded_.assign(coefficients_.begin(), coefficients_.end());
  const double most_lost = -std::accumulate(payouts, payouts + hands.size(), 0.0, std::ranges::min);
  for (int cards = 0; cards <= kMaxCards; ++cards)
    least_estimates_.push_back(float(-0x1p-12 * most_lost * six_card_draws(cards)));
}

void Polynomial::expectations(const kernels::Engine& engine, const Counts* counts, int rows,
                              kernels::PolynomialScratch& scratch, double* values) const {
  engine.evaluate(terms_, coefficients_.data(), counts, rows, scratch, values);
  for (int row = 0; row < rows; ++row)
    values[row] /= six_card_draws(std::accumulate(counts[row].of, counts[row].of + kRanks, 0));
}

void expectations(const Polynomial& polynomial, const i64* counts, u64 rows, kernels::Team& team, double* values) {
  const kernels::Pieces pieces{{0, rows}, 256};
  team.run(pieces.count(), [&](kernels::Team::Worker& worker) {
    const std::unique_ptr<kernels::PolynomialScratch> scratch(new kernels::PolynomialScratch);
    while (const auto piece = worker.next()) {
      const kernels::Range range = pieces[*piece];
      std::vector<Counts> merged(range.count);
      for (u64 row = 0; row < range.count; ++row) {
        u64 total = 0, most = 0;
        for (int rank = 0; rank < kRanks; ++rank) {
          const u64 count = u64(counts[(range.first + row) * kRanks + u64(rank)]);
          merged[row].of[polynomial.variable_of(rank)] += u16(count);
          total += count;
          most = std::max(most, count);
        }
        if (most > kMaxCards || total > kMaxCards || total < 6)
          throw std::invalid_argument("a row must have from 6 to 624 cards");
      }
      polynomial.expectations(team.engine, merged.data(), int(range.count), *scratch, values + range.first);
      worker.advance(range.count);
    }
  });
}

}  // namespace puntobanco::analysis
