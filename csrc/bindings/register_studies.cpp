// Counting, perfect play and streaks.
#include "analysis/count.hpp"
#include "analysis/perfect_play.hpp"
#include "analysis/streaks.hpp"
#include "polynomial.hpp"

namespace puntobanco::bindings {
namespace {

// An array of shape (rows, columns, 2) that takes the cells over without a copy.
Array<i64> adopt(std::unique_ptr<analysis::CountCell[]> cells, py::ssize_t rows, py::ssize_t columns) {
  const py::capsule owner(cells.get(), [](void* own) { delete[] static_cast<analysis::CountCell*>(own); });
  return Array<i64>({rows, columns, py::ssize_t(2)}, reinterpret_cast<i64*>(cells.release()), owner);
}

// The planes by gap and by group, each as a dictionary from the running count.
py::tuple count(const Deals& deals, u64 first, u64 shoes, const std::array<int, kRanks>& tags,
                const std::array<i64, kCells>& payouts, const Setting& setting) {
  std::optional<analysis::CountTables> tables;
  run(setting, [&](Team& team) { tables = analysis::count(to_plan(deals), {first, shoes}, tags, payouts, team); });
  py::dict by_gap, by_group;
  for (int running = tables->least_count; analysis::CountPlane& plane : tables->planes) {
    const py::int_ key(running++);
    if (!plane.by_gap) continue;
    by_gap[key] = adopt(std::move(plane.by_gap), tables->slots, tables->gaps);
    by_group[key] = adopt(std::move(plane.by_group), analysis::kGroups, tables->slots);
  }
  return py::make_tuple(by_gap, by_group);
}

Array<i64> perfect_play(const Deals& deals, u64 first, u64 shoes, const py::object& capsule, double parts,
                        const Setting& setting) {
  const Plan plan = to_plan(deals);
  const analysis::Polynomial& polynomial = to_polynomial(capsule);
  std::vector<analysis::PerfectCell> table;
  run(setting, [&](Team& team) { table = analysis::perfect_play(plan, {first, shoes}, polynomial, parts, team); });
  return Array<i64>({analysis::kGroups, analysis::slots_of(plan), 3}, reinterpret_cast<const i64*>(table.data()));
}

Array<i64> streaks(const Deals& deals, u64 first, u64 shoes, const Setting& setting) {
  analysis::Streaks runs;
  run(setting, [&](Team& team) { runs = analysis::streaks(to_plan(deals), {first, shoes}, team); });
  return Array<i64>({3, kMaxCoups + 1}, reinterpret_cast<const i64*>(runs.data()));
}

}  // namespace

void register_studies(py::module_& module) {
  using namespace py::literals;
  module.def("count", count, "deals"_a, "first"_a, "shoes"_a, "tags"_a, "payouts"_a, "setting"_a);
  module.def("perfect_play", perfect_play, "deals"_a, "first"_a, "shoes"_a, "polynomial"_a, "parts"_a, "setting"_a);
  module.def("streaks", streaks, "deals"_a, "first"_a, "shoes"_a, "setting"_a);
}

}  // namespace puntobanco::bindings
