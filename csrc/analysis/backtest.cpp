#include "backtest.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace puntobanco::analysis {
namespace {

// Prices what a trial staked by its bets' expectations. It rounds just as its twin does, which is
// python/puntobanco/_betting/theoretical.py: the stakes on bets of one expectation are added exactly, and the products
// are added from the lowest expectation up.
class Theoretical {
 public:
  // `bets` has the number of each stake's bet.
  Theoretical(const Lineup& lineup, const std::vector<int>& bets) : lineup_(lineup) {
    std::map<double, std::vector<std::size_t>> by_mean;
    for (std::size_t stake = 0; stake < bets.size(); ++stake)
      by_mean[lineup.bets[std::size_t(bets[stake])].mean].push_back(stake);
    stakes_by_mean_.assign(by_mean.begin(), by_mean.end());
  }

  double of(const std::vector<Stake>& stakes, const Purses& purses, int lane) const {
    const double parts = lineup_.terms.parts;
    double on_first = purses.staked[lane];
    for (std::size_t stake = 1; stake < stakes.size(); ++stake) on_first -= stakes[stake].total[lane] * parts;

    double sum = 0;
    for (const auto& [mean, numbers] : stakes_by_mean_) {
      double staked = 0;
      for (const std::size_t stake : numbers) staked += stake == 0 ? on_first : stakes[stake].total[lane] * parts;
      sum += mean * (staked / double(lineup_.parts_a_unit));
    }
    return sum;
  }

 private:
  const Lineup& lineup_;
  std::vector<std::pair<double, std::vector<std::size_t>>> stakes_by_mean_;
};

class Backtesting final : public BettingLoop {
 public:
  Backtesting(const Lineup& lineup, const Shoes& shoes, const Engine& engine, const TrialColumns& columns)
      : BettingLoop(lineup, shoes, engine, false),
        first_(shoes.chains.first),
        columns_(columns),
        theoretical_(lineup, bets_) {}

 private:
  void finished(const Batch& batch, Lanes lanes) override {
    for_each_lane(lanes, [&](int lane) { write_row(batch.ids[lane].number - first_, lane); });
  }

  void write_row(u64 row, int lane) const {
    columns_.ending[row] = ending_of(lane);
    if (columns_.ending[row] == Ending::outgrown) return;
    const double unit = double(lineup_.parts_a_unit), bankroll = purses_.bankroll[lane];
    columns_.final[row] = with_reserve(bankroll);
    columns_.peak[row] = with_reserve(purses_.peak[lane]);
    columns_.theoretical[row] = theoretical_.of(stakes_, purses_, lane);
    columns_.gain[row] = (bankroll - lineup_.bankroll) / unit;
    columns_.staked[row] = purses_.staked[lane] / unit;
    columns_.drawdown[row] = purses_.drawdown[lane] / unit;
    columns_.length[row] = i64(purses_.length[lane]);
    columns_.risk[row] = float(std::sqrt(std::max(purses_.variance[lane], 0.0)));
  }

  // The whole bankroll, in units, of which a lane holds so many parts.
  double with_reserve(double held) const {
    return lineup_.reserve ? lineup_.in_units(lineup_.reserve + i64(held)) : held / double(lineup_.parts_a_unit);
  }

  const u64 first_;
  const TrialColumns columns_;
  const Theoretical theoretical_;
};

// Hands each batch to every backtest's loop. A lane keeps its chain until the trials of all of them are over.
class SideBySide final : public Accumulator {
 public:
  SideBySide(std::span<const Backtest> backtests, const Shoes& shoes, const Engine& engine) {
    for (const Backtest& backtest : backtests)
      loops_.push_back(std::make_unique<Backtesting>(*backtest.lineup, shoes, engine, backtest.columns));
  }

  Lanes take(const Batch& batch) override {
    Lanes going = 0;
    for (const auto& loop : loops_) {
      loop->worker = worker;
      going |= loop->take(batch);
    }
    return going;
  }

 private:
  std::vector<std::unique_ptr<Backtesting>> loops_;
};

}  // namespace

void trials(const Shoes& shoes, std::span<const Backtest> backtests, Team& team) {
  Needs needs{Reads::codes, std::clamp<u64>(shoes.chains.count / u64(team.threads), 1, kMaxLanes)};
  for (const Backtest& backtest : backtests) {
    backtest.lineup->check();
    needs.reads = std::max(needs.reads, backtest.lineup->reads());
  }
  drive(shoes, needs, team, [&] { return std::make_unique<SideBySide>(backtests, shoes, team.engine); });
}

}  // namespace puntobanco::analysis
