// What a progression bets on in each lane: always the same bet, the last winner or loser, or what a pattern calls for.
#pragma once

#include "bettor.hpp"

namespace puntobanco::analysis {

// The bets on which a progression may stake, in ascending order. It has a stake for each, and asks for one at a time.
std::vector<int> bets_of(const ProgressionPlan& plan);

// A bet's place among those.
int stake_number(const std::vector<int>& bets, int bet);

class Choice {
 public:
  Choice(const ProgressionPlan& plan, const Place& place);

  // The row in which the progression keeps its next stake.
  double* stake() { return is_fixed() ? place_.stakes[0].asked : stake_.of; }

  void restart(int lane) { chosen_.of[lane] = kNoStake; }
  // Asks for that stake on the bet that each lane chooses.
  void decide();
  void observe();

 private:
  bool is_fixed() const { return on_ >= 0; }
  void list_patterns(const ProgressionPlan& plan);
  void tabulate_patterns(const ProgressionPlan& plan);

  const Place place_;
  const int on_;
  OwnRow stake_{}, chosen_{};
  double after_winner_[2]{};  // the choice after the player has won, and after the banker has
  std::vector<int> masks_, choices_;
  std::vector<short> by_results_;
  Patterns patterns_{};  // it points into the three above
};

}  // namespace puntobanco::analysis
