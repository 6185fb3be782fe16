#include "count.hpp"

#include <stdexcept>

namespace puntobanco::analysis {

void Planes::absorb(Planes& other) {
  for (std::size_t i = 0; i < planes_.size(); ++i) {
    auto theirs = std::move(other.planes_[i]);
    if (!planes_[i]) planes_[i] = std::move(theirs);
    for (int cell = 0; theirs && cell < cells_; ++cell)
      planes_[i][cell].coups += theirs[cell].coups, planes_[i][cell].won += theirs[cell].won;
  }
}

std::pair<int, int> Planes::occurring() const {
  int least = 0, most = 0;
  bool any = false;
  for (std::size_t i = 0; i < planes_.size(); ++i) {
    if (!planes_[i]) continue;
    most = least_ + int(i);
    if (!any) least = most, any = true;
  }
  return {least, most};
}

namespace {

struct Scratch {
  Dealt dealt;
  short sums[kMaxCards + 1][kBatch];  // of the tags before each position, seen or not

  void sum_tags(int depth) {
    std::fill_n(sums[0], kBatch, short(0));
    for (int position = 0; position < depth; ++position)
      for (int shoe = 0; shoe < kBatch; ++shoe)
        sums[position + 1][shoe] = short(sums[position][shoe] + static_cast<signed char>(dealt.labels[position][shoe]));
  }
};

}  // namespace

CountTables count(const Plan& plan, Range shoes, const std::array<int, kRanks>& tags,
                  const std::array<i64, kCells>& payouts, Team& team) {
  const Rules& rules = plan.rules;
  kernels::RankLabels labels{};
  int least = 0, most = 0;
  for (int rank = 0; rank < kRanks; ++rank) {
    if (tags[rank] < -127 || tags[rank] > 127) throw std::invalid_argument("tags must be from -127 to 127");
    (tags[rank] < 0 ? least : most) += tags[rank] * kSuits * rules.decks;
    labels.of[rank] = u8(tags[rank]);
  }
  if (most - least > 32767) throw std::invalid_argument("the tags are too large for a 16-bit running count");

  const int turned = turned_cards(rules), slots = slots_of(plan), lag = detail::lags(rules.last_coup) ? 1 : 0;
  const int gaps = (turned ? 10 : 1) + 2 * lag, least_gap = (turned ? 1 : rules.burn) - 6 * lag;
  CountTables tables{slots, gaps, {least, most, slots * gaps}, {least, most, kGroups * slots}};
  std::mutex group_locks[kGroups];

  const GroupPieces pieces(shoes, 2048);  // many, so that a group's cells stay in the cache
  team.run(pieces.count(), [&](Team::Worker& worker) {
    const auto scratch = std::make_unique<Scratch>();
    Planes by_gap(least, most, slots * gaps);
    std::vector<CountCell*> group_rows(std::size_t(most - least + 1));  // this group's part of each shared plane

    while (const auto piece = worker.next()) {
      const Range range = pieces[*piece];
      const int group = int(range.first % kGroups);
      const std::lock_guard hold(group_locks[group]);
      std::fill(group_rows.begin(), group_rows.end(), nullptr);
      const auto group_row = [&](int running) {
        CountCell*& row = group_rows[std::size_t(running - least)];
        if (!row) [[unlikely]] {
          const std::lock_guard lock(team.merging);
          row = tables.by_group.at(running) + group * slots;
        }
        return row;
      };

      in_batches(range, kGroups, [&](const ShoeId* ids, int count) {
        team.engine.deal(plan, ids, count, labels, scratch->dealt);
        scratch->sum_tags(plan.depth);
        for (int shoe = 0; shoe < count; ++shoe) {
          const int burnt = scratch->dealt.coups[shoe][0].start;
          const int hidden_tags = scratch->sums[burnt][shoe] - scratch->sums[turned][shoe];
          const int to_gap = burnt - turned - kLead - least_gap;
          for_each_slot(plan, scratch->dealt, shoe, [&](DealtCoup coup, int slot) {
            const int running = scratch->sums[coup.start][shoe] - hidden_tags;
            const u64 won = u64(payouts[coup.cell]);
            for (CountCell* cell :
                 {by_gap.at(running) + slot * gaps + (slot - coup.start + to_gap), group_row(running) + slot})
              cell->coups += 1, cell->won += won;
          });
        }
        worker.advance(u64(count));
      });
    }
    const std::lock_guard lock(team.merging);
    tables.by_gap.absorb(by_gap);
  });
  return tables;
}

}  // namespace puntobanco::analysis
