// Goes through a batch a window at a time, and keeps what all the systems share: the table, and what each bet pays.
// It knows nothing of their stakes, so any number of bankrolls can play beside one watcher.
#pragma once

#include "lineup.hpp"

namespace puntobanco::analysis {

// A row that can be kept in a vector.
struct alignas(64) OwnRow {
  Row of;
};

class Watcher {
 public:
  Watcher(const Lineup& lineup, const Shoes& shoes, const Engine& engine);

  void begin(const Batch& batch);
  // Comes to the window's coups: finds their winners and payouts, and shows what may be peeked at.
  void open(int window);
  // Moves the table on past those coups.
  void close();

  const Window& window() const { return window_; }
  const Table& table() const { return table_; }
  const int* running_counts(int first) const { return table_.running_counts[first]; }
  // Each lane has kResultsStride of them.
  const i64* results() const { return results_.data(); }
  // A row, which stays in its place: what one chip on the bet wins in the open window. Ask before the first batch.
  // It is null for a bet that pays by the winner.
  const double* payouts_of(int bet);

  // A lane's unseen cards, as the variables of a bet's polynomial.
  Counts unseen_for(const Bet& bet, int lane) const;
  // The bet's exact expectation on each row of unseen cards.
  void expectations(const Bet& bet, const Counts* unseen, int rows, double* values);

 private:
  struct alignas(64) CountRow {
    IntRow of;
  };
  // What a bet pays, which is looked up by each coup's code, or by the kind of its payout.
  struct Price {
    OwnRow payouts{};
    const Bet* bet;
    std::vector<double> by_key;
    std::vector<u32> kinds;  // by window and lane, if the bet has a table
  };

  void start_shoes(Lanes lanes);
  void count_the_burn();
  void find_payouts(Price& price) const;

  const Lineup& lineup_;
  const Shoes& shoes_;
  const Engine& engine_;
  const bool watches_anything_;
  const Batch* batch_ = nullptr;
  Window window_{};
  Table table_{};
  std::vector<CountRow> running_counts_;
  std::vector<i64> results_;
  std::vector<std::unique_ptr<Price>> prices_;
  std::unique_ptr<PolynomialScratch> scratch_;
};

}  // namespace puntobanco::analysis
