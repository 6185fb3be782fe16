#include "streaks.hpp"

namespace puntobanco::analysis {
namespace {

void add_shoe(const DealtCoup* coups, int length, Streaks& streaks) {
  u8 winners[kMaxCoups + 1];
  int decided = 0;
  for (int i = 0; i < length; ++i) {
    const Outcome outcome = Outcome::of_cell(coups[i].cell);
    winners[decided] = outcome.banker_total > outcome.player_total;
    decided += outcome.banker_total != outcome.player_total;
  }
  winners[decided] = 2;  // ends the last run

  int longest = 0;
  for (int i = 0, run = 1; i < decided; ++i) {
    const int ends = winners[i] != winners[i + 1];
    streaks[winners[i]][run] += u64(ends);
    longest = std::max(longest, run);
    run = (run & (ends - 1)) + 1;
  }
  ++streaks[2][longest];
}

}  // namespace

Streaks streaks(const Plan& plan, Range shoes, Team& team) {
  const Pieces pieces{shoes, 1024};
  Streaks total{};
  team.run(pieces.count(), [&](Team::Worker& worker) {
    const std::unique_ptr<Dealt> dealt(new Dealt);
    Streaks own{};
    while (const auto piece = worker.next())
      in_batches(pieces[*piece], 1, [&](const ShoeId* ids, int count) {
        team.engine.deal(plan, ids, count, {}, *dealt);
        for (int shoe = 0; shoe < count; ++shoe) add_shoe(dealt->coups[shoe], dealt->lengths[shoe], own);
        worker.advance(u64(count));
      });
    const std::lock_guard lock(team.merging);
    for (int row = 0; row < 3; ++row)
      for (int length = 0; length <= kMaxCoups; ++length) total[row][length] += own[row][length];
  });
  return total;
}

}  // namespace puntobanco::analysis
