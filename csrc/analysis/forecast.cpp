// How the tracker turns its leads into the odds of the next coup. It finds the chance of each rank for each of the
// next six cards, corrects for the dependence between the first four, and plays the tableau out on those chances.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "tracker.hpp"

namespace puntobanco::analysis {
namespace {

// Claims, and claims that follow from another, are left out if they are weaker than these.
constexpr double kWeakestClaim = 0.004;
constexpr double kWeakestFollower = 0.001;

// The tableau's decisions each split the totals at one place, so the loops below run over ranges of totals, which the
// compiler can vectorise. This finds such a place: the lowest total of which `holds` is false.
template <class Predicate>
constexpr int first_total_without(Predicate holds) {
  int total = 0;
  while (total < 10 && holds(total)) ++total;
  return total;
}

constexpr int kLowestNatural = first_total_without([](int total) { return !is_natural(total); });
constexpr int kPlayerStandsFrom = first_total_without(player_draws);
constexpr int kBankerStandsAloneFrom = first_total_without([](int total) { return banker_draws(total, kPlayerStood); });
constexpr int kBankerAlwaysStandsFrom = first_total_without(
    [](int total) { return first_total_without([total](int third) { return !banker_draws(total, third); }) < 10; });

// The chance of each value of a card, written twice over. So the chance that the card takes a hand from one total to
// another is at [10 + to - from], with no remainder to take.
using ValueChances = double[20];

void by_value(const double (&ranks)[kRanks], ValueChances& values) {
  values[0] = ranks[9] + ranks[10] + ranks[11] + ranks[12];
  std::copy_n(ranks, 9, values + 1);
  std::copy_n(values, 10, values + 10);
}

// 1 where the banker draws and otherwise 0, by the banker's total and, twice over, the player's third card.
constexpr auto kBankerDraws = [] {
  std::array<std::array<double, 20>, kLowestNatural> draws{};
  for (int total = 0; total < kLowestNatural; ++total)
    for (int third = 0; third < 20; ++third) draws[total][third] = banker_draws(total, third % 10);
  return draws;
}();

constexpr auto kTotalOfRanks = [] {
  std::array<std::array<u8, kRanks>, kRanks> totals{};
  for (int a = 0; a < kRanks; ++a)
    for (int b = 0; b < kRanks; ++b) totals[a][b] = u8((value_of_rank(a) + value_of_rank(b)) % 10);
  return totals;
}();

// Adds the chance of each total of two independent cards.
void add_totals(const double (&first)[kRanks], const double (&second)[kRanks], double (&totals)[10]) {
  ValueChances firsts, seconds;
  by_value(first, firsts);
  by_value(second, seconds);
  double sums[10] = {};
  for (int value = 0; value < 10; ++value)
    for (int total = 0; total < 10; ++total) sums[total] += firsts[value] * seconds[10 + total - value];
  for (int total = 0; total < 10; ++total) totals[total] += sums[total];
}

// The chances of a coup's final totals, the banker's first, by who drew. They lie in the order of `forecast_index`.
struct Endings {
  double neither[10][10];
  double banker_alone[10][10];
  double player_alone[10][10];
  double both[10][10];
};

// The fifth card's chances, split by what the banker must do if the player is dealt it, for each banker's total.
struct PlayersThird {
  ValueChances banker_stands[kLowestNatural];
  ValueChances banker_draws[kLowestNatural];

