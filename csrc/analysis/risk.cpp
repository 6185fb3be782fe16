#include "risk.hpp"

#include <bit>
#include <cmath>
#include <stdexcept>

namespace puntobanco::analysis {
namespace {

// To kAmountBits, with halves away from 0, as a float's bits.
u64 rounded(double amount) {
  constexpr int kDropped = 24 - kAmountBits;
  return (std::bit_cast<u32>(float(amount)) + (1u << (kDropped - 1))) >> kDropped << kDropped;
}

class Risking final : public BettingLoop {
 public:
  Risking(const Lineup& lineup, const Shoes& shoes, const Engine& engine, bool independent_shoes, RiskTotals& total)
      : BettingLoop(lineup, shoes, engine, true),
        shoes_(shoes),
        independent_shoes_(independent_shoes),
        unpriced_(lineup.bets.size()),
        total_(total) {}

  void end_piece() override {
    for (auto& group : own_.by_group)
      for (Wide& sum : group) sum.carry();
  }

  void merge() override {
    for (std::size_t group = 0; group < kGroups; ++group)
      for (std::size_t sum = 0; sum < kRiskSums; ++sum) total_.by_group[group][sum].add(own_.by_group[group][sum]);
    for (const auto& [result, shoes] : own_.shoe_results) total_.shoe_results[result] += shoes;
    for (std::size_t set = 0; set < kChainSets; ++set) {
      total_.shoes_by_set[set] += own_.shoes_by_set[set];
      total_.won_by_set[set].add(own_.won_by_set[set]);
    }
    total_.unfinished.insert(total_.unfinished.end(), own_.unfinished.begin(), own_.unfinished.end());
  }

 private:
  // What is kept of the shoe in a lane, besides its purse. The first four are as in `RiskSum`.
  struct Shoe {
    i64 bet_on = 0, by_results = 0;
    Wide expected, settled;
    double needed = 0;  // the least bankroll that would have covered every stake
  };

  // The stakes on one bet that wait for their expectations, which are quicker to work out many at a time.
  struct Unpriced {
    static constexpr int kRows = 256;
    Counts unseen[kRows];
    i64 chips[kRows];
    int lanes[kRows];
    int rows = 0;
  };

  void settled() override {
    Lanes bet_on = 0;
    for (std::size_t i = 0; i < stakes_.size(); ++i) {
      const Lanes staked = engine_.betting.lanes_with(watcher_.window(), stakes_[i].taken);
      for_each_lane(staked, [&](int lane) { add_stake(stakes_[i], std::size_t(bets_[i]), lane); });
      bet_on |= staked;
    }
    for_each_lane(bet_on, [&](int lane) {
      double cost = 0, before = purses_.bankroll[lane];
      for (const Stake& stake : stakes_) {
        cost += stake.taken[lane] * stake.cost;
        before -= stake.won[lane];
      }
      Shoe& shoe = in_lane_[lane];
      ++shoe.bet_on;
      shoe.needed = std::max(shoe.needed, lineup_.bankroll - before + cost);
    });
  }

  void add_stake(const Stake& stake, std::size_t bet, int lane) {
    if (!lineup_.bets[bet].by_expectation) {
      in_lane_[lane].settled.add(i64(stake.won[lane]));
      in_lane_[lane].by_results += i64(stake.taken[lane]);
      return;
    }
    Unpriced& unpriced = unpriced_[bet];
    unpriced.unseen[unpriced.rows] = watcher_.unseen_for(lineup_.bets[bet], lane);
    unpriced.chips[unpriced.rows] = i64(stake.taken[lane]);
    unpriced.lanes[unpriced.rows] = lane;
    if (++unpriced.rows == Unpriced::kRows) price(bet);
  }

  void price(std::size_t bet) {
    Unpriced& unpriced = unpriced_[bet];
    double values[Unpriced::kRows];
    watcher_.expectations(lineup_.bets[bet], unpriced.unseen, unpriced.rows, values);
    for (int row = 0; row < unpriced.rows; ++row) {
      const double steps = std::floor(values[row] * kExpectationSteps + 0.5);
      if (!(std::abs(steps) < 0x1p62)) throw std::overflow_error("an expectation is too large to add up");
      in_lane_[unpriced.lanes[row]].expected.add_product(unpriced.chips[row], i64(steps));
    }
    unpriced.rows = 0;
  }

  void finished(const Batch& batch, Lanes lanes) override {
    for (std::size_t bet = 0; bet < unpriced_.size(); ++bet) price(bet);
    for_each_lane(lanes, [&](int lane) {
      if (ending_of(lane) == Ending::length)
        add_shoe(batch.ids[lane], lane);
      else
        own_.unfinished.push_back(batch.ids[lane].number);
      in_lane_[lane] = {};
    });
  }

  void add_shoe(ShoeId id, int lane) {
    const Shoe& shoe = in_lane_[lane];
    const double unit = double(lineup_.parts_a_unit);
    const i64 won = i64(purses_.bankroll[lane] - lineup_.bankroll);
    const double deviation = std::sqrt(std::max(purses_.variance[lane], 0.0)) * unit;
    const i64 implied = i64(deviation < 0x1p61 ? deviation + 0.5 : 0x1p61);

    auto& sums = own_.by_group[std::size_t(shoes_.group_of(id))];
    sums[kShoes].add(1);
    sums[kCoups].add(i64(purses_.length[lane]));
    sums[kBetOn].add(shoe.bet_on);
    sums[kStaked].add(i64(purses_.staked[lane]));
    sums[kWon].add(won);
    sums[kWonSquared].add_product(won, won);
    sums[kExpected].add(shoe.expected);
    sums[kSettled].add(shoe.settled);
    sums[kByResults].add(shoe.by_results);
    sums[kImplied].add_product(implied, implied);

    if (independent_shoes_) {
      ++own_.shoe_results[rounded(double(won) / unit) << 32 | rounded(shoe.needed / unit)];
    } else {
      const std::size_t set = id.number / shoes_.chain_length % kChainSets;
      ++own_.shoes_by_set[set];
      own_.won_by_set[set].add(won);
      own_.won_by_set[set].carry();
    }
  }

  const Shoes& shoes_;
  const bool independent_shoes_;
  Shoe in_lane_[kMaxLanes];
  std::vector<Unpriced> unpriced_;  // by bet
  RiskTotals& total_;
  RiskTotals own_{};
};

}  // namespace

std::unique_ptr<RiskTotals> risk(const Shoes& shoes, const Lineup& lineup, bool independent_shoes, Team& team) {
  lineup.check();
  auto total = std::make_unique<RiskTotals>();
  drive(shoes, {lineup.reads(), 4 * kMaxLanes}, team,
        [&] { return std::make_unique<Risking>(lineup, shoes, team.engine, independent_shoes, *total); });
  return total;
}

}  // namespace puntobanco::analysis
