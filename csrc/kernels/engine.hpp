// What every engine offers. All engines give the same integers.
#pragma once

#include "puntobanco/shoe.hpp"

namespace puntobanco::kernels {

// The most shoes that one call of `shuffle` or `deal` takes: the lanes of the widest engine.
inline constexpr int kBatch = 64;

// Rules that have no `fault_in` them, and a seed.
struct Plan {
  Rules rules;
  u64 seed;
  int depth = detail::depth_of(rules);
  int shallowest_limit = detail::limit_of(rules, rules.cut_high);
  int deepest_limit = detail::limit_of(rules, rules.cut_low);
};

struct DealtCoup {
  u16 cell;   // in the tally
  u16 start;  // the position of its first card
};

// A batch of shoes, dealt without suits.
struct alignas(64) Dealt {
  u8 labels[kMaxCards][kBatch];  // for each card up to the plan's depth, the caller's label for its rank
  DealtCoup coups[kBatch][kMaxCoups + 1];
  int lengths[kBatch];
};

// One label for each rank, padded to the size of a byte shuffle's table.
struct RankLabels {
  u8 of[16];
};

// A form of degree six in the falling factorials of some counts, such as a bet's expected win.
// The variables are split in two halves, and the form is a sum over their monomials:
// left[i] * coefficient * right[j], for each i and j whose degrees add up to six.
struct Form {
  // A monomial is an earlier one times (count[variable] - already). Number 0 is 1; degrees ascend.
  struct Step {
    u16 earlier;
    u8 variable, already;
  };
  struct Half {
    const Step* steps;
    int first_of_degree[8];  // the last entry is the number of monomials
  };
  int variables;
  Half left, right;
  const double* coefficients;  // by left monomial, then right
};

inline constexpr int kFormRows = 16;        // the most rows that an engine evaluates side by side
inline constexpr int kMaxMonomials = 2640;  // in both halves, with thirteen variables

struct alignas(64) FormScratch {
  double values[kMaxMonomials * kFormRows];
};

struct Engine {
  const char* name;
  // Adds the coups of shoes first ... first + shoes - 1 to cells[kCells].
  void (*tally)(const Plan& plan, u64 first, u64 shoes, u64* cells);
  // Writes the first `depth` cards of each shoe to a row of `cards`. A row has room for a whole shoe.
  void (*shuffle)(const Plan& plan, const ShoeId* ids, int shoes, int depth, Card* cards);
  void (*deal)(const Plan& plan, const ShoeId* ids, int shoes, const RankLabels& labels, Dealt& dealt);
  // Evaluates the form on each row of counts[rows][form.variables].
  void (*evaluate)(const Form& form, const u16* counts, int rows, FormScratch& scratch, double* values);
};

}  // namespace puntobanco::kernels
