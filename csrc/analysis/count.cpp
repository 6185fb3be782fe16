// The run's tables are far larger than the cache, and adding each coup to them would cost more than dealing it.
// So each thread counts in bytes of its own, with a sheet of [slot][running count][gap] for each payout. That is
// scalar work, and is done inside the next shuffle. At the end of a piece, which is of one group, the bytes are
// added to the run's tables.
#include "count.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace puntobanco::analysis {
namespace {

// A bet with more payouts than this goes straight to the run's tables, since reading its sheets would cost more.
constexpr std::size_t kMostSheets = 32;

class Counting : public Accumulator {
 public:
  Counting(const Shoes& shoes, const Engine& engine, const Filing& filing, std::span<const i64> payouts,
           const PayTable* table, CountTables& total)
      : shoes_(shoes),
        plan_(shoes.plan),
        engine_(engine),
        filing_(filing),
        table_(table),
        total_(total),
        slot_size_(u32(filing.counts * filing.gaps)),
        sheet_size_(u32(total.slots) * slot_size_ + kMaxLanes),
        payouts_(std::max<std::size_t>(payouts.size() + 1, kCodes)),
        sheet_starts_(payouts_.size()),
        sheets_(payouts.begin(), payouts.end()) {
    std::ranges::sort(sheets_);
    sheets_.erase(std::unique(sheets_.begin(), sheets_.end()), sheets_.end());
    if (sheets_.size() > kMostSheets) sheets_.clear();
    std::ranges::fill(numbers_, payouts.size());
    for (std::size_t i = 0; i < payouts.size(); ++i) {  // idle lanes keep a sheet before the first
      const std::size_t number = table ? i : code_of(int(i));
      payouts_[number] = payouts[i];
      sheet_starts_[number] = u32(std::ranges::find(sheets_, payouts[i]) - sheets_.begin() + 1) * sheet_size_;
    }
    // Most running counts never occur, and memory from calloc costs nothing until it is written.
    bytes_.reset(static_cast<u8*>(std::calloc(sheets_.size() + 1, sheet_size_)));
    if (!bytes_) throw std::bad_alloc();
  }

  Lanes take(const Batch& batch) override {
    carry();
    const int entries = batch.windows * batch.lanes;
    group_ = shoes_.group_of(batch.ids[0]);
    engine_.file(plan_, batch, filing_, places_);
    if (table_) {
      engine_.classify(plan_, batch, *table_, kinds_);
      std::copy_n(kinds_, entries, numbers_);
    }
    const u16* const numbers = table_ ? numbers_ : batch.codes;
    if (!sheets_.empty()) {
      pending = {.codes = numbers,
                 .places = places_,
                 .sheet_starts = sheet_starts_.data(),
                 .bytes = bytes_.get(),
                 .carried = carried_};
      return 0;
    }
    for (int i = 0; i < entries; ++i)
      if (sheet_starts_[numbers[i]]) add(places_[i], 1, payouts_[numbers[i]]);
    return 0;
  }

  void end_piece() override {
    carry();
    for (int count = filing_.lowest; count <= filing_.highest; ++count) add_bytes(count);
    filing_.lowest = filing_.highest = short(-filing_.least_count);
  }

 private:
  void carry() {
    for (u32* byte = carried_; *byte; *byte++ = 0)
      if (const u32 at = *byte - 1; at >= sheet_size_) add(at % sheet_size_, 256, sheets_[at / sheet_size_ - 1]);
  }

  void add(u32 place, u64 coups, i64 payout) {
    const u32 gaps = u32(total_.gaps), slot = place / slot_size_;
    CountPlane& plane = total_.planes[place % slot_size_ / gaps];
    const std::lock_guard hold(plane.lock);
    open(plane);
    for (CountCell* cell : {&plane.by_gap[slot * gaps + place % gaps], &plane.by_group[group_ * total_.slots + slot]}) {
      cell->coups += coups;
      cell->won += coups * u64(payout);
    }
  }

