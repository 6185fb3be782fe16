#include "perfect_play.hpp"

#include <stdexcept>

namespace puntobanco::analysis {
namespace {

// The unseen cards before each coup of a batch, and the coup's slot.
struct Compositions {
  u16 counts[kBatch * kMaxCoups * kRanks];
  int slots[kBatch * kMaxCoups];
  double values[kBatch * kMaxCoups];
  int rows;

  void gather(const Plan& plan, const Dealt& dealt, int shoes, const Polynomial& polynomial) {
    const int variables = polynomial.form().variables;
    rows = 0;
    for (int shoe = 0; shoe < shoes; ++shoe) {
      u16 unseen[kRanks] = {};
      for (int rank = 0; rank < kRanks; ++rank) unseen[polynomial.variable_of(rank)] += u16(kSuits * plan.rules.decks);
      if (turned_cards(plan.rules)) --unseen[dealt.labels[0][shoe]];
      int position = dealt.coups[shoe][0].start;
      for_each_slot(plan, dealt, shoe, [&](DealtCoup coup, int slot) {
        for (; position < coup.start; ++position) --unseen[dealt.labels[position][shoe]];
        std::copy_n(unseen, variables, counts + rows * variables);
        slots[rows++] = slot;
      });
    }
  }
};

}  // namespace

std::vector<PerfectCell> perfect_play(const Plan& plan, Range shoes, const Polynomial& polynomial, double parts,
                                      Team& team) {
  const int slots = slots_of(plan);
  std::vector<PerfectCell> table(std::size_t(kGroups * slots));
  kernels::RankLabels labels{};
  for (int rank = 0; rank < kRanks; ++rank) labels.of[rank] = u8(polynomial.variable_of(rank));

  const GroupPieces pieces(shoes, 16);  // few, since one shoe of a pair bet can take a millisecond
  team.run(pieces.count(), [&](Team::Worker& worker) {
    struct Scratch {
      Dealt dealt;
      Compositions before;
      kernels::FormScratch form;
    };
    const std::unique_ptr<Scratch> scratch(new Scratch);
    Dealt& dealt = scratch->dealt;
    Compositions& before = scratch->before;
    while (const auto piece = worker.next())
      in_batches(pieces[*piece], kGroups, [&](const ShoeId* ids, int count) {
        team.engine.deal(plan, ids, count, labels, dealt);
        before.gather(plan, dealt, count, polynomial);
        polynomial.expectations(team.engine, before.counts, before.rows, scratch->form, before.values);
        worker.advance(u64(count));

        const std::lock_guard lock(team.merging);
        PerfectCell* group = &table[ids->number % kGroups * u64(slots)];
        for (int row = 0; row < before.rows; ++row) {
          const double rounded = before.values[row] * parts + 0.5;
          if (!(rounded < 0x1p62)) throw std::overflow_error("an expectation is too large to add up");
          const u64 won = u64(i64(std::max(rounded, 0.0)));
          PerfectCell& cell = group[before.slots[row]];
          cell.coups += 1, cell.bets += won > 0, cell.won += won;
        }
      });
  });
  return table;
}

}  // namespace puntobanco::analysis
