#include "backtest.hpp"

#include <algorithm>
#include <cmath>

namespace puntobanco::analysis {
namespace {

using namespace kernels;

constexpr i64 kMostInDoubles = i64(1) << 50;

void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

// Checks a backtest, and returns its largest payout, rounded up to chips and with the stake.
i64 checked_leverage(const Backtest& test) {
  const auto within = [](i64 value, i64 least, i64 most) { return least <= value && value <= most; };
  test.design.check();
  require(within(test.parts, 1, kMostMoney) && test.parts_per_unit > 0, "parts must be positive");
  require(test.payouts.size() >= 2 && test.variances.size() == test.payouts.size(),
          "a backtest needs the payouts of player and banker, and each bet's variance");
  const i64 most_chips = kMostMoney / test.parts, least_stake = test.design.progression == Progression::machine ? 0 : 1;
  for (const State<i64>& state : test.design.states)
    require(within(state.on, kOppose, i64(test.payouts.size()) - 1) && within(state.stake, least_stake, most_chips),
            "a state is out of range");
  for (const i64 stake : test.design.line) require(within(stake, 1, most_chips), "the line is out of range");
  require(test.bankroll >= 0 && test.most_stake > 0 && test.coups >= 0, "the limits are out of range");

  i64 most_paid = 0;
  for (const auto& table : test.payouts) {
    require(table.size() == kCells, "a bet needs a payout for each cell");
    for (const i64 payout : table) {
      require(within(payout, -kMostMoney, kMostMoney), "a payout is out of range");
      most_paid = std::max(most_paid, payout < 0 ? -payout : payout);
    }
  }
  return most_paid / test.parts + 2;
}

struct Outgrown {};

// What both kinds of bettor share: terms under which no sum passes `most_money`, and writing a trial's row.
class Ledger {
 public:
  Ledger(const Backtest& test, i64 leverage, i64 most_money, u64 first, const TrialColumns& columns)
      : test(test),
        ceiling(most_money / leverage),
        terms{std::min(test.target, ceiling + 1),
              test.coups,
              std::min(test.most_stake, ceiling / test.parts + 1),
              most_money,
              test.parts,
              test.design.states.front().stake,
              test.design.states.back().stake},
        first_(first),
        columns_(columns) {}

  void report(ShoeId id, const Purse<i64>& purse, double variance) const {
    if (purse.bankroll > ceiling || purse.staked > terms.most_staked) throw Outgrown{};
    const u64 row = id.number - first_;
    columns_.final[row] = in_units(purse.bankroll), columns_.gain[row] = in_units(purse.bankroll - test.bankroll);
    columns_.staked[row] = in_units(purse.staked), columns_.drawdown[row] = in_units(purse.drawdown);
    columns_.length[row] = purse.length, columns_.ending[row] = ending_of(purse, test.target);
    columns_.risk[row] = float(std::sqrt(variance));
  }

  const Backtest& test;
  const i64 ceiling;  // the largest bankroll that one more bet cannot take past `most_money`
  const Terms<i64> terms;

 private:
  // An amount past 2^53 is divided as an integer first, so that it is rounded only once.
  double in_units(i64 parts) const {
    const i64 unit = test.parts_per_unit;
    if (std::abs(parts) < i64(1) << 53) return double(parts) / double(unit);
    return double(parts / unit) + double(parts % unit) / double(unit);
  }

  u64 first_;
  TrialColumns columns_;
};

// The trials side by side, in the engine's vectors.
class LaneBettors : public Accumulator {
 public:
  LaneBettors(const Ledger& ledger, const Engine& engine) : ledger_(ledger), engine_(engine) {
    const Backtest& test = ledger.test;
    const auto& [target, coups, most_stake, most_staked, parts, unit, top] = ledger.terms;
    std::ranges::copy(std::vector<i64>{target, coups, most_stake, most_staked, parts, unit, top}, lanes_.terms);
    lanes_.progression = test.design.progression, lanes_.on = test.design.states[0].on;
    for (int side = 0; side < 2; ++side) {
      const std::size_t bet = std::size_t(lanes_.on >= 0 ? lanes_.on : side);
      lanes_.variances[side] = test.variances[bet];
      for (int cell = 0; cell < kCells; ++cell)
        lanes_.payouts[side * kCodes + code_of(cell)] = double(test.payouts[bet][std::size_t(cell)]);
    }
  }

  Lanes take(const Batch& batch) override {
    auto& state = lanes_.state;
    for (int lane = 0; lane < batch.shoes; ++lane) {
      if (!(batch.fresh >> lane & 1)) continue;
      for (auto& field : state) field[lane] = 0;
      state[kBankroll][lane] = state[kPeak][lane] = double(ledger_.test.bankroll);
      state[kStake][lane] = double(ledger_.terms.unit), lanes_.last_winner[lane] = u16(Winner::tie);
    }
    engine_.bet(batch, lanes_);

    going_ |= batch.fresh;
    for (int lane = 0; lane < batch.shoes; ++lane) {
      const auto whole = [&](int field) { return i64(state[field][lane]); };
      const Purse<i64> purse{whole(kBankroll), whole(kPeak),   whole(kDrawdown),
                             whole(kStaked),   whole(kLength), whole(kUncovered)};
      if (!(going_ >> lane & 1) || (purse.playing(ledger_.terms) && !(batch.last >> lane & 1))) continue;
      ledger_.report(batch.ids[lane], purse, state[kVariance][lane]);
      going_ &= ~(Lanes(1) << lane);
    }
    return going_;
  }

