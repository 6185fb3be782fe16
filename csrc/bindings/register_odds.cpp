// Exact odds and expectations.
#include "polynomial.hpp"

namespace puntobanco::bindings {
namespace {

using analysis::Hands;

std::span<const Hands> to_hands(const Array<u8>& hands) {
  const u8* data = checked_data(hands, 2, 6);
  return {reinterpret_cast<const Hands*>(data), std::size_t(hands.shape(0))};
}

Array<i64> exact_ways(const analysis::RankCounts& counts) {
  return Array<i64>(kCells, reinterpret_cast<const i64*>(analysis::exact_ways(counts).data()));
}

py::tuple every_coup(int ranks) {
  const analysis::RankCoups coups = analysis::every_coup(ranks);
  const py::ssize_t rows = py::ssize_t(coups.cells.size());
  return py::make_tuple(Array<u8>({rows, py::ssize_t(6)}, reinterpret_cast<const u8*>(coups.hands.data())),
                        Array<u16>(rows, coups.cells.data()));
}

Array<i64> ways_by_class(const Array<u8>& hands, const Array<u32>& classes, u32 distinct,
                         const std::vector<int>& counts) {
  const auto coups = to_hands(hands);
  if (distinct > coups.size()) throw py::value_error("there are more classes than coups");
  std::vector<u64> ways(distinct);
  analysis::add_ways(coups, checked_data(classes, 1, hands.shape(0)), counts, ways);
  return Array<i64>(py::ssize_t(distinct), reinterpret_cast<const i64*>(ways.data()));
}

py::object polynomial(int variables, const Array<u8>& hands, const Array<double>& payouts) {
  const auto coups = to_hands(hands);
  return py::capsule(new analysis::Polynomial(variables, coups, checked_data(payouts, 1, hands.shape(0))),
                     kPolynomialName, [](void* pointer) { delete static_cast<analysis::Polynomial*>(pointer); });
}

Array<double> expectations(const py::object& capsule, const Array<i64>& counts, const Setting& setting) {
  const analysis::Polynomial& polynomial = to_polynomial(capsule);
  const i64* rows = checked_data(counts, 2, kRanks);
  const py::ssize_t count = counts.shape(0);
  Array<double> values(count);
  double* out = values.mutable_data();
  run(setting, [&](Team& team) { analysis::expectations(polynomial, rows, u64(count), team, out); });
  return values;
}

}  // namespace

void register_odds(py::module_& module) {
  using namespace py::literals;
  module.def("exact_ways", exact_ways, "counts"_a);
  module.def("every_coup", every_coup, "ranks"_a);
  module.def("ways_by_class", ways_by_class, "hands"_a, "classes"_a, "distinct"_a, "counts"_a);
  module.def("polynomial", polynomial, "variables"_a, "hands"_a, "payouts"_a);
  module.def("expectations", expectations, "polynomial"_a, "counts"_a, "setting"_a);
}

}  // namespace puntobanco::bindings
