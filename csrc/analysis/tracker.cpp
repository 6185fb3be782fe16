#include "tracker.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace puntobanco::analysis {
namespace {

// Whatever is fainter than these is dropped, which bounds the work for a card. Leads must be stronger in a crowd.
constexpr double kFaintLead = 0.01, kCrowding = 2.5e-5, kFaintClaim = 0.002, kFaintForecast = 0.004;
constexpr double kFaintPair = 0.001;
// These keep the tracker from being sure of what it has only estimated.
constexpr double kLeastStray = 0.05, kLeastUndealt = 0.001, kMostDue = 0.999, kSlack = 1.5;

constexpr int kMargin = 2 * kReach;
constexpr int kStray = 0;  // the mode of a card that no lead foresaw. Nothing is staked on what should follow it

// The totals on which the banker draws are those below this, by the player's third card.
constexpr auto kBankerStands = [] {
  std::array<int, 10> stands{};
  for (int third = 0; third < 10; ++third)
    while (banker_draws(stands[std::size_t(third)], third)) ++stands[std::size_t(third)];
  return stands;
}();

constexpr auto kTotals = [] {
  std::array<std::array<u8, kRanks>, kRanks> totals{};
  for (int a = 0; a < kRanks; ++a)
    for (int b = 0; b < kRanks; ++b) totals[a][b] = u8((value_of_rank(a) + value_of_rank(b)) % 10);
  return totals;
}();

// Twice over, so that the chance of going from one total to another is at [10 + to - from].
void by_value(const double (&ranks)[kRanks], double (&values)[20]) {
  values[0] = ranks[9] + ranks[10] + ranks[11] + ranks[12];
  std::copy_n(ranks, 9, values + 1), std::copy_n(values, 10, values + 10);
}

}  // namespace

Links::Links(std::span<const Link> links) {
  int lasts[kModes] = {};
  for (const auto [mode, age, ahead, offset, next_mode, chance] : links) {
    if (u32(mode) >= kModes || u32(age) >= kAges || u32(ahead) >= kAhead || offset < -kReach || offset > kReach ||
        u32(next_mode) >= kModes || u32(chance) > 65536)
      throw std::invalid_argument("a link is out of range");
    State& state = states[mode * kAges + age];
    const Target target{chance / 65536.0, offset, short(ahead), short(next_mode)};
    if (mode != kStray) state.all.push_back(target);
    if (age == 0 && ahead < 2) followers[mode][ahead].push_back(target);
    longest = std::max({longest, state.all.size(), state.next.size() + 1});
    if (ahead > 0) continue;
    state.next.push_back(target), state.due = std::min(state.due + target.chance, kMostDue);
    lasts[mode] = std::max(lasts[mode], age);
  }
  for (int mode = 0; mode < kModes; ++mode)
    for (int age = 0; age < lasts[mode]; ++age) states[mode * kAges + age].lasts = true;
}

void Tracker::start(std::span<const Card> old) {
  std::ranges::fill(old_, 0), std::ranges::fill(undealt_, 0), std::ranges::fill(known_, 0);
  for (int place = kMargin; const Card card : old) {
    if (card != kNoCard) old_[place] = card, undealt_[place] = 1, places_[card][known_[card]++] = place;
    ++place;
  }
  std::ranges::fill(left_, rules_.decks), all_left_ = rules_.cards();
  leads_.clear();
  expect();
}

void Tracker::make_room() {
  if (const std::size_t most = leads_.size() * links_.longest; claims_.size() < most)
    for (std::vector<Claim>* list : {&claims_, openers_, openers_ + 1, openers_ + 2}) list->resize(most);
}

void Tracker::expect() {
  std::ranges::fill(by_card_, 0), std::ranges::fill(due_, 0), make_room();
  double total = 0;
  Claim* claim = claims_.data();
  for (int number = 0; const Lead& lead : leads_) {
    const Links::State& state = links_.states[lead.state];
    due_[u32(lead.state) % kAges] += lead.belief * state.due;
    for (const Links::Target& target : state.next) {
      if (lead.belief * target.chance < kFaintClaim) break;
      const int place = lead.place + target.offset, card = old_[place];
      const double chance = lead.belief * target.chance * std::min(undealt_[place] * lead.scale, 1.0);
      *claim++ = {chance, number, place, target.mode, card};
      by_card_[card] += chance, total += chance;
    }
    ++number;
  }
  claimed_ = int(claim - claims_.data()), stray_ = std::max(1 - total, kLeastStray);
}

