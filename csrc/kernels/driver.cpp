#include "driver.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

namespace puntobanco::kernels {
namespace {

// The chains that a thread has taken and not yet begun: `count` of them, `stride` apart.
class Waiting {
 public:
  Waiting(Range chains, const Needs& needs)
      : stride(needs.grouped ? kGroups : 1), blocks_{chains, needs.piece * stride} {}

  u64 pieces() const { return blocks_.count() * stride; }

  // Takes another piece if it has to. Returns false when none is left.
  bool any(Team::Worker& worker) {
    while (count == 0) {
      const auto piece = worker.next();
      if (!piece) return false;
      const Range block = blocks_[*piece / stride];
      const u64 skipped = *piece % stride;
      first_ = block.first + skipped, count = (block.count + stride - 1 - skipped) / stride;
    }
    return true;
  }

  void begin(ShoeId* ids, int chains) {
    for (int i = 0; i < chains; ++i, first_ += stride) ids[i] = {first_};
    count -= u64(chains);
  }

  const u64 stride;
  u64 count = 0;

 private:
  Pieces blocks_;
  u64 first_ = 0;
};

void work(const Shoes& shoes, const Needs& needs, const Engine& engine, Team::Worker& worker, Accumulator& into) {
  const std::unique_ptr<Batch> own = make_batch(engine);
  Batch& batch = *own;
  Waiting waiting(shoes.chains, needs);
  Histogram pending;
  u64 done = 0;
  int unreported = 0;  // cards, roughly

  for (Lanes going = 0; going || waiting.any(worker);) {
    if (!going) {
      batch.shoes = int(std::min(u64(batch.lanes), waiting.count));
      batch.stride = waiting.stride, batch.fresh = ~Lanes{} >> (64 - batch.shoes);
      waiting.begin(batch.ids, batch.shoes);
    } else {  // a lane gets the next chain as soon as its own has ended
      batch.stride = 0, batch.fresh = 0;
      for (int lane = 0; lane < batch.shoes; ++lane) {
        if (going >> lane & 1) {
          if (++batch.ids[lane].turn == 0) throw std::overflow_error("a trial outlasted its 2**32 shoes");
        } else if (waiting.any(worker)) {
          waiting.begin(batch.ids + lane, 1), batch.fresh |= Lanes(1) << lane;
        }
      }
    }

    shoes.deal(engine, needs.reads, batch, pending);
    const Lanes live = going | batch.fresh;
    going = into.take(batch), pending = into.pending;
    done += u64(std::popcount(live & ~going));

    const bool piece_ended = !going && waiting.count == 0;
    if (piece_ended) engine.count_now(batch, std::exchange(pending, {})), into.end_piece();
    if (piece_ended || (unreported += shoes.plan.depth) > 4096) worker.advance(done), done = 0, unreported = 0;
  }
}

}  // namespace

std::unique_ptr<Batch> make_batch(const Engine& engine) {
  std::unique_ptr<Batch> batch(new Batch);
  // Lanes and rows that no source fills must still hold ranks and cards, since they are looked up with the rest.
  const int lanes = engine.lanes, positions = (kMaxCards + kLookAhead) * lanes;
  std::fill_n(batch->ranks, positions, 0), std::fill_n(batch->cards, positions, 0);
  std::fill_n(batch->offsets, kMaxWindows * lanes, 0);
  // Idle codes differ from lane to lane, or counting them would queue on one address.
  for (int window = 0; window < kMaxWindows; ++window)
    for (int lane = 0; lane < lanes; ++lane) batch->codes[window * lanes + lane] = Code(kIdle + lane);
  batch->lanes = lanes, batch->shoes = batch->windows = 0, batch->stride = batch->fresh = batch->last = 0;
  return batch;
}

void drive(const Shoes& shoes, const Needs& needs, Team& team, const MakeAccumulator& make) {
  std::mutex merging;
  const u64 pieces = Waiting(shoes.chains, needs).pieces();
  if (pieces == 0) return;
  team.run(pieces, [&](Team::Worker& worker) {
    const std::unique_ptr<Accumulator> accumulator = make();
    work(shoes, needs, team.engine, worker, *accumulator);
    const std::lock_guard lock(merging);
    accumulator->merge();
  });
}

}  // namespace puntobanco::kernels
