// Shoes and coups as arrays.
#pragma once

#include "batches.hpp"

namespace puntobanco::analysis {

// Each has room for `most_coups` a shoe; `lengths` has an entry a shoe.
struct CoupColumns {
  Card (*player)[3];
  Card (*banker)[3];
  u16* cells;
  u8* lengths;
  u64 coups = 0, shoes = 0;

  void add(const Coup& coup) {
    for (int i = 0; i < 3; ++i) player[coups][i] = coup.player[i], banker[coups][i] = coup.banker[i];
    cells[coups++] = u16(coup.cell());
  }
};

int most_coups(const Plan& plan);

// Writes a row of 52 * decks cards for each shoe.
void shuffle(const Plan& plan, Range shoes, Team& team, Card* cards);

// These run on one thread, since each shoe's rows follow the last one's. A `turn` above 0 is a backtest's.
void deal(const Plan& plan, Range shoes, u32 turn, Team& team, CoupColumns& columns);
void play(const Plan& plan, Range shoes, const Card* cards, Team& team, CoupColumns& columns);

// The first row that is not `decks` copies of each card, or `rows` if all are.
u64 first_false_shoe(int decks, const Card* cards, u64 rows);

}  // namespace puntobanco::analysis
