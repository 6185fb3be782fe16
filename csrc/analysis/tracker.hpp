// A shuffle tracker, which forecasts a shoe from the one before. It is given only cards that were shown.
//
// A shuffle leaves threads: cards that lay close together in the old pack, and come out close together and in order.
//  - A link (links.hpp) is what the procedure does on average: after one card of a thread, which place follows, and
//    when. Links are learnt once, before any shoe is played.
//  - A lead is the belief that a card just shown came from a certain place in the old pack. Each card shown starts a
//    lead at every old place that held such a card. A lead fades while the cards that it predicts do not come.
//  - A claim is one lead's prediction, through one link, that a certain card will come.
//
// tracker.cpp keeps the leads up to date, and forecast.cpp turns them into the odds of the next coup.
// reference/_tracker.py is the twin. `predict_next_card` and `see` must round as it does, since a guess often turns on
// a tie between two cards.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "links.hpp"
#include "puntobanco/coup.hpp"

namespace puntobanco::analysis {

// The chances of a coup's outcomes. They are not in the order of a tally's cells: see `forecast_index`.
using Forecast = std::array<double, kCells>;

// Outcomes without pairs come first, so that a forecast that ignores pairs is a quarter of the size.
constexpr std::size_t forecast_index(const Outcome& outcome) {
  const int pairs = 2 * outcome.player_pair + outcome.banker_pair;
  const int draws = 2 * outcome.player_drew + outcome.banker_drew;
  return std::size_t(400 * pairs + 100 * draws + 10 * outcome.banker_total + outcome.player_total);
}

// What a forecast must get right for the bets on offer. Each takes time.
struct Detail {
  bool pairs = false;  // If false, every coup is forecast as having no pair.
  bool ties = false;   // The hands cannot both get the same card. That favours neither, but it makes ties rarer.
};

class Tracker {
 public:
  Tracker(const Links& links, const Rules& rules, Detail detail) : links_(links), rules_(rules), detail_(detail) {}

  // Starts a shoe. It takes the old pack in order, with kNoCard for each card that was not shown.
  void start(std::span<const Card> old);
  // Notes a card that is shown apart from the coups, as the first card of a burn is.
  void discard(Card card) {
    --left_[card];
    --all_left_;
  }
  // The card that is most likely to come next.
  Card guess() const;
  // Notes the next card of a coup.
  void see(Card card);
  // Forecasts the coup that starts with the next card. Returns false, and writes nothing, if no lead bears on it.
  bool forecast(Forecast& chances);
  // The forecast of a tracker that has no leads.
  void forecast_blind(Forecast& chances);

 private:
  struct Lead {
    double belief;
    double scale;  // A predicted place's chance of being undealt counts only relative to that of the lead's own place.
    int place;     // in the old pack
    int state;     // kAges * mode + age, which indexes `Links::states`

    u32 age() const { return u32(state) % kAges; }
  };
  struct Claim {
    double chance;
    int lead;   // its index in `leads_`
    int place;  // in the old pack
    int mode;   // of the lead that this card would start
    int card;
  };
  // One old place that the card just seen may have come from.
  struct Origin {
    double chance;
    double largest_share;  // of any one explanation. That explanation decides the mode.
    double scale;
    int mode;
  };
  using RankChances = double[kRanks];
  // The corrections that leave each of two dependent cards with its own chances. Each is to be multiplied by the
  // chances of the other card.
  struct Margins {
    RankChances early;
    RankChances late;
  };
  using ByTotals = double[10][10];  // by the banker's total, then the player's

  // One more than the age of the oldest lead, which is the first.
  int ages() const { return leads_.empty() ? 0 : int(leads_[0].age()) + 1; }
  void make_room_for_claims();
  void predict_next_card();
  void find_origins(Card card, Origin* origins, double* unexplained);
  void age_leads(double* unexplained, double weakest_kept);

  template <class Add>
  Margins add_dependence(int early, int late, Add add) const;
  void add_hand_totals(int first, int second, double (&totals)[2][10]) const;
  void add_dependence_between_hands(int players_second, ByTotals& openings) const;
  void play_out(Forecast& chances) const;

  // The old pack has a margin at each end, which holds no cards, so that a link may point past the pack.
  static constexpr int kMargin = 2 * kReach;
  static constexpr int kPlaces = kMaxCards + 2 * kMargin;

  const Links& links_;
  const Rules rules_;
  const Detail detail_;

  int old_[kPlaces];              // the card at each place
  double undealt_[kPlaces];       // the chance that each place's card is still to come; 0 if it is not known
  int places_[kDeck][kMaxDecks];  // where each card's known copies lay
  int known_copies_[kDeck];
  double left_[kDeck];  // the copies of each card that have not been seen in this shoe
  double all_left_;

  std::vector<Lead> leads_;

  // The prediction of the next card.
  std::vector<Claim> claims_;
  int claim_count_ = 0;
  double claimed_[kDeck];  // the sum of the claims on each card
  double due_[kAges];      // by age: the chance that the next card is one that a lead of that age waits for
  double unclaimed_;       // the chance that no lead brings the next card

  // The forecast of a coup. Each is indexed first by how far ahead a card is.
  RankChances ranks_[kAhead];
  std::vector<Claim> room_for_claims_[kAhead];
  std::span<const Claim> claims_on_[kAhead];
  double by_place_[kAhead][kPlaces] = {};
};

// Returns the constant in a way that hides it from the optimiser. GCC makes a minimum or a maximum against a constant
// into a branch, and the tracker's branches cannot be predicted.
inline double opaque(double constant) {
  const volatile double kept = constant;
  return kept;
}

}  // namespace puntobanco::analysis
