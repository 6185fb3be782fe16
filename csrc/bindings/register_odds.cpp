// Exact odds and expectations.
#include "analysis/walk.hpp"
#include "common.hpp"

namespace puntobanco::bindings {
namespace {

using analysis::Draws;

Array<i64> exact_ways(const analysis::RankCounts& counts, const analysis::Allowed& ranks) {
  return to_ints(analysis::exact_ways(counts, ranks));
}

py::tuple every_coup(int ranks) {
  const analysis::RankCoups coups = analysis::every_coup(ranks);
  const py::ssize_t rows = py::ssize_t(coups.cells.size());
  return py::make_tuple(Array<u8>({rows, py::ssize_t(6)}, reinterpret_cast<const u8*>(coups.hands.data())),
                        Array<u16>(rows, coups.cells.data()));
}

Array<i64> ways_by_kind(py::handle given_hands, py::handle given_kinds, u32 distinct, const std::vector<int>& counts) {
  const Array<u8> hands = to_array<u8>(given_hands, 2, 6);
  const Array<u32> kinds = to_array<u32>(given_kinds, 1, hands.shape(0));
  const auto coups = to_hands(hands);
  if (distinct > coups.size()) throw py::value_error("there are more kinds than coups");
  std::vector<u64> ways(distinct);
  analysis::add_ways(coups, kinds.data(), counts, ways);
  return to_ints(ways);
}

Array<i64> ways_by_coup(py::handle given_hands, const Draws::CardCounts& counts, const analysis::Allowed& cards) {
  const Array<u8> hands = to_array<u8>(given_hands, 2, 6);
  const Draws draws(counts, cards);
  Array<i64> ways(hands.shape(0));
  i64* out = ways.mutable_data();
  for (const analysis::Hands& coup : to_hands(hands)) *out++ = i64(draws.ways(coup));
  return ways;
}

py::dict ways_by_payout(py::handle given_hands, py::handle given_payouts, py::handle column_of,
                        const Draws::CardCounts& counts, const analysis::Allowed& cards) {
  const Array<u8> hands = to_array<u8>(given_hands, 2, 6);
  const Array<double> payouts = to_array<double>(given_payouts, 2);
  if (payouts.shape(0) != hands.shape(0)) throw py::value_error("every coup needs a row of payouts");
  std::unordered_map<double, u64> ways;
  Draws(counts, cards)
      .add_by_payout(to_hands(hands), payouts.data(), std::size_t(payouts.shape(1)), to_vector<u16>(column_of), ways);
  return py::cast(ways);
}

Array<double> total_until_exit(py::handle chances, std::size_t below, py::handle given) {
  const Array<double> earned = to_array<double>(given, 2, 2);
  Array<double> totals({earned.shape(0), py::ssize_t(2)}, earned.data());
  auto* rows = reinterpret_cast<std::array<double, 2>*>(totals.mutable_data());
  analysis::total_until_exit(to_vector<double>(chances), below, {rows, std::size_t(totals.shape(0))});
  return totals;
}

py::object polynomial(int variables, py::handle given_hands, py::handle given_payouts) {
  const Array<u8> hands = to_array<u8>(given_hands, 2, 6);
  const Array<double> payouts = to_array<double>(given_payouts, 1, hands.shape(0));
  return py::capsule(new analysis::Polynomial(variables, to_hands(hands), payouts.data()), kPolynomialName,
                     [](void* pointer) { delete static_cast<analysis::Polynomial*>(pointer); });
}

Array<double> expectations(py::handle given, py::handle given_counts, py::handle workers) {
  const auto& polynomial = to_polynomial(given);
  const Array<i64> counts = to_array<i64>(given_counts, 2, kRanks);
  const i64* rows = counts.data();
  const py::ssize_t count = counts.shape(0);
  Array<double> values(count);
  double* out = values.mutable_data();
  run(workers, [&](Team& team) { analysis::expectations(polynomial, rows, u64(count), team, out); });
  return values;
}

}  // namespace

void register_odds(py::module_& module) {
  using namespace py::literals;
  module.def("exact_ways", exact_ways, "counts"_a, "ranks"_a = analysis::kAnyRanks);
  module.def("every_coup", every_coup, "ranks"_a);
  module.def("ways_by_kind", ways_by_kind, "hands"_a, "kinds"_a, "distinct"_a, "counts"_a);
  module.def("ways_by_coup", ways_by_coup, "hands"_a, "counts"_a, "cards"_a);
  module.def("ways_by_payout", ways_by_payout, "hands"_a, "payouts"_a, "column_of"_a, "counts"_a, "cards"_a);
  module.def("total_until_exit", total_until_exit, "chances"_a, "below"_a, "earned"_a);
  module.def("polynomial", polynomial, "variables"_a, "hands"_a, "payouts"_a);
  module.def("expectations", expectations, "polynomial"_a, "counts"_a, "workers"_a);
}

}  // namespace puntobanco::bindings
