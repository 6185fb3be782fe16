// The tally, counting, perfect play, streaks and tracking.
#include "analysis/count.hpp"
#include "analysis/perfect_play.hpp"
#include "analysis/streaks.hpp"
#include "analysis/track.hpp"
#include "common.hpp"
#include "kernels/tally.hpp"

namespace puntobanco::bindings {
namespace {

constexpr u32 kMostGroupedKinds = 4096;  // of payout. With more, a row for each group would take too much room

// The tally, and for each bet the coups of each kind. Under a procedure, or with such bets, each has a row for each
// group.
py::tuple tally(py::handle given, const std::vector<py::object>& tables, py::handle workers) {
  const ShoesArgument shoes(given);
  const PayTablesArgument bets(tables);
  const auto has_few_kinds = [](const PayTable& bet) { return bet.distinct <= kMostGroupedKinds; };
  const bool by_group = !given.attr("rules").attr("shuffle").is_none() ||
                        (!bets.tables.empty() && std::ranges::all_of(bets.tables, has_few_kinds));
  const auto shaped = [&](const std::vector<u64>& coups) {
    return by_group ? to_ints(coups).reshape({py::ssize_t(kGroups), py::ssize_t(coups.size()) / kGroups})
                    : py::array(to_ints(coups));
  };
  Tallied found;
  run(workers, [&](Team& team) { found = kernels::tally(*shoes, bets.tables, team, by_group); });
  py::list payouts;
  for (const std::vector<u64>& coups : found.payouts) payouts.append(shaped(coups));
  return py::make_tuple(shaped(found.cells), payouts);
}

// An array of shape (rows, columns, 2) that takes the cells over without a copy.
Array<i64> adopt(std::unique_ptr<analysis::CountCell[]> cells, py::ssize_t rows, py::ssize_t columns) {
  const py::capsule owner(cells.get(), [](void* own) { delete[] static_cast<analysis::CountCell*>(own); });
  return Array<i64>({rows, columns, py::ssize_t(2)}, reinterpret_cast<i64*>(cells.release()), owner);
}

// The planes by gap and by group, each as a dictionary from the running count.
py::tuple count(py::handle given, const std::array<int, kRanks>& tags, py::handle given_payouts,
                const py::object& table, py::handle workers) {
  const ShoesArgument shoes(given);
  const std::vector<i64> payouts = to_vector<i64>(given_payouts);
  std::vector<py::object> one_or_none;
  if (!table.is_none()) one_or_none.push_back(table);
  const PayTablesArgument bet(one_or_none);
  std::optional<analysis::CountTables> tables;
  run(workers, [&](Team& team) {
    tables = analysis::count(*shoes, tags, payouts, bet.tables.empty() ? nullptr : &bet.tables[0], team);
  });
  py::dict by_gap, by_group;
  for (int running = tables->least_count; analysis::CountPlane& plane : tables->planes) {
    const py::int_ key(running++);
    if (!plane.by_gap) continue;
    by_gap[key] = adopt(std::move(plane.by_gap), tables->slots, tables->gaps);
    by_group[key] = adopt(std::move(plane.by_group), kGroups, tables->slots);
  }
  return py::make_tuple(by_gap, by_group);
}

Array<i64> perfect_play(py::handle given, py::handle terms, double parts, py::handle workers) {
  const ShoesArgument shoes(given);
  const auto& polynomial = to_polynomial(terms);
  std::vector<analysis::PerfectCell> table;
  run(workers, [&](Team& team) { table = analysis::perfect_play(*shoes, polynomial, parts, team); });
  return Array<i64>({kGroups, analysis::slots_of(shoes->plan), 3}, reinterpret_cast<const i64*>(table.data()));
}

Array<i64> streaks(py::handle given, py::handle workers) {
  const ShoesArgument shoes(given);
  std::vector<u64> runs;
  run(workers, [&](Team& team) { runs = analysis::streaks(*shoes, team); });
  return to_ints(runs).reshape({3, kMaxCoups + 1});
}

Array<u16> rehearse(py::handle given, int packs, py::handle workers) {
  const Procedure procedure = to_procedure(given.attr("shuffle"));
  const int cards = to_rules(given).cards();
  Array<u16> origins({packs, cards});
  u16* const out = origins.mutable_data();
  run(workers, [&](Team& team) { analysis::rehearse(procedure, cards, packs, team, out); });
  return origins;
}

py::tuple track(py::handle given, py::handle given_links, const std::vector<py::object>& chosen, py::handle workers) {
  const ShoesArgument shoes(given);
  const auto* const physical = dynamic_cast<const PhysicalShoes*>(&*shoes);
  if (!physical || physical->first_turn) throw py::value_error("only the shoes of a procedure can be tracked");
  const Array<int> rows = to_array<int>(given_links, 2, 6);
  const auto links = std::make_unique<analysis::Links>(
      std::span(reinterpret_cast<const analysis::Link*>(rows.data()), std::size_t(rows.shape(0))));

  std::vector<analysis::TrackedBet> choices;
  std::vector<PayTablesArgument> tables;
  tables.reserve(chosen.size());
  for (const py::object& choice : chosen) {
    const py::object table = choice.attr("table");
    const PayTable* by_cards = nullptr;
    if (!table.is_none()) by_cards = &tables.emplace_back(std::vector{table}).tables[0];
    choices.push_back({to_vector<double>(choice.attr("worth")), field<double>(choice, "edge"), by_cards});
  }
  analysis::TrackingTotals found;
  run(workers, [&](Team& team) { found = analysis::track(*physical, *links, choices, team); });
  return py::make_tuple(Array<i64>({kGroups, 4}, reinterpret_cast<const i64*>(found.groups.data())), found.bets);
}

}  // namespace

void register_studies(py::module_& module) {
  using namespace py::literals;
  module.def("tally", tally, "shoes"_a, "tables"_a, "workers"_a);
  module.def("count", count, "shoes"_a, "tags"_a, "payouts"_a, "table"_a, "workers"_a);
  module.def("perfect_play", perfect_play, "shoes"_a, "polynomial"_a, "parts"_a, "workers"_a);
  module.def("streaks", streaks, "shoes"_a, "workers"_a);
  module.def("rehearse", rehearse, "rules"_a, "packs"_a, "workers"_a);
  module.def("track", track, "shoes"_a, "links"_a, "choices"_a, "workers"_a);
}

}  // namespace puntobanco::bindings