  void add_bytes(int count) {
    CountPlane& plane = total_.planes[std::size_t(count)];
    const std::lock_guard hold(plane.lock);
    const int gaps = total_.gaps, slots = total_.slots;
    for (std::size_t sheet = 0; sheet < sheets_.size(); ++sheet) {
      const u64 payout = u64(sheets_[sheet]);
      u8* coups = bytes_.get() + (sheet + 1) * sheet_size_ + count * gaps;
      for (int slot = 0; slot < slots; ++slot, coups += slot_size_) {
        u64 ahead[2], sum = 0;  // these bytes and a few more, which is a quick way to pass over most
        std::memcpy(ahead, coups, sizeof ahead);
        if ((ahead[0] | ahead[1]) == 0) continue;
        for (int gap = 0; gap < gaps; ++gap) sum += coups[gap];
        if (sum == 0) continue;
        open(plane);
        CountCell *const by_gap = &plane.by_gap[slot * gaps], &by_group = plane.by_group[group_ * slots + slot];
        by_group.coups += sum;
        by_group.won += sum * payout;
        for (int gap = 0; gap < gaps; ++gap) {
          by_gap[gap].coups += coups[gap];
          by_gap[gap].won += coups[gap] * payout;
        }
        std::memset(coups, 0, std::size_t(gaps));
      }
    }
  }

  void open(CountPlane& plane) const {
    if (!plane.by_gap) plane.by_gap = std::make_unique<CountCell[]>(std::size_t(total_.slots * total_.gaps));
    if (!plane.by_group) plane.by_group = std::make_unique<CountCell[]>(std::size_t(kGroups * total_.slots));
  }

  const Shoes& shoes_;
  const Plan& plan_;
  const Engine& engine_;
  Filing filing_;
  const PayTable* table_;
  CountTables& total_;
  u32 slot_size_, sheet_size_;
  std::vector<i64> payouts_;       // by code, or by kind
  std::vector<u32> sheet_starts_;  // the same
  std::vector<i64> sheets_;        // the payout of each
  std::unique_ptr<u8, void (*)(void*)> bytes_{nullptr, std::free};
  int group_ = 0;
  alignas(64) u32 places_[kEntries] = {}, kinds_[kEntries], carried_[kEntries + 1] = {};
  alignas(64) u16 numbers_[kEntries];
};

Filing filing_for(const Rules& rules, const std::array<int, kRanks>& tags) {
  Filing filing{};
  filing.lead = kLead;
  int most = 0;
  for (int rank = 0; rank < kRanks; ++rank) {
    if (tags[rank] < -127 || tags[rank] > 127) throw std::invalid_argument("tags must be from -127 to 127");
    (tags[rank] < 0 ? filing.least_count : most) += tags[rank] * kSuits * rules.decks;
    filing.tags[rank] = u8(tags[rank]);
  }
  const int turned = turned_cards(rules), lag = detail::lags(rules.last_coup) ? 1 : 0;
  filing.counts = most - filing.least_count + 1;
  filing.gaps = (turned ? 10 : 1) + 2 * lag;
  filing.least_gap = (turned ? 1 : rules.burn) - 6 * lag;
  filing.lowest = filing.highest = short(-filing.least_count);
  if (filing.counts > 10000) throw std::invalid_argument("the tags are too large for a sheet");
  return filing;
}

}  // namespace

CountTables count(const Shoes& shoes, const std::array<int, kRanks>& tags, std::span<const i64> payouts,
                  const PayTable* table, Team& team) {
  const Filing filing = filing_for(shoes.plan.rules, tags);
  if (payouts.size() != (table ? table->distinct : kCells) || payouts.size() >= 1 << 16)
    throw std::invalid_argument("there must be a payout for each cell or kind, and fewer than 65536");
  CountTables total{slots_of(shoes.plan), filing.gaps, filing.least_count,
                    std::vector<CountPlane>(std::size_t(filing.counts))};
  const Needs needs{table && table->suited ? Reads::suits : Reads::ranks, 1 << 18, true};
  drive(shoes, needs, team,
        [&] { return std::make_unique<Counting>(shoes, team.engine, filing, payouts, table, total); });
  return total;
}

}  // namespace puntobanco::analysis