  explicit PlayersThird(const ValueChances& fifth) {
    for (int banker = 0; banker < kLowestNatural; ++banker)
      for (int value = 0; value < 20; ++value) {
        banker_draws[banker][value] = fifth[value] * kBankerDraws[banker][value];
        banker_stands[banker][value] = fifth[value] - banker_draws[banker][value];
      }
  }
};

// Plays the third cards, from the chances of the two-card totals.
void play_third_cards(const double (&openings)[10][10], const PlayersThird& third, const ValueChances& fifth,
                      const ValueChances& sixth, Endings& endings) {
  for (int banker = 0; banker < 10; ++banker) {
    int nobody_draws_from = kPlayerStandsFrom;
    if (banker < kBankerStandsAloneFrom) nobody_draws_from = kLowestNatural;
    if (is_natural(banker)) nobody_draws_from = 0;
    for (int player = nobody_draws_from; player < 10; ++player)
      endings.neither[banker][player] = openings[banker][player];
  }

  for (int banker = 0; banker < kLowestNatural; ++banker) {
    double then_stands[10] = {};  // These two are by the player's total after drawing.
    double then_draws[10] = {};
    for (int player = 0; player < kPlayerStandsFrom; ++player)
      for (int to = 0; to < 10; ++to) {
        then_stands[to] += openings[banker][player] * third.banker_stands[banker][10 + to - player];
        then_draws[to] += openings[banker][player] * third.banker_draws[banker][10 + to - player];
      }
    std::copy_n(then_stands, 10, endings.player_alone[banker]);
    if (banker >= kBankerAlwaysStandsFrom) continue;

    for (int to = 0; to < 10; ++to) {
      for (int player = 0; player < 10; ++player)
        endings.both[to][player] += then_draws[player] * sixth[10 + to - banker];
      if (banker >= kBankerStandsAloneFrom) continue;
      for (int player = kPlayerStandsFrom; player < kLowestNatural; ++player)
        endings.banker_alone[to][player] += openings[banker][player] * fifth[10 + to - banker];
    }
  }
}

}  // namespace

bool Tracker::forecast(Forecast& chances) {
  Claim* next_claim[kAhead];
  for (int ahead = 0; ahead < kAhead; ++ahead) {
    next_claim[ahead] = room_for_claims_[ahead].data();
    std::ranges::fill(ranks_[ahead], 0);
  }
  const double one = opaque(1);
  bool any_claim = false;
  for (const Lead& lead : leads_)
    for (const Links::Target& target : links_.states[lead.state].all) {
      if (lead.belief * target.chance < kWeakestClaim) break;
      const int place = lead.place + target.offset;
      const int card = old_[place];
      const double chance = lead.belief * target.chance * std::min(undealt_[place] * lead.scale, one);
      ranks_[target.ahead][rank_of(Card(card))] += chance;
      by_place_[target.ahead][place] += chance;
      *next_claim[target.ahead]++ = {chance, 0, place, target.mode, card};
      any_claim = true;
    }
  if (!any_claim) return false;

  // What no lead accounts for is drawn as from a full shoe, so the tracker does not count cards.
  for (int ahead = 0; ahead < kAhead; ++ahead) {
    const double total = std::reduce(ranks_[ahead], ranks_[ahead] + kRanks);
    const double scale = 1 / std::max(total, 1.0);
    const double unclaimed_rank = (1 - total * scale) / kRanks;
    for (double& chance : ranks_[ahead]) chance = chance * scale + unclaimed_rank;
    claims_on_[ahead] = {room_for_claims_[ahead].data(), next_claim[ahead]};
  }
  play_out(chances);
  for (int ahead = 0; ahead < kAhead; ++ahead)
    for (const Claim& claim : claims_on_[ahead]) by_place_[ahead][claim.place] = 0;
  return true;
}

void Tracker::forecast_blind(Forecast& chances) {
  for (int ahead = 0; ahead < kAhead; ++ahead) {
    std::ranges::fill(ranks_[ahead], 1.0 / kRanks);
    claims_on_[ahead] = {};
  }
  play_out(chances);
}

// Two cards are not independent: once the early one has come it cannot come again, and its thread moves on. This calls
// `add(early_rank, late_rank, chance)` with each piece of what that adds to the chance of two ranks.
template <class Add>
Tracker::Margins Tracker::add_dependence(int early, int late, Add add) const {
  Margins margins{};
  const auto note = [&](int early_rank, int late_rank, double chance) {
    add(early_rank, late_rank, chance);
    margins.early[early_rank] -= chance;
    margins.late[late_rank] -= chance;
  };
  const double one = opaque(1);
  const double least_doubt = opaque(1 - kMostDue);
  for (const Claim& claim : claims_on_[early]) {
    const int rank = rank_of(Card(claim.card));
    const double comes_late = std::min(by_place_[late][claim.place] / std::max(1 - claim.chance, least_doubt), one);
    note(rank, rank, -claim.chance * comes_late);
    for (const Links::Target& target : links_.followers[claim.mode][late - early - 1]) {
      if (claim.chance * target.chance < kWeakestFollower) break;
      const int place = claim.place + target.offset;
      const double is_known = undealt_[place] > 0;  // 0 or 1, since a branch here could not be predicted
      note(rank, rank_of(Card(old_[place])), claim.chance * target.chance * is_known);
    }
  }
  const double moved = std::reduce(margins.late, margins.late + kRanks);
  for (int rank = 0; rank < kRanks; ++rank) margins.early[rank] -= ranks_[early][rank] * moved;
  return margins;
}

// Adds the chances of the hand whose cards are so far ahead, by whether it is a pair and by its total.
void Tracker::add_hand_totals(int first, int second, double (&totals)[2][10]) const {
  Margins margins = add_dependence(first, second, [&](int a, int b, double chance) {
    const int is_pair = detail_.pairs & (a == b);
    totals[is_pair][kTotalOfRanks[a][b]] += chance;
  });
  for (int rank = 0; rank < kRanks; ++rank) margins.early[rank] += ranks_[first][rank];
  add_totals(margins.early, ranks_[second], totals[0]);
  add_totals(ranks_[first], margins.late, totals[0]);
  if (!detail_.pairs) return;
  for (int rank = 0; rank < kRanks; ++rank) {
    const double pair = margins.early[rank] * ranks_[second][rank] + ranks_[first][rank] * margins.late[rank];
    totals[0][kTotalOfRanks[rank][rank]] -= pair;
    totals[1][kTotalOfRanks[rank][rank]] += pair;
  }
}

// Adds the dependence between each of the player's two cards and each of the banker's.
void Tracker::add_dependence_between_hands(int players_second, ByTotals& openings) const {
  const int players[2] = {0, players_second};
  const int bankers[2] = {3 - players_second, 3};
  for (const int i : {0, 1})
    for (const int j : {0, 1}) {
      const int early = std::min(players[i], bankers[j]);
      const int late = std::max(players[i], bankers[j]);
      RankChances excess[kRanks] = {};  // by the early card's rank, then the late one's
      const Margins margins = add_dependence(early, late, [&](int a, int b, double chance) { excess[a][b] += chance; });
      for (int a = 0; a < kRanks; ++a)
        for (int b = 0; b < kRanks; ++b)
          excess[a][b] += margins.early[a] * ranks_[late][b] + ranks_[early][a] * margins.late[b];

      // Each hand's other card is then added, as if it were independent: first the player's, then the banker's.
      ValueChances players_other, bankers_other;
      by_value(ranks_[players[1 - i]], players_other);
      by_value(ranks_[bankers[1 - j]], bankers_other);
      double half_done[10][10] = {};  // by the value of the banker's card, then the player's total
      for (int a = 0; a < kRanks; ++a)
        for (int b = 0; b < kRanks; ++b) {
          const double chance = early == players[i] ? excess[a][b] : excess[b][a];
          for (int player = 0; player < 10; ++player)
            half_done[value_of_rank(b)][player] += chance * players_other[10 + player - value_of_rank(a)];
        }
      for (int banker = 0; banker < 10; ++banker)
        for (int value = 0; value < 10; ++value)
          for (int player = 0; player < 10; ++player)
            openings[banker][player] += half_done[value][player] * bankers_other[10 + banker - value];
    }
}

void Tracker::play_out(Forecast& chances) const {
  const int players_second = rules_.deal == Deal::pairs ? 1 : 2;
  double players[2][10] = {};  // These two are by whether the hand is a pair, then its total.
  double bankers[2][10] = {};
  add_hand_totals(0, players_second, players);
  add_hand_totals(3 - players_second, 3, bankers);
  ValueChances fifth, sixth;
  by_value(ranks_[4], fifth);
  by_value(ranks_[5], sixth);
  const PlayersThird third(fifth);

  const int kinds_of_hand = detail_.pairs ? 2 : 1;
  for (int player_pair = 0; player_pair < kinds_of_hand; ++player_pair)
    for (int banker_pair = 0; banker_pair < kinds_of_hand; ++banker_pair) {
      ByTotals openings;
      for (int banker = 0; banker < 10; ++banker)
        for (int player = 0; player < 10; ++player)
          openings[banker][player] = players[player_pair][player] * bankers[banker_pair][banker];
      if (detail_.ties && !player_pair && !banker_pair) add_dependence_between_hands(players_second, openings);

      Endings endings{};
      play_third_cards(openings, third, fifth, sixth, endings);
      const Outcome first{.player_pair = player_pair != 0, .banker_pair = banker_pair != 0};
      std::memcpy(&chances[forecast_index(first)], &endings, sizeof endings);
    }
}

}  // namespace puntobanco::analysis
