#include "perfect_play.hpp"

#include <stdexcept>

namespace puntobanco::analysis {
namespace {

// Takes one card out of the counts; or none, for variable 13. It rewrites the whole row, since a row that was changed
// in part is slow to copy.
void take_out(Counts& counts, int variable) {
  static constexpr auto kOne = [] {
    std::array<Counts, kRanks + 1> ones{};
    for (std::size_t i = 0; i < kRanks; ++i) ones[i].of[i] = 1;
    return ones;
  }();
  for (int i = 0; i < 16; ++i) counts.of[i] -= kOne[std::size_t(variable)].of[i];
}

class PlayingPerfectly : public Accumulator {
 public:
  PlayingPerfectly(const Shoes& shoes, const Engine& engine, const Polynomial& polynomial, double parts,
                   std::vector<PerfectCell>& total)
      : shoes_(shoes),
        plan_(shoes.plan),
        engine_(engine),
        polynomial_(polynomial),
        parts_(parts),
        total_(total),
        own_(total.size()) {}

  Lanes take(const Batch& batch) override {
    PerfectCell* const group = &own_[std::size_t(shoes_.group_of(batch.ids[0]) * slots_of(plan_))];
    int rows = 0;
    for (int lane = 0; lane < batch.shoes; ++lane) rows = gather(batch, lane, rows);
    for (int row = 0; row < rows; ++row) ++group[slots_[row]].coups;

    // Most expectations are plainly negative, which single precision shows in half the time.
    polynomial_.estimate(engine_, unseen_, rows, scratch_, estimates_);
    int kept = 0;
    for (int row = 0; row < rows; ++row) {
      // Every row is copied, and the next overwrites one that is not kept. That saves a branch.
      unseen_[kept] = unseen_[row];
      slots_[kept] = slots_[row];
      kept += !(estimates_[row] < least_estimates_[row]);
    }

    polynomial_.expectations(engine_, unseen_, kept, scratch_, values_);
    for (int row = 0; row < kept; ++row) {
      const double rounded = values_[row] * parts_ + 0.5;
      if (!(rounded < 0x1p62)) throw std::overflow_error("an expectation is too large to add up");
      const u64 won = u64(i64(std::max(rounded, 0.0)));
      group[slots_[row]].bets += won > 0;
      group[slots_[row]].won += won;
    }
    return 0;
  }

  void merge() override {
    for (std::size_t at = 0; at < own_.size(); ++at) {
      total_[at].coups += own_[at].coups;
      total_[at].bets += own_[at].bets;
      total_[at].won += own_[at].won;
    }
  }

 private:
  // Appends a row for each of a shoe's coups, with the cards that are unseen before it.
  int gather(const Batch& batch, int lane, int row) {
    const Rules& rules = plan_.rules;
    const LaneCoups coups(batch, lane);
    const auto variable_at = [&](int position) {
      return polynomial_.variable_of(batch.ranks[position * batch.lanes + lane]);
    };
    Counts unseen{};
    for (int rank = 0; rank < kRanks; ++rank) unseen.of[polynomial_.variable_of(rank)] += u16(kSuits * rules.decks);
    if (turned_cards(rules)) take_out(unseen, variable_at(0));
    const int hidden = coups.starts[0] - turned_cards(rules);
    for (int coup = 0; coup < coups.count; ++coup, ++row) {
      const int start = coups.starts[coup];
      unseen_[row] = unseen;
      slots_[row] = slot_of(rules, coups, coup);
      least_estimates_[row] = polynomial_.least_estimate(rules.cards() - start + hidden);
      const int cards = cards_in(coups.codes[coup]);
      for (int i = 0; i < 6; ++i) take_out(unseen, i < cards ? variable_at(start + i) : kRanks);
    }
    return row;
  }

  static constexpr int kRows = kMaxLanes * kMaxCoups;
  const Shoes& shoes_;
  const Plan& plan_;
  const Engine& engine_;
  const Polynomial& polynomial_;
  double parts_;
  std::vector<PerfectCell>& total_;
  std::vector<PerfectCell> own_;
  PolynomialScratch scratch_;
  Counts unseen_[kRows];
  int slots_[kRows];
  float estimates_[kRows], least_estimates_[kRows];
  double values_[kRows];
};

}  // namespace

std::vector<PerfectCell> perfect_play(const Shoes& shoes, const Polynomial& polynomial, double parts, Team& team) {
  std::vector<PerfectCell> total(std::size_t(kGroups * slots_of(shoes.plan)));
  drive(shoes, {Reads::ranks, kMaxLanes, true}, team,
        [&] { return std::make_unique<PlayingPerfectly>(shoes, team.engine, polynomial, parts, total); });
  return total;
}

}  // namespace puntobanco::analysis
