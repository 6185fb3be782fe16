// Engines, tallies, shuffles and coups.
#include "analysis/columns.hpp"
#include "common.hpp"
#include "kernels/tally.hpp"

namespace puntobanco::bindings {
namespace {

std::vector<std::string> engine_names() {
  std::vector<std::string> names;
  for (const kernels::Engine* engine : kernels::engines()) names.emplace_back(engine->name);
  return names;
}

Array<i64> tally(const Deals& deals, u64 first, u64 shoes, const Setting& setting) {
  Tally cells;
  run(setting, [&](Team& team) { cells = kernels::tally(to_plan(deals), {first, shoes}, team); });
  return Array<i64>(kCells, reinterpret_cast<const i64*>(cells.data()));
}

Array<u8> shuffle(const Deals& deals, u64 first, u64 shoes, const Setting& setting) {
  const Plan plan = to_plan(deals);
  Array<u8> cards({checked_rows(shoes), py::ssize_t(plan.rules.cards())});
  Card* out = cards.mutable_data();
  run(setting, [&](Team& team) { analysis::shuffle(plan, {first, shoes}, team, out); });
  return cards;
}

// The player's cards, the banker's, each coup's cell, and each shoe's number of coups.
template <class Fill>
py::tuple coup_columns(const Plan& plan, u64 shoes, const Setting& setting, Fill&& fill) {
  const py::ssize_t room = checked_rows(shoes) * analysis::most_coups(plan), three = 3;
  Array<u8> player({room, three}), banker({room, three}), lengths(checked_rows(shoes));
  Array<u16> cells(room);
  analysis::CoupColumns columns{reinterpret_cast<Card(*)[3]>(player.mutable_data()),
                                reinterpret_cast<Card(*)[3]>(banker.mutable_data()), cells.mutable_data(),
                                lengths.mutable_data()};
  run(setting, [&](Team& team) { fill(team, columns); });
  const py::ssize_t coups = py::ssize_t(columns.coups);
  player.resize({coups, three}, false), banker.resize({coups, three}, false), cells.resize({coups}, false);
  return py::make_tuple(player, banker, cells, lengths);
}

py::tuple deal(const Deals& deals, u64 first, u64 shoes, u32 turn, const Setting& setting) {
  const Plan plan = to_plan(deals);
  return coup_columns(plan, shoes, setting,
                      [&](Team& team, auto& columns) { analysis::deal(plan, {first, shoes}, turn, team, columns); });
}

py::tuple play(const Deals& deals, u64 first, const Array<u8>& cards, const Setting& setting) {
  const Plan plan = to_plan(deals);
  const Card* given = checked_data(cards, 2, plan.rules.cards());
  const Range shoes(first, u64(cards.shape(0)));
  return coup_columns(plan, shoes.count, setting,
                      [&](Team& team, auto& columns) { analysis::play(plan, shoes, given, team, columns); });
}

u64 first_false_shoe(int decks, const Array<u8>& cards) {
  if (decks < 1 || decks > kMaxDecks) throw py::value_error("decks must be from 1 to 12");
  const Card* given = checked_data(cards, 2, decks * kDeck);
  return analysis::first_false_shoe(decks, given, u64(cards.shape(0)));
}

// The player's three cards, the banker's three, and the cell.
py::tuple one_coup(const std::array<Card, 6>& cards, bool alternate) {
  if (*std::max_element(cards.begin(), cards.end()) >= kDeck) throw py::value_error("cards must be from 0 to 51");
  const Coup coup =
      play_coup(alternate ? Deal::alternate : Deal::pairs, [&, drawn = 0u]() mutable { return cards[drawn++]; });
  return py::make_tuple(std::to_array(coup.player), std::to_array(coup.banker), coup.cell());
}

// The cards behind the cut card, and the cards burnt, in a shoe that opens with `first`.
std::pair<int, int> layout(const Deals& deals, u64 shoe, Card first) {
  const Plan plan = to_plan(deals);
  const Rules& rules = plan.rules;
  return {cards_behind(rules, plan.seed, {shoe}),
          rules.burn == kBurnByFirstCard ? burnt_by_first_card(rank_of(first)) : rules.burn};
}

}  // namespace

void register_shoes(py::module_& module) {
  using namespace py::literals;
  module.attr("STREAM_VERSION") = kStreamVersion;
  module.def("engines", engine_names);
  module.def("tally", tally, "deals"_a, "first"_a, "shoes"_a, "setting"_a);
  module.def("shuffle", shuffle, "deals"_a, "first"_a, "shoes"_a, "setting"_a);
  module.def("deal", deal, "deals"_a, "first"_a, "shoes"_a, "turn"_a, "setting"_a);
  module.def("play", play, "deals"_a, "first"_a, "cards"_a, "setting"_a);
  module.def("first_false_shoe", first_false_shoe, "decks"_a, "cards"_a);
  module.def("one_coup", one_coup, "cards"_a, "alternate"_a);
  module.def("layout", layout, "deals"_a, "shoe"_a, "first"_a);
}

}  // namespace puntobanco::bindings
