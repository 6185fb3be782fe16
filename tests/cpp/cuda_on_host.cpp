// The GPU kernel, unchanged, on the host: a block's threads are real threads, and blocks run in turn.
#include <atomic>
#include <barrier>
#include <thread>
#include <vector>

namespace {

struct Dimension {
  unsigned x;
};
thread_local Dimension threadIdx;
Dimension blockIdx, blockDim, gridDim;
std::barrier<>* block_barrier;

void __syncthreads() { block_barrier->arrive_and_wait(); }

template <class T>
void atomicAdd(T* total, T amount) {
  std::atomic_ref(*total).fetch_add(amount);
}

}  // namespace

#define __global__
#define __shared__ static
#include "tally.cu"

extern "C" void launch(unsigned blocks, unsigned threads, int decks, int cut_low, int cut_high, int last_coup, int burn,
                       int deal, int max_coups, u64 seed, u64 first, u32 shoes, u64* cells) {
  gridDim = {blocks}, blockDim = {threads};
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
    std::barrier<> barrier(threads);
    block_barrier = &barrier;
    std::vector<std::thread> block;
    for (unsigned thread = 0; thread < threads; ++thread)
      block.emplace_back([=] {
        threadIdx = {thread};
        tally(decks, cut_low, cut_high, last_coup, burn, deal, max_coups, seed, first, shoes, cells);
      });
    for (std::thread& thread : block) thread.join();
  }
}
