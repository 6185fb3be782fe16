// Forecasts a shoe from the one before. It is given only cards that were shown, so it can use no others.
//
// A shuffle leaves threads: cards that lay close together in the old pack, and come out close together and in order.
// Each card shown starts a lead at every old place that it may have come from. A lead says which places should
// follow and when, and it fades while they do not. reference/_tracker.py is the twin: `expect` and `see` must
// round as it does, since a guess often turns on a tie.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "puntobanco/coup.hpp"

namespace puntobanco::analysis {

inline constexpr int kModes = 6;    // how a card followed another: see _studies/tracking/links.py
inline constexpr int kAges = 64;    // the most cards that a lead waits
inline constexpr int kReach = 128;  // the furthest place that it points to
inline constexpr int kAhead = 6;

// A lead of this mode has waited for `age` cards. Then the card `ahead` of the next is from `offset` places further
// on in the old pack with this chance, in 65,536ths, and would start a lead of `next_mode`.
struct Link {
  int mode, age, ahead, offset, next_mode, chance;
};

// What a procedure does to threads.
class Links {
 public:
  // The likeliest must come first. Throws std::invalid_argument.
  explicit Links(std::span<const Link> links);

  struct Target {
    double chance;
    int offset;
    short ahead, mode;
  };
  struct State {
    std::vector<Target> next, all;  // for the next card; and for the next six
    double due = 0;                 // the chance that the next card ends the wait
    bool lasts = false;             // whether anything is expected later
  };
  std::vector<Target> followers[kModes][3];  // of a card just dealt, by how far ahead
  std::size_t longest = 0;                   // of the lists
  State states[kModes * kAges];
};

// The chances of a coup's outcomes, by [player's pair][banker's pair][player drew][banker drew][banker's total]
// [player's total].
using Forecast = std::array<double, kCells>;

// What a forecast must get right for the bets on offer. Each takes time.
struct Detail {
  bool pairs = false;  // without them, a forecast has every coup in its first quarter
  bool ties = false;   // the hands cannot both get one card, which tilts neither of them but makes ties rarer
};

class Tracker {
 public:
  Tracker(const Links& links, const Rules& rules, Detail detail) : links_(links), rules_(rules), detail_(detail) {}

  // Takes the old pack, with kNoCard for each card that was not shown.
  void start(std::span<const Card> old);
  // A card that is shown apart from the coups.
  void discard(Card card) { --left_[card], --all_left_; }
  Card guess() const;
  void see(Card card);
  // Of the coup that starts with the next card. Returns false, and does nothing, if it is no better than a blind one.
  bool forecast(Forecast& chances);
  void forecast_blind(Forecast& chances);

 private:
  struct Lead {
    double belief;
    double scale;  // a place's chance of being undealt counts only against that of the lead's own
    int place, state;
  };
  struct Claim {
    double chance;
    int lead, place, mode, card;
  };
  using Ranks = double[kRanks];
  struct Margins {  // each is multiplied by the other card's own chances
    Ranks early, late;
  };
  using Openings = double[10][10];  // by the banker's total and the player's

  int ages() const { return leads_.empty() ? 0 : leads_[0].state % kAges + 1; }  // the oldest lead is the first
  void expect();
  void make_room();
  template <class Add>
  Margins dependence(int early, int late, Add add) const;
  void open(int first, int second, double (&totals)[2][10]) const;
  void share(int middle, Openings& openings) const;
  void play_out(Forecast& chances) const;

  static constexpr int kPlaces = kMaxCards + 4 * kReach;  // the old pack, with margins that hold no cards
  const Links& links_;
  const Rules rules_;
  const Detail detail_;
  int old_[kPlaces];
  double undealt_[kPlaces];  // 0 where the card is not known
  int places_[kDeck][kMaxDecks];
  int known_[kDeck];
  double left_[kDeck], all_left_;

  std::vector<Lead> leads_;
  std::vector<Claim> claims_;  // on the next card
  int claimed_ = 0;
  double by_card_[kDeck], due_[kAges], stray_;  // the chance of each card that is left, if no lead brings it

  // Of a forecast, by how far ahead each card is.
  Ranks ranks_[kAhead];
  std::vector<Claim> foreseen_[kAhead];
  std::span<const Claim> claims_on_[kAhead];
  double by_place_[kAhead][kPlaces] = {};
};

}  // namespace puntobanco::analysis
