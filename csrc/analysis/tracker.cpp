// How the tracker follows the cards: each one that it sees updates its leads, and so its prediction of the next.
#include "tracker.hpp"

#include <algorithm>

namespace puntobanco::analysis {
namespace {

// Leads and claims that are weaker than these are dropped, which bounds the work for a card.
constexpr double kWeakestLead = 0.01;
constexpr double kWeakestClaim = 0.002;
constexpr double kCrowding = 2.5e-5;  // The more leads there are, the stronger each must be.

// These keep the tracker from being sure of what it has only estimated.
constexpr double kLeastUnclaimed = 0.05;
constexpr double kLeastUndealt = 0.001;
constexpr double kSlack = 1.5;

}  // namespace

void Tracker::start(std::span<const Card> old) {
  std::ranges::fill(old_, 0);
  std::ranges::fill(undealt_, 0);
  std::ranges::fill(known_copies_, 0);
  int place = kMargin;
  for (const Card card : old) {
    if (card != kNoCard) {
      old_[place] = card;
      undealt_[place] = 1;
      places_[card][known_copies_[card]++] = place;
    }
    ++place;
  }
  std::ranges::fill(left_, rules_.decks);
  all_left_ = rules_.cards();
  leads_.clear();
  predict_next_card();
}

void Tracker::make_room_for_claims() {
  const std::size_t most = leads_.size() * links_.longest;
  if (claims_.size() >= most) return;
  claims_.resize(most);
  for (std::vector<Claim>& claims : room_for_claims_) claims.resize(most);
}

void Tracker::predict_next_card() {
  std::ranges::fill(claimed_, 0);
  std::fill_n(due_, ages(), 0);
  make_room_for_claims();
  const double one = opaque(1);
  double total = 0;
  Claim* claim = claims_.data();
  int lead_index = 0;
  for (const Lead& lead : leads_) {
    const Links::State& state = links_.states[lead.state];
    due_[lead.age()] += lead.belief * state.due;
    for (const Links::Target& target : state.next) {
      if (lead.belief * target.chance < kWeakestClaim) break;
      const int place = lead.place + target.offset;
      const int card = old_[place];
      const double chance = lead.belief * target.chance * std::min(undealt_[place] * lead.scale, one);
      *claim++ = {chance, lead_index, place, target.mode, card};
      claimed_[card] += chance;
      total += chance;
    }
    ++lead_index;
  }
  claim_count_ = int(claim - claims_.data());
  unclaimed_ = std::max(1 - total, kLeastUnclaimed);
}

Card Tracker::guess() const {
  const double each_copy = unclaimed_ / all_left_;
  double chances[kDeck];
  for (int card = 0; card < kDeck; ++card) {
    const double any_left = std::min(left_[card], 1.0);  // 0 or 1
    chances[card] = (claimed_[card] + each_copy * left_[card]) * any_left;
  }
  // Four running maxima are quicker than one, since each step of a maximum waits for the step before.
  double most[4] = {};
  for (int card = 0; card < kDeck; card += 4)
    for (int i = 0; i < 4; ++i) most[i] = std::max(most[i], chances[card + i]);
  return Card(std::ranges::find(chances, std::ranges::max(most)) - chances);
}

void Tracker::see(Card card) {
  Origin origins[kMaxDecks];
  double unexplained[kAges];
  find_origins(card, origins, unexplained);

  const double weakest_kept = kWeakestLead + kCrowding * double(leads_.size() * leads_.size());
  age_leads(unexplained, weakest_kept);

  const double least_undealt = opaque(kLeastUndealt);
  for (int copy = 0; copy < known_copies_[card]; ++copy) {
    const Origin& origin = origins[copy];
    const int place = places_[card][copy];
    if (origin.chance >= weakest_kept) leads_.push_back({origin.chance, origin.scale, place, origin.mode * kAges});
    undealt_[place] = std::max(undealt_[place] - origin.chance, least_undealt);
  }
  discard(card);
  predict_next_card();
}

// Applies Bayes's rule to a card that has just come: which lead brought it, if any, and from which place?
// It writes an origin for each known copy of the card and, for each age, the chance that no lead so old brought it.
inline void Tracker::find_origins(Card card, Origin* origins, double* unexplained) {
  const double each_copy = unclaimed_ / all_left_;
  const double normaliser = 1 / (claimed_[card] + each_copy * left_[card]);
  const int* const places = places_[card];
  const int copies = known_copies_[card];
  for (int copy = 0; copy < copies; ++copy) {
    const double undealt = undealt_[places[copy]];
    const double by_chance = each_copy * undealt * normaliser;
    origins[copy] = {.chance = by_chance, .largest_share = by_chance, .scale = kSlack / undealt, .mode = kStray};
  }

  std::fill_n(unexplained, ages(), 1);
  for (const Claim& claim : std::span(claims_.data(), std::size_t(claim_count_))) {
    if (claim.card != card || claim.chance == 0) continue;
    const Lead& lead = leads_[std::size_t(claim.lead)];
    const double share = claim.chance * normaliser;
    Origin& origin = origins[std::find(places, places + copies, claim.place) - places];
    origin.chance += share;
    unexplained[lead.age()] -= share;
    undealt_[lead.place] -= share;
    if (share > origin.largest_share) {
      origin.largest_share = share;
      origin.mode = claim.mode;
    }
  }
}

// Makes each lead one card older, and drops those that have faded. The leads of one age are rival explanations of one
// earlier card, so they are rescaled together. A lead that weakens makes its own place likelier to be undealt.
inline void Tracker::age_leads(double* unexplained, double weakest_kept) {
  const double one = opaque(1);
  const double least_undealt = opaque(kLeastUndealt);
  for (int age = 0, end = ages(); age < end; ++age) unexplained[age] /= 1 - std::min(due_[age], kMostDue);

  Lead* kept = leads_.data();
  for (const Lead& lead : leads_) {
    const Links::State& state = links_.states[lead.state];
    const double belief = std::min(lead.belief * (1 - state.due) * unexplained[lead.age()], one);
    undealt_[lead.place] = std::min(std::max(undealt_[lead.place] + (lead.belief - belief), least_undealt), one);
    // Every lead is written, and the next overwrites one that is dropped. A branch here could not be predicted.
    *kept = {belief, lead.scale, lead.place, lead.state + 1};
    kept += (belief >= weakest_kept) & state.lasts;
  }
  leads_.resize(std::size_t(kept - leads_.data()));
}

}  // namespace puntobanco::analysis
