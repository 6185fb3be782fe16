#include "driver.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

namespace puntobanco::kernels {
namespace {

// The `count` numbers that a thread has taken and not yet begun. Those of a grouped piece come in runs, one for
// each chain of its group.
class Waiting {
 public:
  Waiting(const Shoes& shoes, const Needs& needs)
      : numbers_(shoes.chains),
        run_(needs.grouped ? shoes.chain_length : 1),
        groups_(needs.grouped ? kGroups : 1),
        blocks_{{numbers_.first / run_, numbers_.count ? last() / run_ - numbers_.first / run_ + 1 : 0},
                std::max<u64>(needs.piece / run_, 1) * groups_} {}

  u64 pieces() const { return blocks_.count() * groups_; }
  // Between the numbers, or 0 if they are not evenly spaced.
  u64 stride() const { return run_ == 1 ? groups_ : 0; }

  // Takes another piece if it has to. Returns false when none is left.
  bool any(Team::Worker& worker) {
    while (count == 0) {
      const auto piece = worker.next();
      if (!piece) return false;
      const Range block = blocks_[*piece / groups_];
      const u64 skipped = *piece % groups_, runs = (block.count + groups_ - 1 - skipped) / groups_;
      if (runs == 0) continue;
      const u64 start = (block.first + skipped) * run_, last_start = start + (runs - 1) * groups_ * run_;
      next_ = std::max(start, numbers_.first);
      left_in_run_ = run_ - (next_ - start);
      count = (runs - 1) * run_ + std::min(run_ - 1, last() - last_start) + 1 - (next_ - start);
    }
    return true;
  }

  void begin(ShoeId* ids, int shoes) {
    count -= u64(shoes);
    if (run_ == 1) {
      for (int i = 0; i < shoes; ++i, next_ += groups_) ids[i] = {next_};
      return;
    }
    for (int i = 0; i < shoes; ++i) {
      ids[i] = {next_++};
      if (--left_in_run_ == 0) {
        next_ += (groups_ - 1) * run_;
        left_in_run_ = run_;
      }
    }
  }

  u64 count = 0;

 private:
  u64 last() const { return numbers_.first + numbers_.count - 1; }

  const Range numbers_;
  const u64 run_, groups_;
  const Pieces blocks_;
  u64 next_ = 0, left_in_run_ = 0;
};

void work(const Shoes& shoes, const Needs& needs, const Engine& engine, Team::Worker& worker, Accumulator& into) {
  const std::unique_ptr<Batch> own = make_batch(engine);
  Batch& batch = *own;
  Waiting waiting(shoes, needs);
  const Dealer deal = shoes.dealer(needs, engine, worker);
  Histogram pending;
  u64 done = 0;
  int unreported = 0;  // cards, roughly

  for (Lanes going = 0; going || waiting.any(worker);) {
    if (!going) {
      batch.shoes = int(std::min(u64(batch.lanes), waiting.count));
      batch.stride = waiting.stride();
      batch.fresh = ~Lanes{} >> (64 - batch.shoes);
      waiting.begin(batch.ids, batch.shoes);
    } else {  // a lane gets the next chain as soon as its own has ended
      batch.stride = 0;
      batch.fresh = 0;
      for (int lane = 0; lane < batch.shoes; ++lane) {
        if (going >> lane & 1) {
          if (++batch.ids[lane].turn == 0) throw std::overflow_error("a trial outlasted its 2**32 shoes");
        } else if (waiting.any(worker)) {
          waiting.begin(batch.ids + lane, 1);
          batch.fresh |= Lanes(1) << lane;
        }
      }
    }

    deal(batch, pending);
    const Lanes live = going | batch.fresh;
    going = into.take(batch);
    pending = into.pending;
    done += u64(std::popcount(live & ~going));

    const bool piece_ended = !going && waiting.count == 0;
    if (piece_ended) {
      engine.count_now(batch, std::exchange(pending, {}));
      into.end_piece();
    }
    if (piece_ended || (unreported += shoes.plan.depth) > 4096) {
      worker.advance(done);
      done = 0;
      unreported = 0;
    }
  }
}

}  // namespace

void drive(const Shoes& shoes, const Needs& needs, Team& team, const MakeAccumulator& make) {
  std::mutex merging;
  const u64 pieces = Waiting(shoes, needs).pieces();
  if (pieces == 0) return;
  team.run(pieces, [&](Team::Worker& worker) {
    const std::unique_ptr<Accumulator> accumulator = make();
    accumulator->worker = &worker;
    work(shoes, needs, team.engine, worker, *accumulator);
    const std::lock_guard lock(merging);
    accumulator->merge();
  });
}

}  // namespace puntobanco::kernels
