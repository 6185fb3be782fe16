// Who draws a third card. Every engine derives its tables from these functions.
#pragma once

namespace puntobanco {

// Stands in for the value of the player's third card when there is none.
inline constexpr int kPlayerStood = 10;

constexpr bool is_natural(int total) { return total >= 8; }

// Asked only when neither hand is a natural.
constexpr bool player_draws(int total) { return total <= 5; }

// Asked only when neither hand is a natural.
constexpr bool banker_draws(int total, int player_third) {
  if (player_third == kPlayerStood) return total <= 5;
  switch (total) {
    case 3: return player_third != 8;
    case 4: return player_third >= 2 && player_third <= 7;
    case 5: return player_third >= 4 && player_third <= 7;
    case 6: return player_third >= 6 && player_third <= 7;
    default: return total <= 2;
  }
}

}  // namespace puntobanco
