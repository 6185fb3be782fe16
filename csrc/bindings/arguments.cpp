#include "arguments.hpp"

#include <algorithm>

namespace puntobanco::bindings {
namespace {

template <class Enum>
Enum named(const std::string& name, std::initializer_list<const char*> names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw py::value_error("the core knows no " + name);
  return Enum(found - names.begin());
}

}  // namespace

Rules to_rules(py::handle given) {
  Rules rules;
  rules.decks = field<int>(given, "decks");
  if (py::isinstance<py::int_>(given.attr("cut_card")))
    rules.cut_low = rules.cut_high = field<int>(given, "cut_card");
  else
    std::tie(rules.cut_low, rules.cut_high) = field<std::pair<int, int>>(given, "cut_card");
  rules.last_coup =
      named<LastCoup>(field<std::string>(given, "last_coup"), {"finish", "stop", "one_more", "always_one_more"});
  rules.burn = py::isinstance<py::str>(given.attr("burn")) ? kBurnByFirstCard : field<int>(given, "burn");
  rules.deal = named<Deal>(field<std::string>(given, "deal"), {"pairs", "alternate"});
  rules.max_coups =
      int(std::clamp<i64>(field<std::optional<i64>>(given, "max_coups").value_or(kMaxCoups), 0, kMaxCoups));
  return make_plan(rules, 0).rules;
}

Progression to_progression(const std::string& name) {
  return named<Progression>(name, {"paroli", "one_three_two_six", "martingale", "dalembert", "fibonacci",
                                   "oscars_grind", "labouchere", "machine"});
}

ShoesArgument::ShoesArgument(py::handle shoes, i64 most_coups) {
  Rules rules = to_rules(shoes.attr("rules"));
  rules.max_coups = int(std::clamp<i64>(most_coups, 1, rules.max_coups));
  const Plan plan = make_plan(rules, field<u64>(shoes, "seed"));
  const Range chains(field<u64>(shoes, "first"), field<u64>(shoes, "size"));
  if (const py::object cards = shoes.attr("cards"); !cards.is_none()) {
    cards_ = to_array<Card>(cards, 2, rules.cards());
    shoes_ = std::make_unique<GivenShoes>(plan, chains, std::span(cards_.data(), std::size_t(cards_.size())));
  } else if (const py::object recorded = shoes.attr("recorded"); !recorded.is_none()) {
    cells_ = to_vector<u16>(recorded.attr("cells")), bounds_ = to_vector<i64>(recorded.attr("bounds"));
    shoes_ = std::make_unique<RecordedShoes>(plan, chains, cells_, bounds_);
  } else {
    shoes_ = std::make_unique<ShuffledShoes>(plan, chains, field<u32>(shoes, "turn"));
  }
}

PayTablesArgument::PayTablesArgument(const std::vector<py::object>& given) {
  for (const py::object& table : given) {
    const Array<u32> grid = to_array<u32>(table.attr("kinds"), 2);
    std::vector<u32> kinds(grid.data(), grid.data() + grid.size());
    std::vector<u32> rows = to_vector<u32>(table.attr("rows")), columns = to_vector<u32>(table.attr("columns"));
    const u32 distinct = field<u32>(table, "distinct");
    if (rows.size() != kHandKeys || columns.size() != kHandKeys || std::ranges::max(rows) >= grid.shape(0) ||
        std::ranges::max(columns) >= grid.shape(1) || kinds.size() > kHandKeys * kHandKeys ||
        std::ranges::max(kinds) >= distinct || distinct > kinds.size())
      throw py::value_error("a pay table is out of range");
    for (u32& row : rows) row *= u32(grid.shape(1));
    tables.push_back({field<bool>(table, "suited"), distinct, rows.data(), columns.data(), kinds.data()});
    for (std::vector<u32>* array : {&rows, &columns, &kinds}) arrays_.push_back(std::move(*array));
  }
}

std::span<const analysis::Hands> to_hands(const Array<u8>& hands) {
  return {reinterpret_cast<const analysis::Hands*>(hands.data()), std::size_t(hands.shape(0))};
}

const analysis::Polynomial& to_polynomial(py::handle capsule) {
  const void* pointer = PyCapsule_GetPointer(capsule.ptr(), kPolynomialName);
  if (!pointer) throw py::error_already_set();
  return *static_cast<const analysis::Polynomial*>(pointer);
}

}  // namespace puntobanco::bindings
