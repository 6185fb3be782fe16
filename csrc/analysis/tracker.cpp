#include "tracker.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <stdexcept>

namespace puntobanco::analysis {
namespace {

// Whatever is fainter than these is dropped, which bounds the work for a card. Leads must be stronger in a crowd.
constexpr double kFaintLead = 0.01, kCrowding = 2.5e-5, kFaintClaim = 0.002, kFaintForecast = 0.004;
constexpr double kFaintPair = 0.001;
// These keep the tracker from being sure of what it has only estimated.
constexpr double kLeastStray = 0.05, kLeastUndealt = 0.001, kMostDue = 0.999, kSlack = 1.5;

constexpr int kMargin = 2 * kReach;
constexpr int kStray = 0;  // the mode of a card that no lead foresaw. Nothing is staked on what should follow it

// Against a constant, GCC makes a minimum or a maximum into a branch, and these cannot be predicted.
double opaque(double constant) {
  const volatile double kept = constant;
  return kept;
}

// As 0 or 1, by the banker's total and the player's third card, twice over.
constexpr auto kBankerDraws = [] {
  std::array<std::array<double, 20>, 8> draws{};
  for (int total = 0; total < 8; ++total)
    for (int third = 0; third < 20; ++third) draws[total][third] = banker_draws(total, third % 10);
  return draws;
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

// Of two cards that are independent.
void add_totals(const double (&first)[kRanks], const double (&second)[kRanks], double (&totals)[10]) {
  double firsts[20], seconds[20], sums[10] = {};
  by_value(first, firsts), by_value(second, seconds);
  for (int value = 0; value < 10; ++value)
    for (int total = 0; total < 10; ++total) sums[total] += firsts[value] * seconds[10 + total - value];
  for (int total = 0; total < 10; ++total) totals[total] += sums[total];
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
    if (age == 0 && ahead < 3) followers[mode][ahead].push_back(target);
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
  const std::size_t most = leads_.size() * links_.longest;
  if (claims_.size() >= most) return;
  claims_.resize(most);
  for (std::vector<Claim>& claims : foreseen_) claims.resize(most);
}

void Tracker::expect() {
  std::ranges::fill(by_card_, 0), std::fill_n(due_, ages(), 0), make_room();
  const double one = opaque(1);
  double total = 0;
  Claim* claim = claims_.data();
  for (int number = 0; const Lead& lead : leads_) {
    const Links::State& state = links_.states[lead.state];
    due_[u32(lead.state) % kAges] += lead.belief * state.due;
    for (const Links::Target& target : state.next) {
      if (lead.belief * target.chance < kFaintClaim) break;
      const int place = lead.place + target.offset, card = old_[place];
      const double chance = lead.belief * target.chance * std::min(undealt_[place] * lead.scale, one);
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
  const double one = opaque(1), least = opaque(kLeastUndealt);
  const int copies = known_[card], ages = this->ages();
  double came[kMaxDecks], likeliest[kMaxDecks], scale[kMaxDecks], unmet[kAges];
  int modes[kMaxDecks];
  for (int copy = 0; copy < copies; ++copy) {
    const double undealt = undealt_[places_[card][copy]];
    came[copy] = likeliest[copy] = each * undealt * per_chance, scale[copy] = kSlack / undealt, modes[copy] = kStray;
  }
  std::fill_n(unmet, ages, 1);
  for (const Claim& claim : std::span(claims_.data(), std::size_t(claimed_))) {
    if (claim.card != card || claim.chance == 0) continue;
    const Lead& lead = leads_[std::size_t(claim.lead)];
    const double share = claim.chance * per_chance;
    const auto copy = std::find(places_[card], places_[card] + copies, claim.place) - places_[card];
    came[copy] += share, unmet[u32(lead.state) % kAges] -= share, undealt_[lead.place] -= share;
    if (share > likeliest[copy]) likeliest[copy] = share, modes[copy] = claim.mode;
  }

  // The leads of one age are rival accounts of one card. What changes a lead changes whether its place was dealt.
  for (int age = 0; age < ages; ++age) unmet[age] /= 1 - std::min(due_[age], kMostDue);
  const double faint = kFaintLead + kCrowding * double(leads_.size() * leads_.size());
  Lead* kept = leads_.data();
  for (const Lead& lead : leads_) {
    const Links::State& state = links_.states[lead.state];
    const double belief = std::min(lead.belief * (1 - state.due) * unmet[u32(lead.state) % kAges], one);
    undealt_[lead.place] = std::min(std::max(undealt_[lead.place] + (lead.belief - belief), least), one);
    *kept = {belief, lead.scale, lead.place, lead.state + 1};
    kept += (belief >= faint) & state.lasts;
  }
  leads_.resize(std::size_t(kept - leads_.data()));
  for (int copy = 0; copy < copies; ++copy) {
    const int place = places_[card][copy];
    if (came[copy] >= faint) leads_.push_back({came[copy], scale[copy], place, modes[copy] * kAges});
    undealt_[place] = std::max(undealt_[place] - came[copy], least);
  }
  discard(card);
  expect();
}

bool Tracker::forecast(Forecast& chances) {
  Claim* ends[kAhead];
  for (int ahead = 0; ahead < kAhead; ++ahead)
    ends[ahead] = foreseen_[ahead].data(), std::ranges::fill(ranks_[ahead], 0);
  const double one = opaque(1);
  bool any = false;
  for (const Lead& lead : leads_)
    for (const Links::Target& target : links_.states[lead.state].all) {
      if (lead.belief * target.chance < kFaintForecast) break;
      const int place = lead.place + target.offset, card = old_[place];
      const double chance = lead.belief * target.chance * std::min(undealt_[place] * lead.scale, one);
      ranks_[target.ahead][rank_of(Card(card))] += chance, by_place_[target.ahead][place] += chance;
      *ends[target.ahead]++ = {chance, 0, place, target.mode, card}, any = true;
    }
  if (!any) return false;

  // What no lead accounts for is drawn from a full shoe, so the tracker does not count cards.
  for (int ahead = 0; ahead < kAhead; ++ahead) {
    const double total = std::reduce(ranks_[ahead], ranks_[ahead] + kRanks);
    const double scale = 1 / std::max(total, 1.0), rest = (1 - total * scale) / kRanks;
    for (double& chance : ranks_[ahead]) chance = chance * scale + rest;
    claims_on_[ahead] = {foreseen_[ahead].data(), ends[ahead]};
  }
  play_out(chances);
  for (int ahead = 0; ahead < kAhead; ++ahead)
    for (const Claim& claim : claims_on_[ahead]) by_place_[ahead][claim.place] = 0;
  return true;
}

void Tracker::forecast_blind(Forecast& chances) {
  for (int ahead = 0; ahead < kAhead; ++ahead) std::ranges::fill(ranks_[ahead], 1.0 / kRanks), claims_on_[ahead] = {};
  play_out(chances);
}

// Two cards are not independent: once the first has come it cannot come again, and its thread moves on. What that adds
// to the chance of two ranks goes to `add`, piece by piece. The margins then leave each card its own chances.
template <class Add>
Tracker::Margins Tracker::dependence(int early, int late, Add add) const {
  Margins margins{};
  const auto note = [&](int a, int b, double chance) {
    add(a, b, chance), margins.early[a] -= chance, margins.late[b] -= chance;
  };
  const double one = opaque(1), least = opaque(1 - kMostDue);
  for (const Claim& claim : claims_on_[early]) {
    const int rank = rank_of(Card(claim.card));
    note(rank, rank, -claim.chance * std::min(by_place_[late][claim.place] / std::max(1 - claim.chance, least), one));
    for (const Links::Target& target : links_.followers[claim.mode][late - early - 1]) {
      if (claim.chance * target.chance < kFaintPair) break;
      const int place = claim.place + target.offset;
      note(rank, rank_of(Card(old_[place])), claim.chance * target.chance * (undealt_[place] > 0));
    }
  }
  const double moved = std::reduce(margins.late, margins.late + kRanks);
  for (int a = 0; a < kRanks; ++a) margins.early[a] -= ranks_[early][a] * moved;
  return margins;
}

// Adds up a hand's chances, by pair and total.
void Tracker::open(int first, int second, double (&totals)[2][10]) const {
  const auto add = [&](int a, int b, double chance) { totals[detail_.pairs & (a == b)][kTotals[a][b]] += chance; };
  Margins margins = dependence(first, second, add);
  for (int a = 0; a < kRanks; ++a) margins.early[a] += ranks_[first][a];
  add_totals(margins.early, ranks_[second], totals[0]), add_totals(ranks_[first], margins.late, totals[0]);
  for (int a = 0; a < kRanks && detail_.pairs; ++a) {
    const double pair = margins.early[a] * ranks_[second][a] + ranks_[first][a] * margins.late[a];
    totals[0][kTotals[a][a]] -= pair, totals[1][kTotals[a][a]] += pair;
  }
}

// Adds the dependence between each of the player's cards and each of the banker's.
void Tracker::share(int middle, Openings& openings) const {
  for (const int player : {0, middle})
    for (const int banker : {3 - middle, 3}) {
      const int early = std::min(player, banker), late = std::max(player, banker);
      Ranks excess[kRanks] = {};
      const Margins margins = dependence(early, late, [&](int a, int b, double chance) { excess[a][b] += chance; });
      for (int a = 0; a < kRanks; ++a)
        for (int b = 0; b < kRanks; ++b)
          excess[a][b] += margins.early[a] * ranks_[late][b] + ranks_[early][a] * margins.late[b];
      double players_other[20], bankers_other[20], half[10][10] = {};  // by the banker's card and the player's total
      by_value(ranks_[middle - player], players_other), by_value(ranks_[6 - middle - banker], bankers_other);
      for (int a = 0; a < kRanks; ++a)
        for (int b = 0; b < kRanks; ++b) {
          const double chance = player < banker ? excess[a][b] : excess[b][a];
          for (int p = 0; p < 10; ++p) half[value_of_rank(b)][p] += chance * players_other[10 + p - value_of_rank(a)];
        }
      for (int b = 0; b < 10; ++b)
        for (int card = 0; card < 10; ++card)
          for (int p = 0; p < 10; ++p) openings[b][p] += half[card][p] * bankers_other[10 + b - card];
    }
}

void Tracker::play_out(Forecast& chances) const {
  const int middle = rules_.deal == Deal::pairs ? 1 : 2;  // the player's second card
  double players[2][10] = {}, bankers[2][10] = {}, fifth[20], sixth[20];
  open(0, middle, players), open(3 - middle, 3, bankers);
  by_value(ranks_[4], fifth), by_value(ranks_[5], sixth);
  double thirds[8][2][20];  // the fifth card, by the banker's total and whether the banker must then draw
  for (int b = 0; b < 8; ++b)
    for (int i = 0; i < 20; ++i) {
      const double draws = fifth[i] * kBankerDraws[b][i];
      thirds[b][0][i] = fifth[i] - draws, thirds[b][1][i] = draws;
    }
  for (int pair = 0; pair < (detail_.pairs ? 4 : 1); ++pair) {
    Openings openings, ends[2][2] = {};  // by who drew
    for (int b = 0; b < 10; ++b)
      for (int p = 0; p < 10; ++p) openings[b][p] = players[pair / 2][p] * bankers[pair % 2][b];
    if (detail_.ties && pair == 0) share(middle, openings);
    for (int b = 0; b < 10; ++b)
      for (int p = is_natural(b) ? 0 : b < 6 ? 8 : 6; p < 10; ++p) ends[0][0][b][p] = openings[b][p];

    for (int b = 0; b < 8; ++b) {
      double drawn[2][10] = {};  // by whether the banker must then draw, and the player's total
      for (int p = 0; p < 6; ++p)
        for (int end = 0; end < 10; ++end) {
          drawn[0][end] += openings[b][p] * thirds[b][0][10 + end - p];
          drawn[1][end] += openings[b][p] * thirds[b][1][10 + end - p];
        }
      std::copy_n(drawn[0], 10, ends[1][0][b]);
      for (int end = 0; end < 10 && b < 7; ++end) {
        for (int p = 0; p < 10; ++p) ends[1][1][end][p] += drawn[1][p] * sixth[10 + end - b];
        for (int p = 6; p < 8 && b < 6; ++p) ends[0][1][end][p] += openings[b][p] * fifth[10 + end - b];
      }
    }
    std::memcpy(&chances[std::size_t(400 * pair)], ends, sizeof ends);
  }
}

}  // namespace puntobanco::analysis
