// Engines, shuffles and coups.
#include "analysis/columns.hpp"
#include "common.hpp"

namespace puntobanco::bindings {
namespace {

std::vector<std::string> engine_names() {
  std::vector<std::string> names;
  for (const Engine* engine : engines()) names.emplace_back(engine->name);
  return names;
}

Array<u8> shuffle(py::handle given, py::handle workers) {
  const ShoesArgument shoes(given);
  Array<u8> cards({checked_rows(shoes->chains.count), py::ssize_t(shoes->plan.rules.cards())});
  Card* out = cards.mutable_data();
  run(workers, [&](Team& team) { analysis::shuffle(*shoes, team, out); });
  return cards;
}

py::dict deal(py::handle given, py::handle workers) {
  using namespace py::literals;
  const ShoesArgument shoes(given);
  const py::ssize_t rows = checked_rows(shoes->chains.count), room = rows * analysis::most_coups(shoes->plan),
                    three = 3;
  Array<u8> player({room, three}), banker({room, three}), lengths(rows), tops(rows);
  Array<u16> cells(room), burnt(rows);
  const analysis::CoupColumns columns{reinterpret_cast<Card(*)[3]>(player.mutable_data()),
                                      reinterpret_cast<Card(*)[3]>(banker.mutable_data()),
                                      cells.mutable_data(),
                                      lengths.mutable_data(),
                                      tops.mutable_data(),
                                      burnt.mutable_data()};
  py::ssize_t coups = 0;
  run(workers, [&](Team& team) { coups = py::ssize_t(analysis::deal(*shoes, team, columns)); });
  player.resize({coups, three}, false);
  banker.resize({coups, three}, false);
  cells.resize({coups}, false);
  return py::dict("player"_a = player, "banker"_a = banker, "cells"_a = cells, "lengths"_a = lengths, "tops"_a = tops,
                  "burnt"_a = burnt);
}

u64 first_false_shoe(int decks, py::handle given) {
  if (decks < 1 || decks > kMaxDecks) throw py::value_error("decks must be from 1 to 12");
  const Array<Card> cards = to_array<Card>(given, 2, decks * kDeck);
  return analysis::first_false_shoe(decks, cards.data(), u64(cards.shape(0)));
}

// The player's three cards, the banker's three, and the cell.
py::tuple one_coup(const std::array<Card, 6>& cards, bool alternate) {
  if (*std::max_element(cards.begin(), cards.end()) >= kDeck) throw py::value_error("cards must be from 0 to 51");
  const Coup coup =
      play_coup(alternate ? Deal::alternate : Deal::pairs, [&, drawn = 0u]() mutable { return cards[drawn++]; });
  return py::make_tuple(std::to_array(coup.player), std::to_array(coup.banker), coup.cell());
}

// The kind of a multiplied bet's payout on each of some coups. Their cards are by place: see kernels/multipliers.hpp.
Array<u32> drawn_kinds(py::handle given, u64 seed, u32 turn, py::handle given_shoes, py::handle given_coups,
                       py::handle given_cells, py::handle given_cards) {
  const DrawnTable table = to_drawn_table(given);
  const Array<Card> cards = to_array<Card>(given_cards, 2, 6);
  const py::ssize_t rows = cards.shape(0);
  const Array<u64> shoes = to_array<u64>(given_shoes, 1, rows);
  const Array<u32> coups = to_array<u32>(given_coups, 1, rows);
  const Array<u16> cells = to_array<u16>(given_cells, 1, rows);
  const auto* const cards_by_row = reinterpret_cast<const Card(*)[6]>(cards.data());
  Array<u32> kinds(rows);
  u32* const out = kinds.mutable_data();
  for (py::ssize_t row = 0; row < rows; ++row) {
    const int cell = cells.data()[row];
    if (cell >= kCells) throw py::value_error("a cell is out of range");
    out[row] = table.kind_of(seed, {shoes.data()[row], turn}, coups.data()[row], cell, cards_by_row[row]);
  }
  return kinds;
}

int behind(py::handle rules, u64 seed, u64 shoe) { return cards_behind(to_rules(rules), seed, {shoe}); }

}  // namespace

void register_shoes(py::module_& module) {
  using namespace py::literals;
  module.attr("STREAM_VERSION") = kStreamVersion;
  module.def("engines", engine_names);
  module.def("is_natural", is_natural, "total"_a);
  module.def("shuffle", shuffle, "shoes"_a, "workers"_a);
  module.def("deal", deal, "shoes"_a, "workers"_a);
  module.def("first_false_shoe", first_false_shoe, "decks"_a, "cards"_a);
  module.def("one_coup", one_coup, "cards"_a, "alternate"_a);
  module.def("drawn_kinds", drawn_kinds, "table"_a, "seed"_a, "turn"_a, "shoes"_a, "coups"_a, "cells"_a, "cards"_a);
  module.def("cards_behind", behind, "rules"_a, "seed"_a, "shoe"_a);
}

}  // namespace puntobanco::bindings
