// How a shoe is dealt. What a bet pays is no concern of the core.
#pragma once

#include "cards.hpp"

namespace puntobanco {

enum class LastCoup { finish, stop, one_more, always_one_more };
enum class Deal { pairs, alternate };

inline constexpr int kBurnByFirstCard = -1;
inline constexpr int kMaxCoups = kMaxCards / 4;  // more than any shoe holds

// The defaults are the game of Spanish casinos.
struct Rules {
  int decks = 8;
  int cut_low = 7;  // cards behind the cut card: uniform on cut_low..cut_high
  int cut_high = 7;
  LastCoup last_coup = LastCoup::finish;
  int burn = kBurnByFirstCard;  // or a number of cards, all unseen
  Deal deal = Deal::pairs;
  int max_coups = kMaxCoups;

  constexpr int cards() const { return decks * kDeck; }
};

// The cards gone before the first coup, the turned one included.
constexpr int burnt_by_first_card(int rank) { return 1 + (rank < 9 ? rank + 1 : 10); }

namespace detail {

constexpr int longest_burn(const Rules& rules) {
  return rules.burn == kBurnByFirstCard ? burnt_by_first_card(kRanks - 1) : rules.burn;
}

// The four values of LastCoup come down to one test: a coup is dealt if its *deciding position* is at most `limit_of`.
// That position is usually the coup's own start. An ending *lags* if it deals one more coup after the cut card has come
// out, and then the deciding position is the start of the coup before. A shoe's first coup is always dealt.
constexpr bool lags(LastCoup ending) { return ending == LastCoup::one_more || ending == LastCoup::always_one_more; }

// The greatest deciding position that is still dealt, with `behind` cards behind the cut card. A strict ending counts a
// cut card that lies between two coups as having come out already. So the limit is -1 if the ending is `one_more` and
// the cut card is on top of the shoe.
constexpr int limit_of(const Rules& rules, int behind) {
  const bool strict = rules.last_coup == LastCoup::stop || rules.last_coup == LastCoup::one_more;
  return rules.cards() - behind - (strict ? 1 : 0);
}

// The most cards that a shoe can use under these rules. No more than these are shuffled.
constexpr int depth_of(const Rules& rules) {
  const int by_cut = limit_of(rules, rules.cut_low) + (lags(rules.last_coup) ? 12 : 6);
  const int by_coups = longest_burn(rules) + 6 * rules.max_coups;
  return by_cut < by_coups ? by_cut : by_coups;
}

}  // namespace detail

// Why these rules cannot be dealt, or null if they can.
constexpr const char* fault_in(const Rules& rules) {
  if (rules.decks < 1 || rules.decks > kMaxDecks) return "decks must be from 1 to 12";
  if (rules.last_coup < LastCoup::finish || rules.last_coup > LastCoup::always_one_more) return "unknown last_coup";
  if (rules.deal != Deal::pairs && rules.deal != Deal::alternate) return "unknown deal";
  if (rules.max_coups < 1 || rules.max_coups > kMaxCoups) return "max_coups must be from 1 to 156";
  if (rules.burn < kBurnByFirstCard || rules.burn > rules.cards()) return "burn must be a number of the shoe's cards";
  if (rules.cut_low < 0 || rules.cut_low > rules.cut_high || rules.cut_high > rules.cards())
    return "the cut card must lie in the shoe, with cut_low at most cut_high";
  const int last_start = detail::limit_of(rules, rules.cut_low) + (detail::lags(rules.last_coup) ? 6 : 0);
  if (rules.cut_low < 6 || last_start + 6 > rules.cards()) return "too few cards behind the cut card for the last coup";
  const int in_front = rules.cards() - rules.cut_high - (rules.last_coup == LastCoup::stop ? 1 : 0);
  if (detail::longest_burn(rules) > in_front) return "the burn can pass the cut card, which leaves no coup";
  return nullptr;
}

}  // namespace puntobanco
