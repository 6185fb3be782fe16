#include "watcher.hpp"

#include <stdexcept>

#include "analysis/slots.hpp"
#include "kernels/multipliers.hpp"

namespace puntobanco::analysis {
namespace {

// What a row that follows the results holds before a shoe's first coup.
int at_the_start(int row) {
  if (row == kLastRow || (row >= kBigEyeRow && row <= kCockroachRow)) return int(Winner::tie);
  return row == kPlayerTotalRow || row == kBankerTotalRow ? -1 : 0;
}

bool is_watched(int row, const Watched& watched) {
  if (row == kCoupRow) return watched.coup;
  if (row == kLastRow || row == kStreakRow) return watched.streak || watched.roads;
  if (row == kRecentRow) return watched.recent;
  return row <= kCockroachRow ? watched.roads : watched.previous;
}

bool watches_results(const Watched& watched) {
  return watched.coup || watched.streak || watched.recent || watched.roads || watched.previous;
}

void fill(IntRow& row, Lanes lanes, int value) {
  if (lanes == ~Lanes{}) {
    std::ranges::fill(row, value);
    return;
  }
  for (int lane = 0; lane < kMaxLanes; ++lane)
    if (lanes >> lane & 1) row[lane] = value;
}

}  // namespace

Watcher::Watcher(const Lineup& lineup, const Shoes& shoes, const Engine& engine)
    : lineup_(lineup),
      shoes_(shoes),
      engine_(engine),
      watches_anything_(lineup.reads() != Reads::codes || watches_results(lineup.watched)),
      running_counts_(lineup.counts.size() + 1),  // the spare one is where a strategy that has no counts points
      results_(lineup.results_are_read ? kResultsStride * kMaxLanes : 0) {
  table_.watched = lineup.watched;
  table_.counts = int(lineup.counts.size());
  table_.tags = lineup.counts.data();
  table_.running_counts = reinterpret_cast<IntRow*>(running_counts_.data());
  // Lanes that the engine lacks never have a coup, but must hold a table that could be real.
  std::ranges::fill(window_.whole_winners, kNoCoup);
  std::ranges::fill(window_.winners, kNoCoup);
  std::ranges::fill(table_.rows[kCardsRow], shoes.plan.rules.cards());
}

const double* Watcher::payouts_of(int number) {
  const Bet& bet = lineup_.bets[std::size_t(number)];
  if (bet.by_winner) return nullptr;
  for (const auto& price : prices_)
    if (price->bet == &bet) return price->payouts.of;

  Price& price = *prices_.emplace_back(std::make_unique<Price>());
  price.bet = &bet;
  if (bet.table) {
    price.by_key = bet.payouts;
    price.by_key.push_back(0);  // where there is no coup
    price.kinds.resize(kEntries);
  } else {
    price.by_key.resize(kCodes);
    for (int cell = 0; cell < kCells; ++cell) price.by_key[code_of(cell)] = bet.payouts[std::size_t(cell)];
  }
  return price.payouts.of;
}

void Watcher::begin(const Batch& batch) {
  batch_ = &batch;
  window_.lanes = (batch.shoes + kLaneMultiple - 1) / kLaneMultiple * kLaneMultiple;
  const Lanes new_shoes = shoes_.turns_are_shoes() ? ~Lanes{} : batch.fresh;
  if (lineup_.results_are_read && !shoes_.turns_are_shoes() && (batch.fresh & ~batch.last))
    throw std::invalid_argument("a recorded shoe is too long for its results to be kept");
  start_shoes(new_shoes);
  if (lineup_.reads() != Reads::codes) count_the_burn();
  for (const auto& price : prices_)
    if (price->bet->table) classify(engine_, shoes_.plan, batch, *price->bet->table, price->kinds.data());
}

void Watcher::start_shoes(Lanes lanes) {
  for (int row = kCoupRow; row <= kBankerDrewRow; ++row)
    if (is_watched(row, table_.watched)) fill(table_.rows[row], lanes, at_the_start(row));
  if (table_.watched.roads)
    for (IntRow& runs : table_.earlier_runs) fill(runs, lanes, 0);
}

// Only a burn's turned card is seen. Shoes that have cards always start with their batch.
void Watcher::count_the_burn() {
  const Rules& rules = shoes_.plan.rules;
  const int turned = turned_cards(rules), lanes = batch_->lanes;
  std::ranges::fill(table_.rows[kCardsRow], rules.cards() - turned);
  if (table_.watched.unseen) {
    for (int rank = 0; rank < kRanks; ++rank) std::ranges::fill(table_.rows[kUnseenRows + rank], kSuits * rules.decks);
    for (int lane = 0; lane < lanes; ++lane) table_.rows[kUnseenRows + batch_->ranks[lane]][lane] -= turned;
  }
  for (int count = 0; count < table_.counts; ++count)
    for (int lane = 0; lane < lanes; ++lane) {
      const auto tag = static_cast<signed char>(table_.tags[count].of[batch_->ranks[lane]]);
      table_.running_counts[count][lane] = turned * tag;
    }
}

void Watcher::open(int window) {
  window_.number = window;
  engine_.betting.find_winners(*batch_, window_);
  if (table_.watched.next) engine_.betting.peek(*batch_, window_, table_);
  for (const auto& price : prices_) find_payouts(*price);
}

void Watcher::find_payouts(Price& price) const {
  const auto look_up = [&](const auto* keys) {
    const double* const by_key = price.by_key.data();
    keys += window_.number * batch_->lanes;
#pragma GCC unroll 8
    for (int lane = 0, end = batch_->shoes; lane < end; ++lane) price.payouts.of[lane] = by_key[keys[lane]];
  };
  if (price.bet->table)
    look_up(price.kinds.data());
  else
    look_up(batch_->codes);
}

void Watcher::close() {
  // A lane with no coup writes to the place after its last result, which no strategy is shown.
  for (int lane = 0; lineup_.results_are_read && lane < batch_->shoes; ++lane)
    results_[std::size_t(lane * kResultsStride + table_.rows[kCoupRow][lane])] = window_.whole_winners[lane];
  if (watches_anything_) engine_.betting.watch(*batch_, window_, table_);
}

Counts Watcher::unseen_for(const Bet& bet, int lane) const {
  Counts counts{};
  for (int rank = 0; rank < kRanks; ++rank) counts.of[rank] = u16(table_.rows[kUnseenRows + rank][lane]);
  constexpr int kTen = 9;
  if (bet.polynomial->variable_of(kRanks - 1) != kTen) return counts;
  for (int face = kTen + 1; face < kRanks; ++face) {
    counts.of[kTen] += counts.of[face];
    counts.of[face] = 0;
  }
  return counts;
}

void Watcher::expectations(const Bet& bet, const Counts* unseen, int rows, double* values) {
  if (rows == 0) return;
  if (!scratch_) scratch_.reset(new PolynomialScratch);
  bet.polynomial->expectations(engine_, unseen, rows, *scratch_, values);
  for (int row = 0; row < rows; ++row) values[row] /= bet.scale;
}

}  // namespace puntobanco::analysis
