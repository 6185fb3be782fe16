#include "backtest.hpp"

#include <algorithm>
#include <cmath>

namespace puntobanco::analysis {
namespace {

class Backtesting final : public BettingLoop {
 public:
  Backtesting(const Lineup& lineup, const Shoes& shoes, const Engine& engine, const TrialColumns& columns)
      : BettingLoop(lineup, shoes, engine, false), first_(shoes.chains.first), columns_(columns) {}

 private:
  void finished(const Batch& batch, Lanes lanes) override {
    for_each_lane(lanes, [&](int lane) { write_row(batch.ids[lane].number - first_, lane); });
  }

  void write_row(u64 row, int lane) const {
    columns_.ending[row] = ending_of(lane);
    if (columns_.ending[row] == Ending::outgrown) return;
    const double unit = double(lineup_.parts_a_unit), bankroll = purses_.bankroll[lane];
    columns_.final[row] = lineup_.reserve ? lineup_.in_units(lineup_.reserve + i64(bankroll)) : bankroll / unit;
    columns_.gain[row] = (bankroll - lineup_.bankroll) / unit;
    columns_.staked[row] = purses_.staked[lane] / unit;
    columns_.drawdown[row] = purses_.drawdown[lane] / unit;
    columns_.length[row] = i64(purses_.length[lane]);
    columns_.risk[row] = float(std::sqrt(std::max(purses_.variance[lane], 0.0)));
  }

  const u64 first_;
  const TrialColumns columns_;
};

}  // namespace

void trials(const Shoes& shoes, const Lineup& lineup, Team& team, const TrialColumns& columns) {
  lineup.check();
  const Needs needs{lineup.reads(), std::clamp<u64>(shoes.chains.count / u64(team.threads), 1, kMaxLanes)};
  drive(shoes, needs, team, [&] { return std::make_unique<Backtesting>(lineup, shoes, team.engine, columns); });
}

}  // namespace puntobanco::analysis
