#include "count.hpp"

#include <cstring>
#include <stdexcept>

namespace puntobanco::analysis {
namespace {

// A bet's distinct payouts, and which of them each cell pays.
struct Payouts {
  std::vector<u64> distinct;
  u16 which[kCells];

  explicit Payouts(const std::array<i64, kCells>& payouts) {
    for (int cell = 0; cell < kCells; ++cell) {
      const auto found = std::find(distinct.begin(), distinct.end(), u64(payouts[cell]));
      which[cell] = u16(found - distinct.begin());
      if (found == distinct.end()) distinct.push_back(u64(payouts[cell]));
    }
  }
};

// One thread's count of one group's coups, a byte to each running count, payout, slot and gap.
// The shared tables are far larger than the cache, and adding each coup to them would cost more than dealing it.
class Notepad {
 public:
  Notepad(CountTables& tables, const Payouts& payouts)
      : tables_(tables),
        payouts_(payouts),
        kinds_(payouts.distinct.size()),
        page_size_(std::size_t(tables.slots * tables.gaps + 7) / 8 * 8),
        pages_(tables.planes.size() * kinds_) {}

  // Where to note one coup.
  struct Mark {
    u8* count;
    u32 page, place;
  };

  // Finding the places and adding to them are separate loops, so that the additions' cache misses overlap.
  template <class FindAll>
  void note(FindAll&& find_all) {
    Mark marks[kMaxCoups];
    Mark* end = marks;
    const std::unique_ptr<u8[]>* const pages = pages_.data();
    const u32 kinds = u32(kinds_);
    find_all([&, which = payouts_.which](int plane, int cell, int place) {
      const u32 page = u32(plane) * kinds + which[cell];
      if (!pages[page]) [[unlikely]]
        open(page);
      *end++ = {pages[page].get() + place, page, u32(place)};
    });
    for (const Mark* mark = marks; mark != end; ++mark)
      if (++*mark->count == 0) [[unlikely]]
        carry(*mark);
    if (open_.size() > kMostPages) close_all();
  }

  int group = 0;  // change it only after `flush`

  void flush() {
    for (const std::size_t page : open_) {
      const Target target(*this, page);
      for (std::size_t start = 0; start < page_size_; start += 8) {
        u8* counts = &pages_[page][start];
        u64 any;
        std::memcpy(&any, counts, 8);
        if (any == 0) continue;
        const int end = std::min(int(start) + 8, tables_.slots * tables_.gaps);
        for (int place = int(start); place < end; ++place) target.add(place, counts[place - int(start)]);
        std::memset(counts, 0, 8);
      }
    }
  }

 private:
  // A page's cells in the shared tables, locked.
  class Target {
   public:
    Target(Notepad& pad, std::size_t page)
        : plane_(pad.tables_.planes[page / pad.kinds_]),
          hold_(plane_.lock),
          payout_(pad.payouts_.distinct[page % pad.kinds_]) {
      const int slots = pad.tables_.slots, gaps = pad.tables_.gaps;
      if (!plane_.by_gap) plane_.by_gap = std::make_unique<CountCell[]>(std::size_t(slots * gaps));
      if (!plane_.by_group) plane_.by_group = std::make_unique<CountCell[]>(std::size_t(kGroups * slots));
      by_gap_ = plane_.by_gap.get(), by_slot_ = &plane_.by_group[std::size_t(pad.group * slots)];
      per_gaps_ = (u64(1) << 32) / u64(gaps) + 1;
    }

    void add(int place, u64 coups) const {
      for (CountCell* cell : {by_gap_ + place, by_slot_ + (u64(place) * per_gaps_ >> 32)})
        cell->coups += coups, cell->won += coups * payout_;
    }

   private:
    CountPlane& plane_;
    std::lock_guard<std::mutex> hold_;
    u64 payout_, per_gaps_;  // the second divides by multiplying
    CountCell *by_gap_, *by_slot_;
  };

  [[gnu::noinline]] void open(std::size_t page) {
    pages_[page] = std::make_unique<u8[]>(page_size_);
    open_.push_back(page);
  }

  [[gnu::noinline]] void carry(const Mark& mark) { Target(*this, mark.page).add(int(mark.place), 256); }

  void close_all() {
    flush();
    for (const std::size_t page : open_) pages_[page].reset();
    open_.clear();
  }

  static constexpr std::size_t kMostPages = 8192;  // bounds the memory for a bet with very many payouts

  CountTables& tables_;
  const Payouts& payouts_;
  std::size_t kinds_, page_size_;
  std::vector<std::unique_ptr<u8[]>> pages_;
  std::vector<std::size_t> open_;
};

struct Scratch {
  Dealt dealt;
  short sums[kMaxCards + 1][kBatch];  // of the tags before each position, seen or not

  void sum_tags(int depth) {
    for (int position = 0; position < depth; ++position)
      for (int shoe = 0; shoe < kBatch; ++shoe)
        sums[position + 1][shoe] = short(sums[position][shoe] + static_cast<signed char>(dealt.labels[position][shoe]));
  }
};

}  // namespace

CountTables count(const Plan& plan, Range shoes, const std::array<int, kRanks>& tags,
                  const std::array<i64, kCells>& payouts_by_cell, Team& team) {
  const Rules& rules = plan.rules;
  kernels::RankLabels labels{};
  int least = 0, most = 0;
  for (int rank = 0; rank < kRanks; ++rank) {
    if (tags[rank] < -127 || tags[rank] > 127) throw std::invalid_argument("tags must be from -127 to 127");
    (tags[rank] < 0 ? least : most) += tags[rank] * kSuits * rules.decks;
    labels.of[rank] = u8(tags[rank]);
  }
  if (most - least > 32767) throw std::invalid_argument("the tags are too large for a 16-bit running count");

  const int turned = turned_cards(rules), lag = detail::lags(rules.last_coup) ? 1 : 0;
  const int gaps = (turned ? 10 : 1) + 2 * lag, least_gap = (turned ? 1 : rules.burn) - 6 * lag;
  CountTables tables{slots_of(plan), gaps, least, std::vector<CountPlane>(std::size_t(most - least + 1))};
  const Payouts payouts(payouts_by_cell);

  const GroupPieces pieces(shoes, 65536);  // many, so that flushing is a small part of a piece
  team.run(pieces.count(), [&](Team::Worker& worker) {
    const auto scratch = std::make_unique<Scratch>();
    Notepad notepad(tables, payouts);
    while (const auto piece = worker.next()) {
      notepad.group = int(pieces[*piece].first % kGroups);
      in_batches(pieces[*piece], kGroups, [&](const ShoeId* ids, int count) {
        team.engine.deal(plan, ids, count, labels, scratch->dealt);
        scratch->sum_tags(plan.depth);
        for (int shoe = 0; shoe < count; ++shoe) {
          const auto* sums = scratch->sums;
          const int burnt = scratch->dealt.coups[shoe][0].start;
          const int to_plane = sums[turned][shoe] - sums[burnt][shoe] - least;  // hidden cards are not counted
          const int to_gap = burnt - turned - kLead - least_gap;
          notepad.note([&](auto&& mark) {
            for_each_slot(plan, scratch->dealt, shoe, [&](DealtCoup coup, int slot) {
              mark(sums[coup.start][shoe] + to_plane, coup.cell, slot * gaps + slot - coup.start + to_gap);
            });
          });
        }
        worker.advance(u64(count));
      });
      notepad.flush();
    }
  });
  return tables;
}

}  // namespace puntobanco::analysis
