// Shoes and coups as arrays.
#pragma once

#include "kernels/driver.hpp"

namespace puntobanco::analysis {

// The first three have room for `most_coups` a shoe; the others have an entry a shoe.
struct CoupColumns {
  Card (*player)[3];
  Card (*banker)[3];
  u16* cells;
  u8* lengths;
  Card* tops;  // the first card of each
  u16* burnt;  // the position of its first coup
};

int most_coups(const kernels::Plan& plan);

// Writes a row of 52 * decks cards for each shoe.
void shuffle(const kernels::Shoes& shoes, kernels::Team& team, Card* cards);

// Returns the number of coups.
u64 deal(const kernels::Shoes& shoes, kernels::Team& team, const CoupColumns& columns);

// The first row that is not `decks` copies of each card, or `rows` if all are.
u64 first_false_shoe(int decks, const Card* cards, u64 rows);

}  // namespace puntobanco::analysis
