#include "lineup.hpp"

#include <cmath>
#include <stdexcept>

namespace puntobanco::analysis {
namespace {

constexpr double kMostExact = 0x1p53;

void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

template <class Container>
bool is_index(i64 number, const Container& container) {
  return number >= 0 && number < std::ssize(container);
}

void check_plan(const ProgressionPlan& plan, const Lineup& lineup) {
  require(!plan.states.empty(), "a progression needs a state");
  require(plan.progression != Progression::labouchere || !plan.line.empty(), "Labouchere needs a line");
  const int lowest = plan.progression == Progression::machine ? kOppose : kByPattern;
  for (const State& state : plan.states) {
    require(state.on >= lowest && state.on < std::ssize(lineup.bets), "a state's bet is out of range");
    require(is_index(state.after_win, plan.states) && is_index(state.after_loss, plan.states),
            "a progression's states must lead to each other");
  }
  for (const Pattern& pattern : plan.patterns)
    require(pattern.length >= 1 && pattern.length <= kLongestPattern && pattern.bankers >> pattern.length == 0 &&
                is_index(pattern.on, lineup.bets),
            "a pattern is out of range");
  require(plan.states[0].on != kByPattern || !plan.patterns.empty(), "a progression lacks its patterns");
}

void check_plan(const CounterPlan& plan, const Lineup& lineup) {
  require(is_index(plan.on, lineup.bets) && is_index(plan.count, lineup.counts), "a counter is out of range");
}

void check_plan(const StrategyPlan& plan, const Lineup& lineup) {
  require(plan.decide && !plan.on.empty(), "a strategy needs a function and a bet");
  require(plan.first_count >= 0 && plan.first_count <= std::ssize(lineup.counts), "a count is out of range");
  for (const int bet : plan.on) require(is_index(bet, lineup.bets), "a strategy's bet is out of range");
  for (const int stake : plan.advantages)
    require(is_index(stake, plan.on) && lineup.bets[std::size_t(plan.on[std::size_t(stake)])].polynomial &&
                lineup.watched.unseen,
            "an advantage needs a polynomial, and the unseen cards");
}

}  // namespace

void Lineup::check() const {
  require(!members.empty(), "there must be a system");
  require(bets.size() >= 2 && covariances.size() == bets.size() * bets.size(),
          "there must be the payouts of player and banker, and each bet's covariances");
  for (const Bet& bet : bets) {
    require(bet.payouts.size() == (bet.table ? bet.table->distinct : kCells), "a bet needs a payout for each cell");
    require(bet.fee == 0 || (bet.fee > 0 && !bet.by_winner), "a fee is out of range");
    require(std::isfinite(bet.mean), "a bet needs its expectation");
    require(!bet.by_expectation || (bet.polynomial && watched.unseen),
            "an expectation needs a polynomial, and the unseen cards");
  }
  require(!results_are_read || watched.coup, "the results need the number of the coup");
  require(terms.parts >= 1 && parts_a_unit >= 1, "parts must be positive");
  require(bankroll >= 0 && bankroll <= most_bankroll && most_bankroll <= kMostExact && most_staked <= kMostExact &&
              reserve >= 0 && reserve <= i64(1) << 62,
          "the money is out of range");
  for (const Member& member : members) std::visit([&](const auto& plan) { check_plan(plan, *this); }, member.plan);
}

Reads Lineup::reads() const {
  const bool watches_cards = watched.cards || watched.unseen || watched.next || !counts.empty();
  Reads reads = watches_cards ? Reads::ranks : Reads::codes;
  for (const Bet& bet : bets)
    if (bet.table) reads = std::max(reads, bet.table->suited ? Reads::suits : Reads::ranks);
  return reads;
}

// An amount past 2^53 is divided as an integer first, so that it is rounded only once.
double Lineup::in_units(i64 parts) const {
  if (std::abs(parts) < i64(1) << 53) return double(parts) / double(parts_a_unit);
  return double(parts / parts_a_unit) + double(parts % parts_a_unit) / double(parts_a_unit);
}

}  // namespace puntobanco::analysis
