#include "arguments.hpp"

#include <algorithm>

namespace puntobanco::bindings {
namespace {

// A number, or a pair (low, high).
std::pair<int, int> to_span(py::handle owner, const char* name) {
  if (!py::isinstance<py::int_>(owner.attr(name))) return field<std::pair<int, int>>(owner, name);
  return {field<int>(owner, name), field<int>(owner, name)};
}

std::vector<Step> to_steps(py::handle owner, int depth) {
  if (depth > kMaxDepth) throw py::value_error("a procedure's steps are nested too deep");
  std::vector<Step> steps;
  for (const py::handle given : owner.attr("steps")) {
    Step& step = steps.emplace_back(
        Step{named<Step::Kind>(field<std::string>(py::type::handle_of(given), "__name__"),
                               {"Riffle", "Strip", "Cut", "Zones", "Stepladder", "Shelf", "Slug", "Wash"})});
    switch (step.kind) {
      case Step::Kind::riffle:
        step.size = field<int>(given, "times");
        if (!given.attr("drops").is_none()) step.drops.emplace(field<std::vector<double>>(given, "drops"));
        break;
      case Step::Kind::strip: std::tie(step.size, step.most) = to_span(given, "packets"); break;
      case Step::Kind::cut: step.size = field<int>(given, "margin"); break;
      case Step::Kind::zones:
      case Step::Kind::stepladder:
        step.size = field<int>(given, "grab"), step.steps = to_steps(given, depth + 1);
        break;
      case Step::Kind::shelf: step.size = field<int>(given, "shelves"); break;
      case Step::Kind::slug: step.size = field<int>(given, "cards"), step.steps = to_steps(given, depth + 1); break;
      case Step::Kind::wash: break;
    }
  }
  return steps;
}

}  // namespace

Procedure to_procedure(py::handle given) {
  Procedure procedure{to_steps(given, 0), named<Start>(field<std::string>(given, "start"), {"washed", "new"}),
                      field<u32>(given, "change_every"),
                      named<Pickup>(field<std::string>(given, "pickup"), {"dealt", "hands", "basket"})};
  check(procedure);
  return procedure;
}

Rules to_rules(py::handle given) {
  Rules rules;
  rules.decks = field<int>(given, "decks");
  std::tie(rules.cut_low, rules.cut_high) = to_span(given, "cut_card");
  rules.last_coup =
      named<LastCoup>(field<std::string>(given, "last_coup"), {"finish", "stop", "one_more", "always_one_more"});
  rules.burn = py::isinstance<py::str>(given.attr("burn")) ? kBurnByFirstCard : field<int>(given, "burn");
  rules.deal = named<Deal>(field<std::string>(given, "deal"), {"pairs", "alternate"});
  rules.max_coups =
      int(std::clamp<i64>(field<std::optional<i64>>(given, "max_coups").value_or(kMaxCoups), 0, kMaxCoups));
  return make_plan(rules, 0).rules;
}

ShoesArgument::ShoesArgument(py::handle shoes, i64 most_coups) {
  const Rules whole = to_rules(shoes.attr("rules"));
  Rules rules = whole;
  rules.max_coups = int(std::clamp<i64>(most_coups, 1, rules.max_coups));
  const Plan plan = make_plan(rules, field<u64>(shoes, "seed"));
  const Range chains(field<u64>(shoes, "first"), field<u64>(shoes, "size"));
  if (const py::object cards = shoes.attr("cards"); !cards.is_none()) {
    cards_ = to_array<Card>(cards, 2, rules.cards());
    shoes_ = std::make_unique<GivenShoes>(plan, chains, std::span(cards_.data(), std::size_t(cards_.size())));
  } else if (const py::object recorded = shoes.attr("recorded"); !recorded.is_none()) {
    cells_ = to_vector<u16>(recorded.attr("cells")), bounds_ = to_vector<i64>(recorded.attr("bounds"));
    shoes_ = std::make_unique<RecordedShoes>(plan, chains, cells_, bounds_);
  } else if (const py::object procedure = shoes.attr("rules").attr("shuffle"); !procedure.is_none()) {
    shoes_ = std::make_unique<PhysicalShoes>(plan, whole, to_procedure(procedure), chains, field<u32>(shoes, "turn"));
  } else {
    shoes_ = std::make_unique<ShuffledShoes>(plan, chains, field<u32>(shoes, "turn"));
  }
}

DrawnTable to_drawn_table(py::handle given) {
  const py::object odds = given.attr("odds");
  const Array<u32> next_kinds = to_array<u32>(given.attr("next_kinds"), 2);
  DrawnTable table{.salt = field<u64>(odds, "salt"),
                   .counts = field<std::vector<u32>>(odds, "counts"),
                   .count = WeightedChoice(field<std::vector<u32>>(odds, "count_weights")),
                   .level = WeightedChoice(field<std::vector<u32>>(odds, "level_weights")),
                   .distinct = field<u32>(given, "distinct"),
                   .first_kinds = to_vector<u8>(given.attr("first_kinds")),
                   .places = to_vector<u8>(given.attr("places")),
                   .next_kinds = {next_kinds.data(), next_kinds.data() + next_kinds.size()}};
  table.check();
  return table;
}

PayTablesArgument::PayTablesArgument(const std::vector<py::object>& given) {
  for (const py::object& table : given) {
    if (py::hasattr(table, "next_kinds")) {
      const DrawnTable& drawn = *drawn_.emplace_back(std::make_unique<DrawnTable>(to_drawn_table(table)));
      tables.push_back({true, drawn.distinct, nullptr, nullptr, nullptr, &drawn});
      continue;
    }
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