 private:
  enum Field { kBankroll, kPeak, kDrawdown, kStaked, kLength, kUncovered, kVariance, kStake };  // as in LaneTrials

  const Ledger& ledger_;
  const Engine& engine_;
  Bettors lanes_{};
  Lanes going_ = 0;
};

// One trial after another: for a system with a table or a list, and for money that doubles cannot hold.
template <class System>
class RowBettors : public Accumulator {
 public:
  RowBettors(const Ledger& ledger, const System& system)
      : ledger_(ledger), fresh_{{ledger.test.bankroll, ledger.test.bankroll, 0, 0, 0, 0}, system} {}

  Lanes take(const Batch& batch) override {
    trials_.resize(std::max(trials_.size(), std::size_t(batch.shoes)), fresh_);
    going_ |= batch.fresh;
    for (int lane = 0; lane < batch.shoes; ++lane) {
      if (!(going_ >> lane & 1)) continue;
      Trial& trial = trials_[std::size_t(lane)];
      if (batch.fresh >> lane & 1) trial = fresh_;
      play(trial, LaneCoups(batch, lane));
      if (trial.purse.playing(ledger_.terms) && !(batch.last >> lane & 1)) continue;
      ledger_.report(batch.ids[lane], trial.purse, trial.variance);
      going_ &= ~(Lanes(1) << lane);
    }
    return going_;
  }

 private:
  struct Trial {
    Purse<i64> purse;
    System system;
    double variance = 0;
    i64 last_winner = i64(Winner::tie);
  };

  [[gnu::flatten]] void play(Trial& trial, const LaneCoups& coups) const {
    const Backtest& test = ledger_.test;
    const Terms<i64> terms = ledger_.terms;
    Purse<i64> purse = trial.purse;  // local copies can live in registers
    System system = std::move(trial.system);
    double variance = trial.variance;
    i64 last_winner = trial.last_winner;
    for (int coup = 0, end = coups.count; coup < end && purse.playing(terms); ++coup) {
      const Code code = coups.codes[coup];
      const i64 bet = next_bet(test.design, system);
      const bool bets = bet >= 0 || last_winner != i64(Winner::tie);
      const std::size_t on = std::size_t(bet >= 0 ? bet : (last_winner & 1) ^ (bet == kOppose));
      const i64 payout = bets ? test.payouts[on][std::size_t(cell_of(code))] : 0;
      const double stake = double(settle(terms, purse, system, true, bets ? system.stake : 0, payout));
      variance += stake * stake * test.variances[on];
      if (follows_) {
        const int player = code >> 8, banker = code >> 4 & 15;
        last_winner = choose(player == banker, last_winner, i64(banker > player));
      }
    }
    trial = {purse, std::move(system), variance, last_winner};
  }

  const Ledger& ledger_;
  const Trial fresh_;
  const bool follows_ = std::ranges::any_of(ledger_.test.design.states, [](auto& state) { return state.on < 0; });
  std::vector<Trial> trials_;
  Lanes going_ = 0;
};

}  // namespace

void trials(const Shoes& shoes, const Backtest& test, Team& team, const TrialColumns& columns) {
  const i64 leverage = checked_leverage(test);
  const Needs needs{Reads::codes, std::clamp<u64>(shoes.chains.count / u64(team.threads), 1, kMaxLanes)};
  const Ledger in_doubles(test, leverage, kMostInDoubles, shoes.chains.first, columns);
  const i64 largest = std::max({test.bankroll, in_doubles.terms.unit * test.parts, in_doubles.terms.top * test.parts});
  if (test.design.progression < Progression::labouchere && largest <= in_doubles.ceiling) {
    try {
      return drive(shoes, needs, team, [&] { return std::make_unique<LaneBettors>(in_doubles, team.engine); });
    } catch (const Outgrown&) {
      // Start again, in integers.
    }
  }

  const Ledger in_integers(test, leverage, kMostMoney, shoes.chains.first, columns);
  if (test.bankroll > in_integers.ceiling) throw std::overflow_error("the bankroll is too large to count exactly");
  try {
    with_system(test.design, [&]<class System>(const System& system) {
      drive(shoes, needs, team, [&] { return std::make_unique<RowBettors<System>>(in_integers, system); });
    });
  } catch (const Outgrown&) {
    throw std::overflow_error("a trial's money outgrew exact counting: use smaller or rounder amounts, or fewer coups");
  }
}

}  // namespace puntobanco::analysis
