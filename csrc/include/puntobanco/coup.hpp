// One coup: the deal, the third cards and the outcome.
#pragma once

#include "rules.hpp"
#include "tableau.hpp"

namespace puntobanco {

enum class Winner { player, banker, tie };

// A tally has the shape (10, 10, 2, 2, 2, 2), indexed by Outcome's fields in order.
inline constexpr int kCells = 1600;

struct Outcome {
  int player_total = 0, banker_total = 0;
  bool player_drew = false, banker_drew = false, player_pair = false, banker_pair = false;

  constexpr int cell() const {
    return (player_total * 10 + banker_total) * 16 + player_drew * 8 + banker_drew * 4 + player_pair * 2 + banker_pair;
  }
  static constexpr Outcome of_cell(int cell) {
    return {cell / 160, cell / 16 % 10, (cell & 8) != 0, (cell & 4) != 0, (cell & 2) != 0, (cell & 1) != 0};
  }
  constexpr int cards() const { return 4 + player_drew + banker_drew; }
  constexpr Winner winner() const {
    // The two comparisons add up to the enumerator's number. A branch on who won could not be predicted.
    return Winner((player_total <= banker_total) + (player_total == banker_total));
  }
};

struct Coup : Outcome {
  Card player[3] = {kNoCard, kNoCard, kNoCard};
  Card banker[3] = {kNoCard, kNoCard, kNoCard};
};

// Plays one coup, calling `draw()` for each card that it needs.
template <class Draw>
constexpr Coup play_coup(Deal deal, Draw&& draw) {
  Coup coup;
  coup.player[0] = draw();
  const Card second = draw(), third = draw();
  coup.player[1] = deal == Deal::pairs ? second : third;
  coup.banker[0] = deal == Deal::pairs ? third : second;
  coup.banker[1] = draw();

  coup.player_pair = rank_of(coup.player[0]) == rank_of(coup.player[1]);
  coup.banker_pair = rank_of(coup.banker[0]) == rank_of(coup.banker[1]);
  coup.player_total = (value_of(coup.player[0]) + value_of(coup.player[1])) % 10;
  coup.banker_total = (value_of(coup.banker[0]) + value_of(coup.banker[1])) % 10;
  if (is_natural(coup.player_total) || is_natural(coup.banker_total)) return coup;

  int player_third = kPlayerStood;
  if (player_draws(coup.player_total)) {
    coup.player_drew = true;
    coup.player[2] = draw();
    player_third = value_of(coup.player[2]);
    coup.player_total = (coup.player_total + player_third) % 10;
  }
  if (banker_draws(coup.banker_total, player_third)) {
    coup.banker_drew = true;
    coup.banker[2] = draw();
    coup.banker_total = (coup.banker_total + value_of(coup.banker[2])) % 10;
  }
  return coup;
}

}  // namespace puntobanco
