// Trials of betting systems, and their risk.
#include <bit>
#include <deque>

#include "analysis/backtest.hpp"
#include "analysis/risk.hpp"
#include "common.hpp"

namespace puntobanco::bindings {
namespace {

analysis::Member to_member(py::handle given) {
  const py::object system = given.attr("system");
  const i64 grain = field<i64>(given, "grain");
  if (py::hasattr(system, "progression"))
    return {to_design<i64>(system, [](py::handle stake) { return stake.cast<i64>(); }), grain};
  if (py::hasattr(system, "steps"))
    return {analysis::Ramp{field<int>(system, "on"), field<int>(system, "count"),
                           field<std::vector<std::pair<double, i64>>>(system, "steps")},
            grain};
  // The function must be Numba's cfunc for this very layout of the table, and outlive the call.
  const auto address = field<std::uintptr_t>(system.attr("function"), "address");
  const py::object reads = system.attr("function").attr("reads");
  return {analysis::Compiled{reinterpret_cast<decltype(analysis::Compiled::decide)>(address),
                             field<std::vector<int>>(system, "on"), field<int>(system, "count"),
                             to_vector<i64>(system.attr("memory")), reads.contains("won")},
          grain};
}

// A `Backtest`, with the tables that it reads.
struct BacktestArgument {
  explicit BacktestArgument(py::handle given) {
    const py::object terms = given.attr("terms"), watch = given.attr("watch");
    const auto limit = [&](const char* name) {
      return field<std::optional<i64>>(terms, name).value_or(2 * analysis::kMostMoney);
    };
    const i64 bankroll = field<i64>(terms, "bankroll");
    test = {.members = {},
            .bets = {},
            .covariances = to_vector<double>(given.attr("covariances")),
            .watch = {.money = field<bool>(watch, "money"),
                      .results = field<bool>(watch, "results"),
                      .unseen = field<bool>(watch, "unseen"),
                      .roads = field<int>(watch, "roads"),
                      .peek = field<int>(watch, "peek"),
                      .counts = {},
                      .advantages = {},
                      .scales = {}},
            .parts = field<i64>(given, "parts"),
            .parts_per_unit = field<i64>(given, "parts_per_unit"),
            .bankroll = bankroll,
            .target = limit("target"),
            .floor = std::max<i64>(bankroll, 0) - std::clamp<i64>(limit("stop_loss"), 0, std::max<i64>(bankroll, 0)),
            .least_stake = field<i64>(terms, "least_stake"),
            .most_stake = limit("most_stake"),
            .coups = limit("coups"),
            .all_in = field<bool>(terms, "all_in")};
    for (const py::handle member : given.attr("members")) test.members.push_back(to_member(member));
    for (const auto& tags : field<std::vector<std::array<signed char, kRanks>>>(watch, "counts"))
      std::ranges::copy(tags, test.watch.counts.emplace_back().begin());
    for (const py::handle bet : given.attr("bets")) {
      const py::object table = bet.attr("table"), polynomial = bet.attr("polynomial");
      if (!table.is_none()) tables.emplace_back(std::vector{table});
      test.bets.push_back({to_vector<i64>(bet.attr("payouts")), table.is_none() ? nullptr : &tables.back().tables[0]});
      const analysis::Polynomial* terms = polynomial.is_none() ? nullptr : &to_polynomial(polynomial);
      test.watch.advantages.push_back(field<bool>(bet, "shown") ? terms : nullptr);
      test.watch.scales.push_back(field<double>(bet, "scale"));
      expected.push_back(field<bool>(bet, "expected") ? terms : nullptr);
    }
  }

