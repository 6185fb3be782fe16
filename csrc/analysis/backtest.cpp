#include "backtest.hpp"

#include <algorithm>
#include <cmath>

namespace puntobanco::analysis {
namespace {

using namespace kernels;

constexpr i64 kMostInDoubles = i64(1) << 50;

struct Outgrown {};

// What every kind of bettor shares: the bounds of its money, and writing a trial's row.
class Ledger : public Bounds {
 public:
  Ledger(const Backtest& test, i64 most_money, u64 first, const TrialColumns& columns)
      : Bounds(test, most_money), test(test), first_(first), columns_(columns) {
    if (design) terms = for_design(terms, *design);
  }

  void report(ShoeId id, const Purse<i64>& purse, double variance) const {
    if (purse.bankroll > ceiling || purse.staked > terms.most_staked) throw Outgrown{};
    const u64 row = id.number - first_;
    columns_.final[row] = in_units(purse.bankroll), columns_.gain[row] = in_units(purse.bankroll - test.bankroll);
    columns_.staked[row] = in_units(purse.staked), columns_.drawdown[row] = in_units(purse.drawdown);
    columns_.length[row] = purse.length, columns_.ending[row] = ending_of(purse, test.target, test.floor);
    columns_.risk[row] = float(std::sqrt(std::max(variance, 0.0)));
  }

  double variance_of(std::size_t bet) const { return test.covariances[bet * (test.bets.size() + 1)]; }

  const Backtest& test;
  const Design<i64>* const design = std::get_if<Design<i64>>(&test.members[0].system);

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
    const auto& [target, floor, coups, most_stake, most_staked, parts, unit, top] = ledger.terms;
    std::ranges::copy(std::vector<i64>{target, floor, coups, most_stake, most_staked, parts, unit, top}, lanes_.terms);
    lanes_.progression = ledger.design->progression, lanes_.on = ledger.design->states[0].on;
    for (int side = 0; side < 2; ++side) {
      const std::size_t bet = std::size_t(lanes_.on >= 0 ? lanes_.on : side);
      lanes_.variances[side] = ledger.variance_of(bet);
      for (int cell = 0; cell < kCells; ++cell)
        lanes_.payouts[side * kCodes + code_of(cell)] = double(test.bets[bet].payouts[std::size_t(cell)]);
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
      const i64 bet = next_bet(*ledger_.design, system);
      const bool bets = bet >= 0 || last_winner != i64(Winner::tie);
      const std::size_t on = std::size_t(side_of(bet, last_winner));
      const i64 payout = bets ? test.bets[on].payouts[std::size_t(cell_of(code))] : 0;
      const double stake = double(settle(terms, purse, system, true, bets ? system.stake : 0, payout));
      variance += stake * stake * ledger_.variance_of(on);
      if (follows_) last_winner = winner_after(code, last_winner);
    }
    trial = {purse, std::move(system), variance, last_winner};
  }

  const Ledger& ledger_;
  const Trial fresh_;
  const bool follows_ = std::ranges::any_of(ledger_.design->states, [](auto& state) { return state.on < 0; });
  std::vector<Trial> trials_;
  Lanes going_ = 0;
};

class SyndicateBettors : public Syndicates {
 public:
  SyndicateBettors(const Ledger& ledger, const Plan& plan, const Engine& engine)
      : Syndicates(ledger.test, ledger.terms, plan, engine, false), ledger_(ledger) {}

 private:
  void finished(ShoeId id, const Trial& trial) override { ledger_.report(id, trial.purse, trial.variance); }

  const Ledger& ledger_;
};

}  // namespace

void trials(const Shoes& shoes, const Backtest& test, Team& team, const TrialColumns& columns) {
  const Needs needs{Syndicates::reads(test), std::clamp<u64>(shoes.chains.count / u64(team.threads), 1, kMaxLanes)};
  const Ledger in_doubles(test, kMostInDoubles, shoes.chains.first, columns);
  // A lone progression on outcomes has faster loops of its own.
  const bool alone = in_doubles.design && test.members.size() == 1 && !test.all_in && needs.reads == Reads::codes;
  const i64 largest = std::max({test.bankroll, in_doubles.terms.unit * test.parts, in_doubles.terms.top * test.parts});
  if (alone && in_doubles.design->progression < Progression::labouchere && largest <= in_doubles.ceiling) {
    try {
      return drive(shoes, needs, team, [&] { return std::make_unique<LaneBettors>(in_doubles, team.engine); });
    } catch (const Outgrown&) {
      // Start again, in integers.
    }
  }

  const Ledger in_integers(test, kMostMoney, shoes.chains.first, columns);
  if (test.bankroll > in_integers.ceiling) throw std::overflow_error("the bankroll is too large to count exactly");
  try {
    if (!alone)
      return drive(shoes, needs, team,
                   [&] { return std::make_unique<SyndicateBettors>(in_integers, shoes.plan, team.engine); });
    with_system(*in_integers.design, [&]<class System>(const System& system) {
      drive(shoes, needs, team, [&] { return std::make_unique<RowBettors<System>>(in_integers, system); });
    });
  } catch (const Outgrown&) {
    throw std::overflow_error("a trial's money outgrew exact counting: use smaller or rounder amounts, or fewer coups");
  }
}

}  // namespace puntobanco::analysis
