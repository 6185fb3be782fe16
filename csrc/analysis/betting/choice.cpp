#include "choice.hpp"

#include <set>

namespace puntobanco::analysis {
namespace {

constexpr int kPlayerBet = 0, kBankerBet = 1;
constexpr std::size_t kMostPatternsTried = 12;  // past which looking them up is quicker

u32 low_bits(int count) { return (u32(1) << count) - 1; }

}  // namespace

std::vector<int> bets_of(const ProgressionPlan& plan) {
  std::set<int> bets;
  for (const State& state : plan.states) {
    if (state.on >= 0) bets.insert(state.on);
    if (state.on == kFollow || state.on == kOppose) bets.insert({kPlayerBet, kBankerBet});
  }
  for (const Pattern& pattern : plan.patterns) bets.insert(pattern.on);
  return {bets.begin(), bets.end()};
}

int stake_number(const std::vector<int>& bets, int bet) {
  return int(std::ranges::lower_bound(bets, bet) - bets.begin());
}

Choice::Choice(const ProgressionPlan& plan, const Place& place) : place_(place), on_(plan.states[0].on) {
  after_winner_[int(Winner::player)] = on_ == kFollow ? kPlayerBet : kBankerBet;
  after_winner_[int(Winner::banker)] = on_ == kFollow ? kBankerBet : kPlayerBet;
  if (on_ != kByPattern) return;
  if (plan.patterns.size() <= kMostPatternsTried)
    list_patterns(plan);
  else
    tabulate_patterns(plan);
}

void Choice::list_patterns(const ProgressionPlan& plan) {
  const std::vector<int> bets = bets_of(plan);
  for (int length = 1; length <= kLongestPattern; ++length)
    for (const Pattern& pattern : plan.patterns) {
      if (pattern.length != length) continue;
      const u32 players = low_bits(length) - pattern.bankers;
      masks_.push_back(int(players << kLongestPattern | pattern.bankers));
      choices_.push_back(stake_number(bets, pattern.on));
    }
  patterns_ = {masks_.data(), choices_.data(), int(masks_.size()), nullptr, 0};
}

void Choice::tabulate_patterns(const ProgressionPlan& plan) {
  const std::vector<int> bets = bets_of(plan);
  const int longest = std::ranges::max(plan.patterns, {}, &Pattern::length).length;
  by_results_.assign(low_bits(longest + 1), kNoStake);
  patterns_ = {nullptr, nullptr, 0, by_results_.data(), longest};
  for (const Pattern& pattern : plan.patterns)
    by_results_[low_bits(pattern.length) + pattern.bankers] = short(stake_number(bets, pattern.on));
  // Results that are no pattern choose as they would without their oldest, so the longest pattern that fits decides.
  for (int length = 1; length <= longest; ++length)
    for (u32 bankers = 0; bankers <= low_bits(length); ++bankers) {
      short& choice = by_results_[low_bits(length) + bankers];
      if (choice == kNoStake) choice = by_results_[low_bits(length - 1) + (bankers & low_bits(length - 1))];
    }
}

void Choice::decide() {
  if (is_fixed()) return;
  const Window& window = place_.watcher.window();
  const int* recent = place_.watcher.table().rows[kRecentRow];
  if (on_ == kByPattern) place_.engine.match(recent, patterns_, chosen_.of);
  place_.engine.place(window, stake_.of, chosen_.of, place_.stakes.data(), int(place_.stakes.size()));
}

void Choice::observe() {
  if (on_ == kFollow || on_ == kOppose) place_.engine.follow(place_.watcher.window(), after_winner_, chosen_.of);
}

}  // namespace puntobanco::analysis