Card Tracker::guess() const {
  const double each = stray_ / all_left_;
  double chances[kDeck], most[4] = {};  // four at a time, since each maximum waits for the one before
  for (int card = 0; card < kDeck; ++card)
    chances[card] = (by_card_[card] + each * left_[card]) * std::min(left_[card], 1.0);
  for (int card = 0; card < kDeck; card += 4)
    for (int i = 0; i < 4; ++i) most[i] = std::max(most[i], chances[card + i]);
  return Card(std::ranges::find(chances, std::ranges::max(most)) - chances);
}

void Tracker::see(Card card) {
  // Bayes's rule: which lead brought this card, or none, and from which place?
  const double each = stray_ / all_left_, per_chance = 1 / (by_card_[card] + each * left_[card]);
  const int copies = known_[card];
  double came[kMaxDecks], likeliest[kMaxDecks], scale[kMaxDecks], unmet[kAges];
  int modes[kMaxDecks];
  for (int copy = 0; copy < copies; ++copy) {
    const double undealt = undealt_[places_[card][copy]];
    came[copy] = likeliest[copy] = each * undealt * per_chance, scale[copy] = kSlack / undealt, modes[copy] = kStray;
  }
  std::ranges::fill(unmet, 1);
  for (const Claim& claim : std::span(claims_.data(), std::size_t(claimed_))) {
    if (claim.card != card || claim.chance == 0) continue;
    const Lead& lead = leads_[std::size_t(claim.lead)];
    const double share = claim.chance * per_chance;
    const auto copy = std::find(places_[card], places_[card] + copies, claim.place) - places_[card];
    came[copy] += share, unmet[u32(lead.state) % kAges] -= share, undealt_[lead.place] -= share;
    if (share > likeliest[copy]) likeliest[copy] = share, modes[copy] = claim.mode;
  }

  // The leads of one age are rival accounts of one card. What changes a lead changes whether its place was dealt.
  for (int age = 0; age < kAges; ++age) unmet[age] /= 1 - std::min(due_[age], kMostDue);
  const double faint = kFaintLead + kCrowding * double(leads_.size() * leads_.size());
  Lead* kept = leads_.data();
  for (const Lead& lead : leads_) {
    const Links::State& state = links_.states[lead.state];
    const double belief = std::min(lead.belief * (1 - state.due) * unmet[u32(lead.state) % kAges], 1.0);
    undealt_[lead.place] = std::min(std::max(undealt_[lead.place] + (lead.belief - belief), kLeastUndealt), 1.0);
    *kept = {belief, lead.scale, lead.place, lead.state + 1};
    kept += (belief >= faint) & state.lasts;
  }
  leads_.resize(std::size_t(kept - leads_.data()));
  for (int copy = 0; copy < copies; ++copy) {
    const int place = places_[card][copy];
    if (came[copy] >= faint) leads_.push_back({came[copy], scale[copy], place, modes[copy] * kAges});
    undealt_[place] = std::max(undealt_[place] - came[copy], kLeastUndealt);
  }
  discard(card);
  expect();
}

bool Tracker::forecast(Forecast& chances) {
  // The player's two cards come first here, however they are dealt.
  const int middle = rules_.deal == Deal::pairs ? 1 : 2, roles[kAhead] = {0, middle, 3 - middle, 3, 4, 5};
  static constexpr int kOpens[kAhead] = {0, 2, 1, 2, 2, 2}, kCloses[kAhead] = {2, 0, 2, 1, 2, 2};
  Ranks ranks[kAhead] = {};
  Claim* ends[] = {openers_[0].data(), openers_[1].data(), openers_[2].data()};
  for (const Lead& lead : leads_)
    for (const Links::Target& target : links_.states[lead.state].all) {
      if (lead.belief * target.chance < kFaintForecast) break;
      const int place = lead.place + target.offset, card = old_[place];
      const double chance = lead.belief * target.chance * std::min(undealt_[place] * lead.scale, 1.0);
      const int role = roles[target.ahead];
      ranks[role][rank_of(Card(card))] += chance, seconds_[kCloses[role]][place] += chance;
      *ends[kOpens[role]]++ = {chance, 0, place, target.mode, card};
    }
  for (int hand = 0; hand < 3; ++hand) opened_[hand] = int(ends[hand] - openers_[hand].data());
  if (opened_[0] + opened_[1] + opened_[2] == 0) return false;

  // What no lead accounts for is drawn from a full shoe, so the tracker does not count cards.
  for (Ranks& card : ranks) {
    double total = 0;
    for (const double chance : card) total += chance;
    const double scale = 1 / std::max(total, 1.0), rest = (1 - total * scale) / kRanks;
    for (double& chance : card) chance = chance * scale + rest;
  }
  Hand hands[2];
  for (int hand = 0; hand < 2; ++hand) open(ranks[2 * hand], ranks[2 * hand + 1], hand, hands[hand]);
  for (int hand = 0; hand < 2; ++hand) std::fill_n(seconds_[hand] + kMargin, rules_.cards(), 0);
  play_out(hands[0], hands[1], ranks[4], ranks[5], chances);
  return true;
}

