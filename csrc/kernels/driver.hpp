// The one loop from shoes to totals. It cuts the chains into pieces, runs the team and reports progress.
#pragma once

#include <memory>

#include "shoes.hpp"

namespace puntobanco::kernels {

// One thread's share of an analysis. Its totals are integers, so they do not depend on how the work is shared.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // Takes a batch. Returns the lanes that want the next shoe of their chain, which must not be among its `last`.
  virtual Lanes take(const Batch& batch) = 0;
  // Follows the last batch of each piece, unless a chain is still going.
  virtual void end_piece() {}
  // Adds this thread's totals to those of the run. No two threads are in it at once.
  virtual void merge() {}

  Team::Worker* worker = nullptr;  // for one whose batches can be slow, to poll within them
  Histogram pending;  // if it has codes, they are counted once, before the next call of `take` or `end_piece`
};

using MakeAccumulator = std::function<std::unique_ptr<Accumulator>()>;

void drive(const Shoes& shoes, const Needs& needs, Team& team, const MakeAccumulator& make);

// For an accumulator that goes through one shoe at a time: a lane's coups, with the idle windows left out.
struct LaneCoups {
  Code codes[kMaxWindows + 1];
  u16 starts[kMaxWindows + 1];  // the position of each one's first card
  int count = 0;

  LaneCoups(const Batch& batch, int lane, bool with_starts = true) {
    int found = 0;
    starts[0] = 0;
    for (int window = 0, at = lane; window < batch.windows; ++window, at += batch.lanes) {
      const Code code = batch.codes[at];
      codes[found] = code;  // An idle window is written too, and then overwritten, which saves a branch.
      if (with_starts) starts[found] = u16(4 * window + batch.offsets[at]);
      found += code < kIdle;
    }
    count = found;
  }
};

}  // namespace puntobanco::kernels
