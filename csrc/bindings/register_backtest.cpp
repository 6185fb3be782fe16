// Trials of the built-in betting systems.
#include "analysis/backtest.hpp"
#include "common.hpp"

namespace puntobanco::bindings {
namespace {

analysis::Backtest to_backtest(py::handle given) {
  const py::object terms = given.attr("terms");
  const auto limit = [&](const char* name) {
    return field<std::optional<i64>>(terms, name).value_or(2 * analysis::kMostMoney);
  };
  std::vector<std::vector<i64>> payouts;
  for (const py::handle table : given.attr("payouts")) payouts.push_back(to_vector<i64>(table));
  return {.design = to_design<i64>(given.attr("design"), [](py::handle stake) { return stake.cast<i64>(); }),
          .payouts = payouts,
          .variances = field<std::vector<double>>(given, "variances"),
          .parts = field<i64>(given, "parts"),
          .parts_per_unit = field<i64>(given, "parts_per_unit"),
          .bankroll = field<i64>(terms, "bankroll"),
          .target = limit("target"),
          .most_stake = limit("most_stake"),
          .coups = limit("coups")};
}

py::dict trials(py::handle given, py::handle given_test, py::handle workers) {
  using namespace py::literals;
  const analysis::Backtest test = to_backtest(given_test);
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
}

}  // namespace puntobanco::bindings
