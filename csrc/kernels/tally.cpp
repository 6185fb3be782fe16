#include "tally.hpp"

#include <algorithm>
#include <utility>

#include "multipliers.hpp"

namespace puntobanco::kernels {
namespace {

class Tallying : public Accumulator {
 public:
  Tallying(const Shoes& shoes, const Engine& engine, std::span<const PayTable> bets, Tallied& total, std::mutex& adding)
      : shoes_(shoes),
        engine_(engine),
        bets_(bets),
        total_(total),
        adding_(adding),
        kinds_(bets.empty() ? 0 : kEntries) {
    for (const PayTable& bet : bets) payouts_.emplace_back((std::size_t(bet.distinct) + 1) * copies(bet));
  }

  Lanes take(const Batch& batch) override {
    pending = {batch.codes, by_code_};
    latest_ = batch.ids[0];
    for (std::size_t i = 0; i < bets_.size(); ++i) {
      classify(engine_, shoes_.plan, batch, bets_[i], kinds_.data());
      const std::size_t each = copies(bets_[i]), coups = std::size_t(batch.windows * batch.lanes);
      u64* const counts = payouts_[i].data();
      const u32* const kinds = kinds_.data();
#pragma GCC unroll 8
      for (std::size_t at = 0; at < coups; ++at) ++counts[kinds[at] * each + (at & (each - 1))];
    }
    return 0;
  }

  void end_piece() override {
    if (total_.cells.size() > kCells) add_to(std::size_t(shoes_.group_of(latest_)));
  }

  void merge() override { add_to(0); }

 private:
  void add_to(std::size_t group) {
    const std::lock_guard lock(adding_);
    for (int cell = 0; cell < kCells; ++cell)
      total_.cells[group * kCells + std::size_t(cell)] += std::exchange(by_code_[code_of(cell)], 0);
    for (std::size_t i = 0; i < bets_.size(); ++i)
      for (std::size_t at = 0, each = copies(bets_[i]); at < bets_[i].distinct * each; ++at)
        total_.payouts[i][group * bets_[i].distinct + at / each] += std::exchange(payouts_[i][at], 0);
  }

  // Each kind of payout is counted in this many places. Most coups lose, and each addition to one address would have
  // to wait for the one before.
  static std::size_t copies(const PayTable& bet) { return bet.distinct < 4096 ? 16 : 1; }

  const Shoes& shoes_;
  const Engine& engine_;
  std::span<const PayTable> bets_;
  Tallied& total_;
  std::mutex& adding_;
  ShoeId latest_;
  u64 by_code_[kCodes] = {};
  std::vector<u32> kinds_;
  std::vector<std::vector<u64>> payouts_;
};

}  // namespace

Reads reads_for(std::span<const PayTable> bets) {
  if (bets.empty()) return Reads::codes;
  return std::ranges::any_of(bets, &PayTable::suited) ? Reads::suits : Reads::ranks;
}

Tallied tally(const Shoes& shoes, std::span<const PayTable> bets, Team& team, bool by_group) {
  const std::size_t rows = by_group ? kGroups : 1;
  Tallied total{std::vector<u64>(rows * kCells), {}};
  for (const PayTable& bet : bets) total.payouts.emplace_back(rows * bet.distinct);
  // About the same work in a piece, however deep the shoes are dealt.
  const Needs needs{reads_for(bets), u64(kMaxLanes * (32768 / (shoes.plan.depth + 32))), by_group};
  std::mutex adding;
  drive(shoes, needs, team, [&] { return std::make_unique<Tallying>(shoes, team.engine, bets, total, adding); });
  return total;
}

}  // namespace puntobanco::kernels

puntobanco::Tally puntobanco::simulate(const Rules& rules, u64 seed, u64 shoes, u64 first_shoe, int threads) {
  kernels::Team team(*kernels::engines().front(), threads);
  const kernels::ShuffledShoes source(kernels::make_plan(rules, seed), {first_shoe, shoes});
  Tally cells;
  std::ranges::copy(kernels::tally(source, {}, team).cells, cells.begin());
  return cells;
}
