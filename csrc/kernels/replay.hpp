// Playing cards that are already in memory. Here a coup can look ahead, and so needs no branch.
#pragma once

#include <array>

#include "batch.hpp"

namespace puntobanco::kernels {

inline constexpr auto kCardValues = [] {
  std::array<u8, kDeck> values{};
  for (int card = 0; card < kDeck; ++card) values[card] = u8(value_of(Card(card)));
  return values;
}();

// Who draws (2 for the player, 1 for the banker), by each hand's sum of two values and the fifth card's value.
inline constexpr auto kDraws = [] {
  std::array<std::array<std::array<u8, 10>, 19>, 19> draws{};
  for (int player = 0; player < 19; ++player)
    for (int banker = 0; banker < 19; ++banker)
      for (int fifth = 0; fifth < 10 && !is_natural(player % 10) && !is_natural(banker % 10); ++fifth) {
        const bool drew = player_draws(player % 10);
        draws[player][banker][fifth] = u8(2 * drew + banker_draws(banker % 10, drew ? fifth : kPlayerStood));
      }
  return draws;
}();

// Reads six cards whatever the coup needs. Sound rules always leave that many. For a hand that stood, `drew - 1` has
// every bit set, which turns the third card into kNoCard without a branch.
inline Coup coup_at(Deal deal, const Card* card) {
  const int second = deal == Deal::pairs ? 1 : 2;
  const unsigned player = kCardValues[card[0]] + kCardValues[card[second]];
  const unsigned banker = kCardValues[card[3 - second]] + kCardValues[card[3]];
  const int draws = kDraws[player][banker][kCardValues[card[4]]], player_drew = draws >> 1, banker_drew = draws & 1;
  const Card banker_third = card[4 + player_drew];
  return {{int((player + kCardValues[card[4]] * player_drew) % 10),
           int((banker + kCardValues[banker_third] * banker_drew) % 10), player_drew != 0, banker_drew != 0,
           rank_of(card[0]) == rank_of(card[second]), rank_of(card[3 - second]) == rank_of(card[3])},
          {card[0], card[second], Card(card[4] | (player_drew - 1))},
          {card[3 - second], card[3], Card(banker_third | (banker_drew - 1))}};
}

// Calls `visit(coup, start)` for each coup of a shoe whose cards are given. All must be real cards.
template <class Visit>
void replay(const Plan& plan, ShoeId id, const Card* cards, Visit&& visit) {
  const Rules& rules = plan.rules;
  detail::play_from(
      rules, cards_behind(rules, plan.seed, id), burnt_by(rules, rank_of(cards[0])),
      [&](int start) { return coup_at(rules.deal, cards + start); }, visit);
}

}  // namespace puntobanco::kernels
