#include "driver.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

namespace puntobanco::kernels {
namespace {

// The shoe numbers that a thread has taken and has not yet begun.
//
// The run's numbers are cut into blocks. If the accumulator needs each piece to be of one group, a block makes kGroups
// pieces, each with every kGroups-th chain. Otherwise a block is one piece, and chains count as one shoe long.
class PieceOfWork {
 public:
  PieceOfWork(const Shoes& shoes, const Needs& needs)
      : numbers_(shoes.chains),
        chain_length_(needs.grouped ? shoes.chain_length : 1),
        groups_(needs.grouped ? kGroups : 1),
        blocks_{{numbers_.first / chain_length_,
                 numbers_.count ? last() / chain_length_ - numbers_.first / chain_length_ + 1 : 0},
                std::max<u64>(needs.piece / chain_length_, 1) * groups_} {}

  u64 pieces() const { return blocks_.count() * groups_; }
  // The step from each of a piece's numbers to the next, or 0 if they are not evenly spaced.
  u64 stride() const { return chain_length_ == 1 ? groups_ : 0; }

  // Takes another piece if it has to. Returns false when none is left.
  bool has_more(Team::Worker& worker) {
    while (count == 0) {
      const auto number = worker.next();
      if (!number) return false;
      const Range block = blocks_[*number / groups_];
      const u64 skipped = *number % groups_;  // the block's chains before this piece's first
      const u64 chains = (block.count + groups_ - 1 - skipped) / groups_;
      if (chains == 0) continue;
      const u64 start = (block.first + skipped) * chain_length_,
                last_start = start + (chains - 1) * groups_ * chain_length_;
      next_ = std::max(start, numbers_.first);
      left_in_chain_ = chain_length_ - (next_ - start);
      // The run may begin inside the first chain, and end inside the last.
      count = (chains - 1) * chain_length_ + std::min(chain_length_ - 1, last() - last_start) + 1 - (next_ - start);
    }
    return true;
  }

  // Hands out the next numbers.
  void begin(ShoeId* ids, int shoes) {
    count -= u64(shoes);
    if (chain_length_ == 1) {
      for (int i = 0; i < shoes; ++i, next_ += groups_) ids[i] = {next_};
      return;
    }
    for (int i = 0; i < shoes; ++i) {
      ids[i] = {next_++};
      if (--left_in_chain_ == 0) {
        next_ += (groups_ - 1) * chain_length_;
        left_in_chain_ = chain_length_;
      }
    }
  }

  u64 count = 0;  // of the numbers that are left

 private:
  u64 last() const { return numbers_.first + numbers_.count - 1; }

  const Range numbers_;
  const u64 chain_length_, groups_;
  const Pieces blocks_;
  u64 next_ = 0, left_in_chain_ = 0;
};

// One thread's loop: it gives each lane a shoe, has the batch dealt, and hands it to the accumulator.
void work(const Shoes& shoes, const Needs& needs, const Engine& engine, Team::Worker& worker, Accumulator& into) {
  const std::unique_ptr<Batch> own = make_batch(engine);
  Batch& batch = *own;
  PieceOfWork piece(shoes, needs);
  const Dealer deal = shoes.dealer(needs, engine, worker);
  Histogram pending;
  u64 done = 0;
  int cards_since_report = 0;  // in one lane

  Lanes continuing = 0;  // the lanes that want the next shoe of their chain
  while (continuing || piece.has_more(worker)) {
    if (!continuing) {
      batch.shoes = int(std::min(u64(batch.lanes), piece.count));
      batch.stride = piece.stride();
      batch.fresh = ~Lanes{} >> (64 - batch.shoes);
      piece.begin(batch.ids, batch.shoes);
    } else {  // a lane gets the next chain as soon as its own has ended
      batch.stride = 0;
      batch.fresh = 0;
      for (int lane = 0; lane < batch.shoes; ++lane) {
        if (continuing >> lane & 1) {
          if (++batch.ids[lane].turn == 0) throw std::overflow_error("a trial outlasted its 2**32 shoes");
        } else if (piece.has_more(worker)) {
          piece.begin(batch.ids + lane, 1);
          batch.fresh |= Lanes(1) << lane;
        }
      }
    }

    deal(batch, pending);
    const Lanes live = continuing | batch.fresh;
    continuing = into.take(batch);
    pending = into.pending;
    done += u64(std::popcount(live & ~continuing));

    const bool piece_ended = !continuing && piece.count == 0;
    if (piece_ended) {
      engine.count_now(batch, std::exchange(pending, {}));
      into.end_piece();
    }
    cards_since_report += shoes.plan.depth;
    if (piece_ended || cards_since_report > 4096) {
      worker.advance(done);
      done = 0;
      cards_since_report = 0;
    }
  }
}

}  // namespace

void drive(const Shoes& shoes, const Needs& needs, Team& team, const MakeAccumulator& make) {
  std::mutex merging;
  const u64 pieces = PieceOfWork(shoes, needs).pieces();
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
