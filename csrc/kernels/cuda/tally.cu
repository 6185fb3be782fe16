// The GPU engine: a shoe to a thread. NVRTC compiles this at run time, with unmarked functions as device code.
//
// The game comes from the same headers as the scalar engine, whose pack is four 32-bit words and so stays in
// registers. Each block counts in shared memory, in 32 bits: a launch must have at most 2^24 shoes.
#include "puntobanco/shoe.hpp"

using namespace puntobanco;

extern "C" __global__ void tally(int decks, int cut_low, int cut_high, int last_coup, int burn, int deal, int max_coups,
                                 u64 seed, u64 first, u32 shoes, u64* cells) {
  __shared__ u32 counts[kCells];
  for (u32 cell = threadIdx.x; cell < kCells; cell += blockDim.x) counts[cell] = 0;
  __syncthreads();

  const Rules rules{decks, cut_low, cut_high, LastCoup(last_coup), burn, Deal(deal), max_coups};
  for (u32 shoe = blockIdx.x * blockDim.x + threadIdx.x; shoe < shoes; shoe += gridDim.x * blockDim.x)
    for_each_outcome(rules, seed, {first + shoe},
                     [&](const Outcome& outcome) { atomicAdd(&counts[outcome.cell()], 1u); });
  __syncthreads();

  for (u32 cell = threadIdx.x; cell < kCells; cell += blockDim.x)
    if (counts[cell]) atomicAdd(&cells[cell], u64(counts[cell]));
}
