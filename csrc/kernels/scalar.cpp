// The scalar engine: the game's headers, in a batch of one lane.
#include <cmath>

#include "kernels/lanes/prelude.hpp"
#include "replay.hpp"

namespace puntobanco::kernels {
namespace {

constexpr int kLanes = 1;
using U8 = u8;
using I32 = int;
using F32 = float;
using F64 = double;

#include "portable/choose.inl"
#include "portable/counting.inl"

PB_INLINE F64 round_down(F64 number) { return std::floor(number); }
PB_INLINE int nonzero_bits(F64 number) { return number != 0; }
PB_INLINE const u8* repeated(const u8 (&bytes)[16]) { return bytes; }
PB_INLINE U8 lookup(const u8* table, U8 index) { return table[index]; }

void shuffle(const Plan& plan, bool suits, Batch& batch, const Histogram& pending) {
  count_now(batch, pending);
  const int depth = plan.depth;
  if (suits) {
    Shuffle draw(plan.rules.decks, plan.seed, batch.ids[0]);
    for (int position = 0; position < depth; ++position) {
      batch.cards[position] = draw();
      batch.ranks[position] = u8(rank_of(batch.cards[position]));
    }
    return;
  }
  detail::RankShuffle draw(plan.rules.decks, plan.seed, batch.ids[0]);
  for (int position = 0; position < depth; ++position) batch.ranks[position] = u8(draw.next().rank);
}

void play(const Plan& plan, Batch& batch) {
  Card cards[kMaxCards];
  for (int position = 0; position < plan.depth; ++position) cards[position] = Card(kSuits * batch.ranks[position]);
  batch.windows = (plan.depth - 6) / 4 + 1;
  for (int window = 0; window < batch.windows; ++window) batch.codes[window] = kIdle;
  replay(plan, batch.ids[0], cards, [&](const Coup& coup, int start) {
    batch.codes[start / 4] = code_of(coup.cell());
    batch.offsets[start / 4] = u8(start % 4);
  });
}

void rows(const Plan& plan, const Batch& batch, Card* cards) {
  std::memcpy(cards, batch.cards, std::size_t(plan.rules.cards()));
}

void columns(const Plan& plan, const Card* cards, int, Batch& batch) {
  for (int position = 0, end = plan.rules.cards(); position < end; ++position) {
    batch.cards[position] = cards[position];
    batch.ranks[position] = u8(rank_of(cards[position]));
  }
}

PB_INLINE void merge_eight(const u8* upper, const u8* lower, const u8* sources, u8* to) {
  u8 both[16];
  std::memcpy(both, upper, 8);
  std::memcpy(both + 8, lower, 8);
  for (int i = 0; i < 8; ++i) to[i] = both[sources[i]];
}

#include "portable/all.inl"

}  // namespace

constinit const Engine kScalar = engine_named("scalar");

}  // namespace puntobanco::kernels
