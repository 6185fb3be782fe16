// The run's tables are far larger than the cache, and adding each coup to them would cost more than dealing it.
// So each thread counts coups in small tables of its own, which are called sheets. There is a sheet for each payout,
// and it has one byte for each [slot][running count][gap]. A byte that overflows is noted, and its 256 coups go to the
// run's tables. At the end of a piece of work, which is of one group, all the bytes are added to the run's tables.
//
// Adding to the bytes is scalar work, so it is left pending, and is done inside the next shuffle.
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
        sheet_payouts_(payouts.begin(), payouts.end()) {
    std::ranges::sort(sheet_payouts_);
    sheet_payouts_.erase(std::unique(sheet_payouts_.begin(), sheet_payouts_.end()), sheet_payouts_.end());
    if (sheet_payouts_.size() > kMostSheets) sheet_payouts_.clear();
    std::ranges::fill(coup_kinds_, payouts.size());
    // Lanes with no coup are counted in an extra sheet, which comes first and is never read.
    for (std::size_t i = 0; i < payouts.size(); ++i) {
      const std::size_t number = table ? i : code_of(int(i));
      payouts_[number] = payouts[i];
      sheet_starts_[number] =
          u32(std::ranges::find(sheet_payouts_, payouts[i]) - sheet_payouts_.begin() + 1) * sheet_size_;
    }
    // Most running counts never occur, and memory from calloc costs nothing until it is written.
    bytes_.reset(static_cast<u8*>(std::calloc(sheet_payouts_.size() + 1, sheet_size_)));
    if (!bytes_) throw std::bad_alloc();
  }

  Lanes take(const Batch& batch) override {
    add_overflows();
    const int entries = batch.windows * batch.lanes;
    group_ = shoes_.group_of(batch.ids[0]);
    engine_.file(plan_, batch, filing_, places_);
    if (table_) {
      engine_.classify(plan_, batch, *table_, kinds_);
      std::copy_n(kinds_, entries, coup_kinds_);
    }
    const u16* const numbers = table_ ? coup_kinds_ : batch.codes;
    if (!sheet_payouts_.empty()) {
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
    add_overflows();
    for (int count = filing_.lowest; count <= filing_.highest; ++count) flush_bytes(count);
    filing_.lowest = filing_.highest = short(-filing_.least_count);
  }

 private:
  void add_overflows() {
    // Each entry is a byte's index plus 1, and a 0 ends the list.
    for (u32* entry = carried_; *entry != 0; ++entry) {
      const u32 sheet = (*entry - 1) / sheet_size_;
      const u32 place = (*entry - 1) % sheet_size_;
      if (sheet > 0) add(place, 256, sheet_payouts_[sheet - 1]);
      *entry = 0;
    }
  }

  void add(u32 place, u64 coups, i64 payout) {
    const u32 gaps = u32(total_.gaps), slot = place / slot_size_;
    CountPlane& plane = total_.planes[place % slot_size_ / gaps];
    const std::lock_guard hold(plane.lock);
    allocate(plane);
    for (CountCell* cell : {&plane.by_gap[slot * gaps + place % gaps], &plane.by_group[group_ * total_.slots + slot]}) {
      cell->coups += coups;
      cell->won += coups * u64(payout);
    }
  }

  // Moves the bytes of one running count into the run's tables.
  void flush_bytes(int count) {
    CountPlane& plane = total_.planes[std::size_t(count)];
    const std::lock_guard hold(plane.lock);
    const int gaps = total_.gaps, slots = total_.slots;
    for (std::size_t sheet = 0; sheet < sheet_payouts_.size(); ++sheet) {
      const u64 payout = u64(sheet_payouts_[sheet]);
      u8* coups = bytes_.get() + (sheet + 1) * sheet_size_ + count * gaps;
      for (int slot = 0; slot < slots; ++slot, coups += slot_size_) {
        // Most slots are empty. Reading sixteen bytes, which covers every gap, is a quick way to pass over them.
        u64 ahead[2];
        std::memcpy(ahead, coups, sizeof ahead);
        if ((ahead[0] | ahead[1]) == 0) continue;
        u64 sum = 0;
        for (int gap = 0; gap < gaps; ++gap) sum += coups[gap];
        if (sum == 0) continue;
        allocate(plane);
        CountCell* const by_gap = &plane.by_gap[slot * gaps];
        CountCell& by_group = plane.by_group[group_ * slots + slot];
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

  void allocate(CountPlane& plane) const {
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
  std::vector<i64> payouts_;        // by code, or by kind
  std::vector<u32> sheet_starts_;   // by code, or by kind
  std::vector<i64> sheet_payouts_;  // by sheet
  std::unique_ptr<u8, void (*)(void*)> bytes_{nullptr, std::free};
  int group_ = 0;
  alignas(64) u32 places_[kEntries] = {}, kinds_[kEntries], carried_[kEntries + 1] = {};
  alignas(64) u16 coup_kinds_[kEntries];
};

Filing filing_for(const Rules& rules, const std::array<int, kRanks>& tags) {
  Filing filing{};
  filing.lead = kLead;
  int most = 0;
  for (int rank = 0; rank < kRanks; ++rank) {
    if (tags[rank] < -127 || tags[rank] > 127) throw std::invalid_argument("tags must be from -127 to 127");
    const int all_copies = tags[rank] * kSuits * rules.decks;
    filing.least_count += std::min(all_copies, 0);
    most += std::max(all_copies, 0);
    filing.tags[rank] = u8(tags[rank]);
  }
  const int turned = turned_cards(rules), lag = detail::lags(rules.last_coup) ? 1 : 0;
  filing.counts = most - filing.least_count + 1;
  // A turned card hides 1 to 10 others. Where the ending lags, the coup before had 4 to 6 cards.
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