  std::deque<PayTablesArgument> tables;
  std::vector<const analysis::Polynomial*> expected;
  analysis::Backtest test;
};

py::object to_int(const analysis::Wide& sum) {
  py::object whole = py::int_(0);
  for (int at = 5; at >= 0; --at) whole = (whole << py::int_(analysis::Wide::kBits)) + py::int_(sum.limbs[at]);
  return whole;
}

py::tuple risk(py::handle given, py::handle given_test, bool independent_shoes, py::handle workers) {
  const BacktestArgument argument(given_test);
  const ShoesArgument shoes(given);
  std::unique_ptr<analysis::RiskTotals> totals;
  run(workers,
      [&](Team& team) { totals = analysis::risk(*shoes, argument.test, argument.expected, independent_shoes, team); });

  py::list by_group, by_set;
  for (const auto& group : totals->by_group) {
    py::list row;
    for (const analysis::Wide& sum : group) row.append(to_int(sum));
    by_group.append(row);
  }
  py::dict shoe_results;
  for (const auto& [key, count] : totals->shoe_results)
    shoe_results[py::make_tuple(std::bit_cast<float>(u32(key >> 32)), std::bit_cast<float>(u32(key)))] = count;
  for (std::size_t set = 0; !independent_shoes && set < analysis::kChainSets; ++set)
    by_set.append(py::make_tuple(totals->shoes_by_set[set], to_int(totals->won_by_set[set])));
  return py::make_tuple(by_group, shoe_results, by_set);
}

py::dict trials(py::handle given, py::handle given_test, py::handle workers) {
  using namespace py::literals;
  const BacktestArgument argument(given_test);
  const analysis::Backtest& test = argument.test;
  const ShoesArgument shoes(given, test.coups);  // short trials need only the top of a shoe
  const py::ssize_t rows = checked_rows(shoes->chains.count);
  Array<double> final(rows), gain(rows), staked(rows), drawdown(rows);
  Array<i64> length(rows);
  Array<u8> ending(rows);
  Array<float> risk(rows);
  const analysis::TrialColumns columns{.final = final.mutable_data(),
                                       .gain = gain.mutable_data(),
                                       .staked = staked.mutable_data(),
                                       .drawdown = drawdown.mutable_data(),
                                       .length = length.mutable_data(),
                                       .ending = reinterpret_cast<analysis::Ending*>(ending.mutable_data()),
                                       .risk = risk.mutable_data()};
  run(workers, [&](Team& team) { analysis::trials(*shoes, test, team, columns); });
  return py::dict("final"_a = final, "gain"_a = gain, "staked"_a = staked, "drawdown"_a = drawdown, "length"_a = length,
                  "ending"_a = ending, "risk"_a = risk);
}

}  // namespace

void register_backtest(py::module_& module) {
  using namespace py::literals;
  module.def("trials", trials, "shoes"_a, "backtest"_a, "workers"_a);
  module.def("risk", risk, "shoes"_a, "backtest"_a, "independent_shoes"_a, "workers"_a);

  // Its arguments are the trial, and the coups that it had played.
  static const py::handle failed = py::exception<analysis::Failed>(module, "Failed", PyExc_RuntimeError).release();
  static const py::handle carries_over =
      py::exception<analysis::CarriesOver>(module, "CarriesOver", PyExc_RuntimeError).release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const analysis::Failed& failure) {
      py::set_error(failed, py::make_tuple(failure.trial, failure.played));
    } catch (const analysis::CarriesOver&) {
      py::set_error(carries_over, "a strategy's stakes depend on the shoe before");
    }
  });

  py::dict offsets;
#define PB_OFFSET(name) offsets[#name] = offsetof(analysis::Table, name)
  PB_OFFSET(bankroll), PB_OFFSET(won), PB_OFFSET(played), PB_OFFSET(coup), PB_OFFSET(last), PB_OFFSET(streak);
  PB_OFFSET(roads), PB_OFFSET(cards), PB_OFFSET(running_count), PB_OFFSET(true_count), PB_OFFSET(advantage);
  PB_OFFSET(unseen), PB_OFFSET(next), PB_OFFSET(results);
#undef PB_OFFSET
  module.attr("TABLE_OFFSETS") = offsets;
}

}  // namespace puntobanco::bindings
