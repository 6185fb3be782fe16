#include "streaks.hpp"

#include <algorithm>

namespace puntobanco::analysis {
namespace {

using namespace kernels;

class Streaking : public Accumulator {
 public:
  Streaking(const Engine& engine, std::vector<u64>& total) : engine_(engine), total_(total) {
    std::ranges::fill(ended_, 2 * kRunCodes);
  }

  Lanes take(const Batch& batch) override {
    u16 ends[2 * kMaxLanes];
    engine_.runs(batch, ended_, ends);
    for (int lane = 0; lane < batch.shoes; ++lane) {
      ++runs_[ends[lane]];
      ++longest_[ends[batch.lanes + lane]];
    }
    pending = {ended_, runs_};
    return 0;
  }

  void merge() override {
    const u64* rows[] = {runs_, runs_ + kRunCodes, longest_};
    for (std::size_t at = 0; at < total_.size(); ++at) total_[at] += rows[at / (kMaxCoups + 1)][at % (kMaxCoups + 1)];
  }

 private:
  const Engine& engine_;
  std::vector<u64>& total_;
  alignas(64) u16 ended_[kEntries];
  u64 runs_[2 * kRunCodes + kMaxLanes] = {}, longest_[kMaxCoups + 1] = {};
};

}  // namespace

std::vector<u64> streaks(const Shoes& shoes, Team& team) {
  std::vector<u64> total(3 * (kMaxCoups + 1));
  drive(shoes, {Reads::codes, 4096}, team, [&] { return std::make_unique<Streaking>(team.engine, total); });
  return total;
}

}  // namespace puntobanco::analysis
