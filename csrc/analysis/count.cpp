// Each thread counts in a table of its own, by [slot][running count][gap]. The coups of one window reach only six
// slots of it: that window's page. The table is far larger than the cache, so the coups of many batches are held,
// and then counted a window at a time. At the end of a piece, which is of one group, it is added to the run's.
#include "count.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace puntobanco::analysis {
namespace {

constexpr int kPageSlots = 6;
constexpr int kHeldShoes = 4096;
constexpr int kHeldRow = kHeldShoes + 80;  // so that the rows do not share cache sets

// What one coup adds to a cell: its payout above the `bits` that count coups. An idle lane adds nothing.
struct Increments {
  int bits;
  std::vector<u64> by_number;

  Increments(std::span<const i64> payouts, const PayTable* table) : by_number(1 << kPayoutBits) {
    if (payouts.size() != (table ? table->distinct : kCells) || payouts.size() >= by_number.size())
      throw std::invalid_argument("there must be a payout for each cell or kind, and fewer than 4096");
    const auto [least, most] = std::ranges::minmax(payouts);
    if (least < -(i64(1) << 31) || most > i64(1) << 31) throw std::invalid_argument("payouts must be within 2**31");
    bits = std::min((63 - int(std::bit_width(u64(std::max(-least, most))))) / 2, 20);
    for (std::size_t i = 0; i < payouts.size(); ++i)
      by_number[table ? i : code_of(int(i))] = (u64(payouts[i]) << bits) + 1;
  }

  // A shoe adds to a cell once at most, so a piece of this many cannot overflow either part.
  u64 most_shoes() const { return (u64(1) << bits) - kMaxLanes; }
};

class Counting : public Accumulator {
 public:
  Counting(const Plan& plan, const Engine& engine, const Filing& filing, const Increments& increments,
           const PayTable* table, CountTables& total)
      : plan_(plan),
        engine_(engine),
        filing_(filing),
        increments_(increments),
        table_(table),
        total_(total),
        slot_size_(std::size_t(filing.counts * filing.gaps)),
        // Most running counts never occur, and memory from calloc costs nothing until it is written.
        cells_(static_cast<u64*>(std::calloc((kMaxCards + 3 * kPageSlots) * slot_size_, sizeof(u64))), std::free),
        held_(new u32[kMaxWindows * kHeldRow]) {
    if (!cells_) throw std::bad_alloc();
  }

  Lanes take(const Batch& batch) override {
    if (table_) engine_.classify(plan_, batch, *table_, kinds_);
    engine_.file(plan_, batch, table_ ? kinds_ : nullptr, filing_, held_.get() + shoes_, kHeldRow);
    windows_ = batch.windows, group_ = int(batch.ids[0].number % kGroups);
    if ((shoes_ += batch.shoes) > kHeldShoes - batch.lanes) count_held();
    return 0;
  }

  void end_piece() override {
    count_held();
    for (int count = filing_.lowest; count <= filing_.highest; ++count) add_to_total(count);
    filing_.lowest = filing_.highest = short(-filing_.least_count);
  }

 private:
  u64* cells_of(int slot) const { return cells_.get() + std::size_t(slot + kPageSlots) * slot_size_; }

  void count_held() {
    const u64* const increments = increments_.by_number.data();
    const int first_slot = kLead - kPageSlots * detail::lags(plan_.rules.last_coup), shoes = std::exchange(shoes_, 0);
    for (int window = 0; window < windows_; ++window) {
      u64* const page = cells_of(first_slot + 4 * window);
      const u32* const entries = held_.get() + window * kHeldRow;
#pragma GCC unroll 8
      for (int i = 0; i < shoes; ++i) page[entries[i] >> kPayoutBits] += increments[entries[i] % (1 << kPayoutBits)];
    }
  }

  void add_to_total(int count) {
    CountPlane& plane = total_.planes[std::size_t(count)];
    const std::lock_guard hold(plane.lock);
    const int slots = total_.slots, gaps = total_.gaps, bits = increments_.bits;
    const auto add = [bits](CountCell& cell, u64 packed) {
      cell.coups += packed & ((u64(1) << bits) - 1), cell.won += u64(i64(packed) >> bits);
    };
    for (int slot = 0; slot < slots; ++slot) {
      u64* const cells = cells_of(slot) + count * gaps;
      u64 sum = 0;
      for (int gap = 0; gap < gaps; ++gap) sum += cells[gap];
      if (sum == 0) continue;
      if (!plane.by_gap) plane.by_gap = std::make_unique<CountCell[]>(std::size_t(slots * gaps));
      if (!plane.by_group) plane.by_group = std::make_unique<CountCell[]>(std::size_t(kGroups * slots));
      add(plane.by_group[std::size_t(group_ * slots + slot)], sum);
      for (int gap = 0; gap < gaps; ++gap)
        add(plane.by_gap[std::size_t(slot * gaps + gap)], std::exchange(cells[gap], 0));
    }
  }

  const Plan& plan_;
  const Engine& engine_;
  Filing filing_;
  const Increments& increments_;
  const PayTable* table_;
  CountTables& total_;
  std::size_t slot_size_;
  std::unique_ptr<u64, void (*)(void*)> cells_;
  std::unique_ptr<u32[]> held_;  // by window and shoe
  int shoes_ = 0, windows_ = 0, group_ = 0;
  u32 kinds_[kMaxWindows * kMaxLanes];
};

Filing filing_for(const Rules& rules, const std::array<int, kRanks>& tags) {
  Filing filing{};
  int most = 0;
  for (int rank = 0; rank < kRanks; ++rank) {
    if (tags[rank] < -127 || tags[rank] > 127) throw std::invalid_argument("tags must be from -127 to 127");
    (tags[rank] < 0 ? filing.least_count : most) += tags[rank] * kSuits * rules.decks;
    filing.tags[rank] = u8(tags[rank]);
  }
  const int turned = turned_cards(rules), lag = detail::lags(rules.last_coup) ? 1 : 0;
  filing.counts = most - filing.least_count + 1;
  filing.gaps = (turned ? 10 : 1) + 2 * lag, filing.least_gap = (turned ? 1 : rules.burn) - 6 * lag;
  filing.lowest = filing.highest = short(-filing.least_count);
  if (kPageSlots * filing.counts >= 1 << 16) throw std::invalid_argument("the tags are too large for a page");
  return filing;
}

}  // namespace

CountTables count(const Shoes& shoes, const std::array<int, kRanks>& tags, std::span<const i64> payouts,
                  const PayTable* table, Team& team) {
  const Filing filing = filing_for(shoes.plan.rules, tags);
  const Increments increments(payouts, table);
  CountTables total{slots_of(shoes.plan), filing.gaps, filing.least_count,
                    std::vector<CountPlane>(std::size_t(filing.counts))};
  const Needs needs{table && table->suited ? Reads::suits : Reads::ranks, increments.most_shoes(), true};
  drive(shoes, needs, team,
        [&] { return std::make_unique<Counting>(shoes.plan, team.engine, filing, increments, table, total); });
  return total;
}

}  // namespace puntobanco::analysis
