#include "risk.hpp"

#include <bit>
#include <cmath>

namespace puntobanco::analysis {
namespace {

// To kAmountBits, with halves away from 0, as a float's bits.
u64 rounded(double amount) {
  constexpr int kDropped = 24 - kAmountBits;
  return (std::bit_cast<u32>(float(amount)) + (1u << (kDropped - 1))) >> kDropped << kDropped;
}

class Risking : public Syndicates {
 public:
  Risking(const Backtest& test, const Bounds& bounds, std::span<const Polynomial* const> polynomials,
          const Shoes& shoes, const Engine& engine, bool independent_shoes, RiskTotals& total)
      : Syndicates(test, bounds.terms, shoes.plan, engine, true),
        shoes_(shoes),
        test_(test),
        bounds_(bounds),
        engine_(engine),
        polynomials_(polynomials),
        waiting_(polynomials.size()),
        independent_shoes_(independent_shoes),
        total_(total) {}

  void end_piece() override {
    for (auto& group : own_.by_group)
      for (Wide& sum : group) sum.carry();
  }

  void merge() override {
    for (std::size_t bet = 0; bet < waiting_.size(); ++bet) price(bet);
    for (std::size_t group = 0; group < kGroups; ++group)
      for (std::size_t sum = 0; sum < kRiskSums; ++sum) total_.by_group[group][sum].add(own_.by_group[group][sum]);
    for (const auto& [result, shoes] : own_.shoe_results) total_.shoe_results[result] += shoes;
    for (std::size_t set = 0; set < kChainSets; ++set) {
      total_.shoes_by_set[set] += own_.shoes_by_set[set];
      total_.won_by_set[set].add(own_.won_by_set[set]);
    }
  }

 private:
  static constexpr int kRows = 256;
  struct Waiting {
    Counts unseen[kRows];
    i64 chips[kRows];
    Wide* sums[kRows];
    int rows = 0;
  };

  auto& group_of(ShoeId id) { return own_.by_group[std::size_t(shoes_.group_of(id))]; }

  void finished(ShoeId id, const Trial& trial) override {
    if (!trial.purse.playing(bounds_.terms))
      throw std::overflow_error("a shoe's money outgrew exact counting: give limits=, or use smaller stakes");
    auto& sums = group_of(id);
    const i64 won = trial.purse.bankroll - test_.bankroll;
    sums[kShoes].add(1), sums[kCoups].add(trial.purse.length), sums[kBetOn].add(trial.bet_on);
    sums[kStaked].add(trial.purse.staked), sums[kWon].add(won), sums[kWonSquared].add_product(won, won);
    const double deviation = std::sqrt(std::max(trial.variance, 0.0)) * double(test_.parts_per_unit);
    const i64 implied = i64(deviation < 0x1p61 ? deviation + 0.5 : 0x1p61);
    sums[kImplied].add_product(implied, implied);

    if (independent_shoes_) {
      const double unit = double(test_.parts_per_unit);
      ++own_.shoe_results[rounded(double(won) / unit) << 32 | rounded(double(trial.needed) / unit)];
    } else {
      const std::size_t set = id.number / shoes_.chain_length % kChainSets;
      ++own_.shoes_by_set[set];
      own_.won_by_set[set].add(won);
      own_.won_by_set[set].carry();
    }
  }

  void staked(ShoeId id, const Stake<i64>& stake) override {
    const std::size_t bet = std::size_t(stake.on);
    if (!polynomials_[bet]) {
      group_of(id)[kSettled].add(stake.chips * stake.payout), group_of(id)[kByResults].add(stake.chips);
      return;
    }
    Waiting& waiting = waiting_[bet];
    waiting.unseen[waiting.rows] = counts_for(*polynomials_[bet], watcher_.table.unseen);
    waiting.chips[waiting.rows] = stake.chips, waiting.sums[waiting.rows] = &group_of(id)[kExpected];
    if (++waiting.rows == kRows) price(bet);
  }

  void price(std::size_t bet) {
    Waiting& waiting = waiting_[bet];
    if (waiting.rows == 0) return;
    double values[kRows];
    polynomials_[bet]->expectations(engine_, waiting.unseen, waiting.rows, watcher_.scratch, values);
    for (int row = 0; row < waiting.rows; ++row) {
      const double steps = std::floor(values[row] / test_.watch.scales[bet] * kExpectationSteps + 0.5);
      if (!(std::abs(steps) < 0x1p62)) throw std::overflow_error("an expectation is too large to add up");
      waiting.sums[row]->add_product(waiting.chips[row], i64(steps));
    }
    waiting.rows = 0;
  }

  const Shoes& shoes_;
  const Backtest& test_;
  const Bounds& bounds_;
  const Engine& engine_;
  std::span<const Polynomial* const> polynomials_;
  std::vector<Waiting> waiting_;
  const bool independent_shoes_;
  RiskTotals &total_, own_{};
};

}  // namespace

std::unique_ptr<RiskTotals> risk(const Shoes& shoes, Backtest test, std::span<const Polynomial* const> polynomials,
                                 bool independent_shoes, Team& team) {
  if (polynomials.size() != test.bets.size()) throw std::invalid_argument("each bet needs a polynomial, or none");
  test.target = test.coups = kMostMoney, test.floor = 0;
  const Bounds bounds(test, kMostMoney);
  test.bankroll = bounds.ceiling / 2;
  test.watch.unseen |= std::ranges::any_of(polynomials, std::identity());
  auto total = std::make_unique<RiskTotals>();
  drive(shoes, {Syndicates::reads(test), 4 * kMaxLanes}, team, [&] {
    return std::make_unique<Risking>(test, bounds, polynomials, shoes, team.engine, independent_shoes, *total);
  });
  return total;
}

}  // namespace puntobanco::analysis
