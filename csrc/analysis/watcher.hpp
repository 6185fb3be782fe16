// What someone at the table knows before each coup. Only what is asked for is worked out.
#pragma once

#include <array>

#include "expectation.hpp"
#include "slots.hpp"

namespace puntobanco::analysis {

inline constexpr int kMostStakes = 32, kMostPeek = 6, kRoads = 3;

// What a strategy is shown. It holds nothing of the coming coup but `next`.
struct Table {
  double bankroll, won;
  i64 played, coup, last, streak, roads[kRoads], cards;
  const i64* running_count;  // these three point at the strategy's own
  const double *true_count, *advantage;
  i64 unseen[kRanks + 1];  // the last is scratch
  i64 next[kMostPeek], results[kMaxCoups];
};

using Tags = std::array<i64, kRanks + 1>;  // the last is 0

struct Watch {
  bool money, results, unseen;
  int roads, peek;  // how many of each
  std::vector<Tags> counts;
  std::vector<const Polynomial*> advantages;  // by bet, or null. Each gives the expectation times its `scales`
  std::vector<double> scales;

  bool cards() const { return unseen || peek || !counts.empty() || std::ranges::any_of(advantages, std::identity()); }
};

// A row of a polynomial's variables.
inline Counts counts_for(const Polynomial& polynomial, const i64* unseen) {
  Counts counts{};
  for (int rank = 0; rank < kRanks; ++rank) counts.of[rank] = u16(unseen[rank]);
  if (polynomial.variable_of(12) == 9)
    for (int face = 10; face < kRanks; ++face) counts.of[9] += counts.of[face], counts.of[face] = 0;
  return counts;
}

class Watcher {
 public:
  Watcher(const Watch& watch, const Rules& rules, const Engine& engine)
      : running(watch.counts.size()),
        true_counts(watch.counts.size()),
        advantages(watch.advantages.size()),
        watch_(watch),
        rules_(rules),
        engine_(engine) {}

  void begin(const Batch& batch, int lane, const LaneCoups& coups) {
    ranks_ = batch.ranks + lane, lanes_ = batch.lanes;
    table.last = i64(Winner::tie), table.streak = 0, run_ = 0;
    for (std::size_t bet = 0; bet < advantages.size(); ++bet) {
      const Polynomial* polynomial = watch_.advantages[bet];
      if (!polynomial) continue;
      after_the_burn();
      for (int coup = 0; coup < coups.count; ++coup)
        rows_[coup] = counts_for(*polynomial, table.unseen), see_cards(coups, coup);
      polynomial->expectations(engine_, rows_, coups.count, scratch, advantages[bet].data());
      for (int coup = 0; coup < coups.count; ++coup) advantages[bet][std::size_t(coup)] /= watch_.scales[bet];
    }
    if (sees_cards_) after_the_burn(), show_cards(coups, 0);
    std::ranges::fill(table.roads, i64(Winner::tie)), table.coup = 0;
  }

  // Moves on past a coup.
  void after(const LaneCoups& coups, int coup) {
    table.coup = coup + 1;
    if (sees_cards_) {
      if (follows_cards_) see_cards(coups, coup);
      show_cards(coups, coup + 1);
    }
    if (!sees_results_) return;
    const i64 winner = kWinners[coups.codes[coup] >> 4], decided = winner != i64(Winner::tie);
    const i64 changed = decided & (winner != table.last), run = run_ + changed;
    const i64 last = choose(changed, winner, table.last), streak = (table.streak & (changed - 1)) + decided;
    table.results[coup] = winner, table.last = last, table.streak = streak;
    // Going on is blue just where the run so many back ended at this length, and changing is red just there.
    for (int road = 0; road < kRoads && road < watch_.roads; ++road) {
      run_ = run, runs_[run] = streak;
      if (run > road + 1) table.roads[road] = last ^ (runs_[run - road - 1] == streak);
    }
  }

  Table table{};
  std::vector<i64> running;  // by count
  std::vector<double> true_counts;
  std::vector<std::array<double, kMaxCoups>> advantages;  // by bet and coup
  PolynomialScratch scratch;

 private:
  static constexpr auto kWinners = [] {  // by a code's two totals
    std::array<u8, (kCodes >> 4)> winners{};
    for (std::size_t i = 0; i < winners.size(); ++i) winners[i] = u8(i / 16 == i % 16 ? 2 : i / 16 < i % 16);
    return winners;
  }();

  void after_the_burn() {
    std::fill_n(table.unseen, kRanks, kSuits * rules_.decks), std::ranges::fill(running, 0);
    table.cards = rules_.cards() - turned_cards(rules_);
    if (!turned_cards(rules_)) return;
    --table.unseen[ranks_[0]];
    for (std::size_t k = 0; k < counts_; ++k) running[k] = watch_.counts[k][ranks_[0]];
  }

  void show_cards(const LaneCoups& coups, int coup) {
    for (std::size_t k = 0; k < counts_; ++k) true_counts[k] = double(52 * running[k]) / double(table.cards);
    for (int i = 0; i < watch_.peek && coup < coups.count; ++i)
      table.next[i] = ranks_[(coups.starts[coup] + i) * lanes_];
  }

  void see_cards(const LaneCoups& coups, int coup) {
    const int flags = coups.codes[coup], cards = 4 + (flags >> 3 & 1) + (flags >> 2 & 1);
    const u8* const first = ranks_ + coups.starts[coup] * lanes_;
    std::size_t ranks[6];
    for (int i = 0; i < 6; ++i) ranks[i] = std::size_t(kRanks ^ ((kRanks ^ first[i * lanes_]) & -int(i < cards)));
    table.cards -= cards;
    if (follows_ranks_)
      for (const std::size_t rank : ranks) --table.unseen[rank];
    for (std::size_t k = 0; k < counts_; ++k) {
      i64 sum = running[k];
      for (const std::size_t rank : ranks) sum += watch_.counts[k][rank];
      running[k] = sum;
    }
  }

  const Watch watch_;
  const Rules& rules_;
  const Engine& engine_;
  const std::size_t counts_ = watch_.counts.size();
  const bool follows_ranks_ = watch_.unseen || std::ranges::any_of(watch_.advantages, std::identity());
  const bool follows_cards_ = watch_.unseen || counts_ > 0;
  const bool sees_cards_ = follows_cards_ || watch_.peek, sees_results_ = watch_.results || watch_.roads;
  const u8* ranks_ = nullptr;
  int lanes_ = 0;
  i64 run_ = 0, runs_[kMaxCoups + 1]{};  // the lengths of this shoe's runs, which count from 1
  Counts rows_[kMaxCoups];
};

}  // namespace puntobanco::analysis
