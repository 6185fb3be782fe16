#include "streaks.hpp"

#include <algorithm>

namespace puntobanco::analysis {
namespace {

using namespace kernels;

constexpr std::size_t kLengths = kMaxCoups + 1;

class CountingStreaks : public Accumulator {
 public:
  CountingStreaks(const Engine& engine, std::vector<u64>& total) : engine_(engine), total_(total) {
    std::ranges::fill(ended_, kNoRun);
  }

  Lanes take(const Batch& batch) override {
    u16 last_and_longest[2 * kMaxLanes];
    engine_.runs(batch, ended_, last_and_longest);
    for (int lane = 0; lane < batch.shoes; ++lane) {
      ++runs_[last_and_longest[lane]];
      ++longest_[last_and_longest[batch.lanes + lane]];
    }
    pending = {ended_, runs_};  // The runs that ended within a shoe are counted inside the next shuffle.
    return 0;
  }

  void merge() override {
    for (std::size_t length = 0; length < kLengths; ++length) {
      total_[length] += runs_[length];
      total_[kLengths + length] += runs_[kRunCodes + length];
      total_[2 * kLengths + length] += longest_[length];
    }
  }

 private:
  static constexpr u16 kNoRun = 2 * kRunCodes;

  const Engine& engine_;
  std::vector<u64>& total_;
  alignas(64) u16 ended_[kEntries];    // by window and lane: the code of the run that ended there
  u64 runs_[kNoRun + kMaxLanes] = {};  // by code: the player's runs, the banker's, and then the codes for none
  u64 longest_[kLengths] = {};         // shoes, by their longest run
};

}  // namespace

std::vector<u64> streaks(const Shoes& shoes, Team& team) {
  std::vector<u64> total(3 * kLengths);
  drive(shoes, {Reads::codes, 4096}, team, [&] { return std::make_unique<CountingStreaks>(team.engine, total); });
  return total;
}

}  // namespace puntobanco::analysis
