// Evaluates a polynomial, with a row of counts in each lane of `Real`: a vector of `Scalar`, or a plain one.
//
// In doubles, every engine does the same operations in the same order, none of them fused, so all get the same bits.

// An instruction set may overload this for floats.
template <class Real, class Scalar>
PB_INLINE void add_product(Real& sum, Scalar coefficient, Real value) {
  sum += coefficient * value;
}

// Two vectors of rows at a time, so that each coefficient loaded serves twice.
template <class Real>
struct Rows {
  Real first, second;
};

// Works out one half's monomials, each as an earlier one times a factor.
// factors[6 * v + k] is the count of variable v, less k: the ways to draw one more of it when k have been drawn.
template <class Real>
void monomials(const Monomials::Half& half, int most_degree, const Rows<Real>* factors, Rows<Real>* values) {
  values[0] = {Real{} + 1, Real{} + 1};
  for (int i = 1, end = half.first_of_degree[most_degree + 1]; i < end; ++i) {
    const Monomials::Step step = half.steps[i];
    const Rows<Real>&earlier = values[step.earlier], &factor = factors[step.variable * 6 + step.already];
    values[i] = {earlier.first * factor.first, earlier.second * factor.second};
  }
}

// Adds the terms of `kAtOnce` left monomials, whose sums are independent and so hide each other's latency.
template <int kAtOnce, class Real, class Scalar>
PB_INLINE void add_terms(const Rows<Real>* left, const Rows<Real>* right, int rights, const Scalar* coefficients,
                         Rows<Real>& total) {
  Rows<Real> sums[kAtOnce] = {};
  for (int j = 0; j < rights; ++j)
    for (int i = 0; i < kAtOnce; ++i) {
      add_product(sums[i].first, coefficients[i * rights + j], right[j].first);
      add_product(sums[i].second, coefficients[i * rights + j], right[j].second);
    }
  for (int i = 0; i < kAtOnce; ++i) {
    total.first += sums[i].first * left[i].first;
    total.second += sums[i].second * left[i].second;
  }
}

// Adds the terms that are all in one half. Their monomials are used only here, so they are not stored.
template <class Real, class Scalar>
PB_INLINE void add_sixth_degree(const Monomials::Half& half, const Rows<Real>* factors, const Rows<Real>* values,
                                const Scalar*& coefficients, Rows<Real>& total) {
  Rows<Real> sum = {}, other = {};  // they take turns, to hide each other's latency
#pragma GCC unroll 2
  for (int i = half.first_of_degree[6], end = half.first_of_degree[7]; i < end; ++i, ++coefficients) {
    const Monomials::Step step = half.steps[i];
    const Rows<Real>&earlier = values[step.earlier], &factor = factors[step.variable * 6 + step.already];
    add_product(sum.first, *coefficients, earlier.first * factor.first);
    add_product(sum.second, *coefficients, earlier.second * factor.second);
    const Rows<Real> next = other;
    other = sum;
    sum = next;
  }
  total.first += sum.first + other.first;
  total.second += sum.second + other.second;
}

// Writes the polynomial's value for each row of counts. In floats it is only an estimate, and so is free to add its
// terms in a quicker order: it stores no monomials of the sixth degree.
template <class Real, class Scalar>
void evaluate(const Monomials& terms, const Scalar* all_coefficients, const Counts* counts, int rows,
              PolynomialScratch& scratch, Scalar* values) {
  constexpr int kRows = sizeof(Rows<Real>) / sizeof(Scalar);
  constexpr int kMostDegree = sizeof(Scalar) == sizeof(float) ? 5 : 6;
  Rows<Real>* const factors = reinterpret_cast<Rows<Real>*>(scratch.bytes);
  Rows<Real>*const left = factors + kRanks * 6, *const right = left + terms.left.first_of_degree[kMostDegree + 1];

  for (int done = 0; done < rows; done += kRows) {
    const int live = lesser(rows - done, kRows);
    Scalar lanes[kRows] = {};
    for (int variable = 0; variable < terms.variables; ++variable) {
      for (int row = 0; row < live; ++row) lanes[row] = counts[done + row].of[variable];
      Rows<Real> count;
      std::memcpy(&count, lanes, sizeof count);
      for (int already = 0; already < 6; ++already)
        factors[variable * 6 + already] = {count.first - Scalar(already), count.second - Scalar(already)};
    }
    monomials(terms.left, kMostDegree, factors, left);
    monomials(terms.right, kMostDegree, factors, right);

    Rows<Real> total = {};
    const Scalar* coefficients = all_coefficients;
    if constexpr (kMostDegree < 6) add_sixth_degree(terms.right, factors, right, coefficients, total);
    for (int degree = 6 - kMostDegree; degree <= kMostDegree; ++degree) {
      const int from = terms.right.first_of_degree[6 - degree], rights = terms.right.first_of_degree[7 - degree] - from;
      int i = terms.left.first_of_degree[degree];
      const int end = terms.left.first_of_degree[degree + 1];
      for (; i + 5 <= end; i += 5, coefficients += 5 * rights)
        add_terms<5>(left + i, right + from, rights, coefficients, total);
      for (; i < end; ++i, coefficients += rights) add_terms<1>(left + i, right + from, rights, coefficients, total);
    }
    if constexpr (kMostDegree < 6) add_sixth_degree(terms.left, factors, left, coefficients, total);
    std::memcpy(lanes, &total, sizeof total);
    for (int row = 0; row < live; ++row) values[done + row] = lanes[row];
  }
}
