#include "tally.hpp"

namespace puntobanco {

Tally kernels::tally(const Plan& plan, Range shoes, Team& team) {
  // About the same work in a piece, however deep the shoes are dealt: enough to hide an engine's setting up.
  const Pieces pieces{shoes, u64(kBatch * (32768 / (plan.depth + 32)))};
  Tally total{};
  team.run(pieces.count(), [&](Team::Worker& worker) {
    Tally own{};
    while (const auto piece = worker.next()) {
      const Range range = pieces[*piece];
      team.engine.tally(plan, range.first, range.count, own.data());
      worker.advance(range.count);
    }
    const std::lock_guard lock(team.merging);
    for (int cell = 0; cell < kCells; ++cell) total[cell] += own[cell];
  });
  return total;
}

Tally simulate(const Rules& rules, u64 seed, u64 shoes, u64 first_shoe, int threads) {
  kernels::Team team(*kernels::engines().front(), threads);
  return kernels::tally(kernels::make_plan(rules, seed), {first_shoe, shoes}, team);
}

}  // namespace puntobanco
