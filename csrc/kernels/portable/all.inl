// The accumulators' loops, written once for every engine. Most are plain loops over kLanes with no branch, which
// the compiler turns into vectors. The scalar engine includes them with one lane.
//
// They need kLanes, U8, I32, F32, F64, `lookup`, `repeated`, `round_down`, `nonzero_bits`, `merge_eight` and
// choose.inl, and an unnamed namespace round them.

// clang-format off
#include "riffle.inl"
#include "hands.inl"
#include "filing.inl"
#include "runs.inl"
#include "rows.inl"
#include "table.inl"
#include "betting.inl"
#include "bettors.inl"
#include "polynomial.inl"
// clang-format on

consteval Engine engine_named(const char* name) {
  const Betting betting{lanes_with,       find_winners, peek,  watch, mark_due, settle,   progress, place,
                        payout_of_choice, follow,       match, ramp,  to_chips, to_units, sum_wins};
  return {name,  kLanes,   shuffle, count_now, play,          riffle,        columns, rows,
          hands, classify, file,    runs,      evaluate<F64>, evaluate<F32>, betting};
}