// A hand's two cards are not independent: once the first has come it cannot come again, and its thread moves on.
// Each card keeps its own chances.
void Tracker::open(const Ranks& first, const Ranks& second, int hand, Hand& totals) const {
  double both[kRanks][kRanks] = {}, columns[kRanks] = {};
  for (const Claim& opener : std::span(openers_[hand].data(), std::size_t(opened_[hand]))) {
    const int rank = rank_of(Card(opener.card));
    const double again = seconds_[hand][opener.place] / std::max(1 - opener.chance, 1 - kMostDue);
    both[rank][rank] -= opener.chance * std::min(again, 1.0);
    for (const Links::Target& target : links_.followers[opener.mode][rules_.deal == Deal::alternate]) {
      if (opener.chance * target.chance < kFaintPair) break;
      const int place = opener.place + target.offset;
      if (undealt_[place] > 0) both[rank][rank_of(Card(old_[place]))] += opener.chance * target.chance;
    }
  }
  for (const Ranks& row : both)
    for (int b = 0; b < kRanks; ++b) columns[b] += row[b];
  const double moved = std::reduce(columns, columns + kRanks);
  std::fill_n(totals[0], 10, 0), std::fill_n(totals[1], 10, 0);
  for (int a = 0; a < kRanks; ++a) {
    const double apart = first[a] * (1 + moved) - std::reduce(both[a], both[a] + kRanks);
    for (int b = 0; b < kRanks; ++b) both[a][b] += apart * second[b] - first[a] * columns[b];
    if (pairs_) totals[1][kTotals[a][a]] += std::exchange(both[a][a], 0);
    for (int b = 0; b < kRanks; ++b) totals[0][kTotals[a][b]] += both[a][b];
  }
}

void Tracker::forecast_blind(Forecast& chances) const {
  Ranks card;
  Hand hand = {};
  std::ranges::fill(card, 1.0 / kRanks);
  for (int a = 0; a < kRanks; ++a)
    for (int b = 0; b < kRanks; ++b) hand[pairs_ && a == b][kTotals[a][b]] += card[a] * card[b];
  play_out(hand, hand, card, card, chances);
}

void Tracker::play_out(const Hand& players, const Hand& bankers, const Ranks& fifth_rank, const Ranks& sixth_rank,
                       Forecast& chances) const {
  double fifth[20], sixth[20];
  by_value(fifth_rank, fifth), by_value(sixth_rank, sixth);
  for (int pair = 0; pair < (pairs_ ? 4 : 1); ++pair) {
    const double *player = players[pair / 2], *banker = bankers[pair % 2];
    double ends[2][2][10][10] = {};  // by who drew, the banker's total and the player's
    for (int b = 0; b < 10; ++b)
      for (int p = is_natural(b) ? 0 : b < 6 ? 8 : 6; p < 10; ++p) ends[0][0][b][p] = player[p] * banker[b];

    for (int b = 0; b < 8; ++b) {
      double drawn[2][10] = {};  // by whether the banker must then draw, and the player's total
      for (int third = 0; third < 10; ++third)
        for (int p = 0; p < 6; ++p) drawn[b < kBankerStands[third]][(p + third) % 10] += player[p] * fifth[third];
      for (int p = 0; p < 10; ++p) ends[1][0][b][p] = drawn[0][p] * banker[b];
      for (int end = 0; end < 10 && b < 7; ++end) {
        const double chance = banker[b] * sixth[10 + end - b];
        for (int p = 0; p < 10; ++p) ends[1][1][end][p] += drawn[1][p] * chance;
        for (int p = 6; p < 8 && b < 6; ++p) ends[0][1][end][p] += player[p] * (banker[b] * fifth[10 + end - b]);
      }
    }
    std::memcpy(&chances[std::size_t(400 * pair)], ends, sizeof ends);
  }
}

}  // namespace puntobanco::analysis
