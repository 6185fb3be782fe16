#include "lineup_argument.hpp"

namespace puntobanco::bindings {
namespace {

using namespace analysis;

Progression to_progression(const std::string& name) {
  return named<Progression>(
      name, {"sequence", "paroli", "martingale", "dalembert", "fibonacci", "oscars_grind", "labouchere", "machine"});
}

ProgressionPlan to_progression_plan(py::handle given) {
  ProgressionPlan plan{.progression = to_progression(field<std::string>(given, "progression")),
                       .states = {},
                       .patterns = {},
                       .line = field<std::vector<double>>(given, "line"),
                       .factor = field<double>(given, "factor"),
                       .steps = field<int>(given, "steps"),
                       .most_exact_stake = field<std::optional<double>>(given, "most_exact_stake")};
  for (const py::handle state : given.attr("states"))
    plan.states.push_back({field<int>(state, "on"), field<double>(state, "stake"), field<int>(state, "after_win"),
                           field<int>(state, "after_loss")});
  for (const py::handle pattern : given.attr("patterns"))
    plan.patterns.push_back({field<int>(pattern, "length"), field<u32>(pattern, "bankers"), field<int>(pattern, "on")});
  return plan;
}

CounterPlan to_counter_plan(py::handle given) {
  CounterPlan plan{field<int>(given, "on"), field<int>(given, "count"), {}};
  for (const auto& [true_count, stake] : field<std::vector<std::pair<double, double>>>(given, "ramp"))
    plan.steps.push_back({true_count, stake});
  return plan;
}

StrategyPlan to_strategy_plan(py::handle given) {
  const py::object function = given.attr("function"), reads = function.attr("reads");
  StrategyPlan plan{.decide = reinterpret_cast<Decide>(field<std::uintptr_t>(function, "address")),
                    .on = field<std::vector<int>>(given, "on"),
                    .first_count = field<int>(given, "first_count"),
                    .denominations_a_unit = field<double>(given, "denominations_a_unit"),
                    .parameters = to_vector<i64>(function.attr("parameters")),
                    .fresh_scalars = to_vector<i64>(function.attr("fresh_scalars")),
                    .fresh_arrays = to_vector<i64>(function.attr("fresh_arrays")),
                    .advantages = {},
                    .reads_bankroll = reads.contains("bankroll"),
                    .reads_won = reads.contains("won"),
                    .reads_played = reads.contains("played")};
  for (const py::handle stake : function.attr("advantages")) plan.advantages.push_back(stake.cast<int>());
  return plan;
}

Member to_member(py::handle given) {
  const double denomination = field<double>(given, "denomination");
  if (py::hasattr(given, "progression")) return {to_progression_plan(given), denomination};
  if (py::hasattr(given, "ramp")) return {to_counter_plan(given), denomination};
  return {to_strategy_plan(given), denomination};
}

Watched to_watched(py::handle given) {
  return {.coup = field<bool>(given, "coup"),
          .streak = field<bool>(given, "streak"),
          .recent = field<bool>(given, "recent"),
          .roads = field<bool>(given, "roads"),
          .previous = field<bool>(given, "previous"),
          .cards = field<bool>(given, "cards"),
          .unseen = field<bool>(given, "unseen"),
          .next = field<bool>(given, "next")};
}

Terms to_terms(py::handle given) {
  return {.target = field<double>(given, "target"),
          .floor = field<double>(given, "floor"),
          .coups = field<double>(given, "coups"),
          .least_stake = field<double>(given, "least_stake"),
          .most_stake = field<double>(given, "most_stake"),
          .parts = field<double>(given, "parts"),
          .all_in = field<bool>(given, "all_in")};
}

}  // namespace

LineupArgument::LineupArgument(py::handle given) {
  const py::object terms = given.attr("terms"), watched = given.attr("watched");
  for (const py::handle member : given.attr("members")) lineup_.members.push_back(to_member(member));
  for (const py::handle bet : given.attr("bets")) lineup_.bets.push_back(to_bet(bet));
  lineup_.covariances = field<std::vector<double>>(given, "covariances");
  for (const auto& tags : field<std::vector<std::array<signed char, kRanks>>>(watched, "counts"))
    std::ranges::copy(tags, lineup_.counts.emplace_back().of);
  lineup_.watched = to_watched(watched);
  lineup_.results_are_read = field<bool>(watched, "results");
  lineup_.terms = to_terms(terms);
  lineup_.bankroll = field<double>(terms, "bankroll");
  lineup_.most_bankroll = field<double>(terms, "most_bankroll");
  lineup_.most_staked = field<double>(terms, "most_staked");
  lineup_.reserve = field<i64>(terms, "reserve");
  lineup_.parts_a_unit = field<i64>(terms, "parts_a_unit");
  lineup_.most_idle = field<i64>(terms, "most_idle");
}

Bet LineupArgument::to_bet(py::handle given) {
  const py::object table = given.attr("table"), polynomial = given.attr("polynomial");
  if (!table.is_none()) tables_.emplace_back(std::vector{table});
  return {.payouts = to_vector<double>(given.attr("payouts")),
          .fee = field<double>(given, "fee"),
          .table = table.is_none() ? nullptr : &tables_.back().tables[0],
          .by_winner = field<std::optional<std::array<double, 3>>>(given, "by_winner"),
          .polynomial = polynomial.is_none() ? nullptr : &to_polynomial(polynomial),
          .scale = field<double>(given, "scale"),
          .by_expectation = field<bool>(given, "by_expectation"),
          .mean = field<double>(given, "mean")};
}

}  // namespace puntobanco::bindings
