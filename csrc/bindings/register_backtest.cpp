// Trials of betting systems, and their risk.
#include <bit>

#include "analysis/backtest.hpp"
#include "analysis/risk.hpp"
#include "common.hpp"
#include "lineup_argument.hpp"

namespace puntobanco::bindings {
namespace {

py::object to_int(const analysis::Wide& sum) {
  py::object whole = py::int_(0);
  for (int at = 5; at >= 0; --at) whole = (whole << py::int_(analysis::Wide::kBits)) + py::int_(sum.limbs[at]);
  return whole;
}

py::tuple risk(py::handle given_shoes, py::handle given_lineup, bool independent_shoes, py::handle workers) {
  const LineupArgument lineup(given_lineup);
  const ShoesArgument shoes(given_shoes);
  std::unique_ptr<analysis::RiskTotals> totals;
  run(workers, [&](Team& team) { totals = analysis::risk(*shoes, *lineup, independent_shoes, team); });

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
  return py::make_tuple(by_group, shoe_results, by_set, totals->unfinished);
}

// Adds a new array to the dict, which keeps it alive, and returns its data.
template <class T>
T* add_column(py::dict& columns, const char* name, py::ssize_t rows) {
  Array<T> column(rows);
  columns[name] = column;
  return column.mutable_data();
}

analysis::TrialColumns add_trial_columns(py::dict& columns, py::ssize_t rows) {
  return {.final = add_column<double>(columns, "final", rows),
          .gain = add_column<double>(columns, "gain", rows),
          .staked = add_column<double>(columns, "staked", rows),
          .drawdown = add_column<double>(columns, "drawdown", rows),
          .peak = add_column<double>(columns, "peak", rows),
          .theoretical = add_column<double>(columns, "theoretical", rows),
          .length = add_column<i64>(columns, "length", rows),
          .ending = reinterpret_cast<analysis::Ending*>(add_column<u8>(columns, "ending", rows)),
          .risk = add_column<float>(columns, "risk", rows)};
}

py::list trials_of_each(py::handle given_shoes, const py::sequence& given_lineups, py::handle workers) {
  const py::tuple kept_alive(given_lineups);  // since another thread could empty the caller's list
  std::deque<LineupArgument> lineups;
  double most_coups = 1;
  for (const py::handle given : kept_alive) most_coups = std::max(most_coups, lineups.emplace_back(given)->terms.coups);
  // Short trials need only the top of a shoe.
  const ShoesArgument shoes(given_shoes, i64(std::min<double>(kMaxCoups, most_coups)));
  const py::ssize_t rows = checked_rows(shoes->chains.count);

  py::list found;
  std::vector<analysis::Backtest> backtests;
  for (const LineupArgument& lineup : lineups) {
    py::dict columns;
    backtests.push_back({&*lineup, add_trial_columns(columns, rows)});
    found.append(columns);
  }
  run(workers, [&](Team& team) { analysis::trials(*shoes, backtests, team); });
  return found;
}

py::dict trials(py::handle given_shoes, py::handle given_lineup, py::handle workers) {
  return trials_of_each(given_shoes, py::make_tuple(given_lineup), workers)[0].cast<py::dict>();
}

// Where compiled strategies find what they are shown. Of several rows, this is the first.
py::dict table_rows() {
  using namespace py::literals;
  return py::dict("coup"_a = int(kCoupRow), "last"_a = int(kLastRow), "streak"_a = int(kStreakRow),
                  "recent"_a = int(kRecentRow), "big_eye"_a = int(kBigEyeRow), "small"_a = int(kSmallRow),
                  "cockroach"_a = int(kCockroachRow), "player_total"_a = int(kPlayerTotalRow),
                  "banker_total"_a = int(kBankerTotalRow), "natural"_a = int(kNaturalRow),
                  "player_pair"_a = int(kPlayerPairRow), "banker_pair"_a = int(kBankerPairRow),
                  "player_drew"_a = int(kPlayerDrewRow), "banker_drew"_a = int(kBankerDrewRow),
                  "cards"_a = int(kCardsRow), "unseen"_a = int(kUnseenRows), "next"_a = int(kNextRows));
}

py::dict seat_rows() {
  using namespace py::literals;
  using namespace analysis;
  return py::dict("bankroll"_a = int(kBankrollRow), "won"_a = int(kWonRow), "played"_a = int(kPlayedRow),
                  "signal"_a = int(kSignalRow), "stakes"_a = int(kStakeRows));
}

}  // namespace

void register_backtest(py::module_& module) {
  using namespace py::literals;
  module.def("trials", trials, "shoes"_a, "lineup"_a, "workers"_a);
  module.def("trials_of_each", trials_of_each, "shoes"_a, "lineups"_a, "workers"_a);
  module.def("risk", risk, "shoes"_a, "lineup"_a, "independent_shoes"_a, "workers"_a);

  // Its arguments are the trial, the coups that it had played, and the lane's signal.
  static const py::handle failed = py::exception<analysis::Failed>(module, "Failed", PyExc_RuntimeError).release();
  static const py::handle carries_over =
      py::exception<analysis::CarriesOver>(module, "CarriesOver", PyExc_RuntimeError).release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const analysis::Failed& failure) {
      py::set_error(failed, py::make_tuple(failure.trial, failure.played, failure.signal));
    } catch (const analysis::CarriesOver&) {
      py::set_error(carries_over, "a strategy's stakes depend on the shoe before");
    }
  });

  module.attr("TABLE_ROWS") = table_rows();
  module.attr("SEAT_ROWS") = seat_rows();
  module.attr("RESULTS_STRIDE") = analysis::kResultsStride;
}

}  // namespace puntobanco::bindings
