#include "exact.hpp"

#include <algorithm>
#include <stdexcept>

namespace puntobanco::analysis {
namespace {

int checked_total(std::span<const int> counts) {
  int total = 0;
  for (const int count : counts)
    if (count < 0 || count > kMaxCards || (total += count) > kMaxCards)
      throw std::invalid_argument("counts must not be negative, nor add up to more than twelve decks");
  if (total < 6) throw std::invalid_argument("exact odds need six cards");
  return total;
}

// What the third cards need to know of all the four-card openings that have the same totals and pairs.
// With w an opening's ways and k[v] its cards of value v, these are the sums of w, w k[u] and w k[u] k[v].
// Arithmetic is modulo 2^64, which is exact because every final count is small and not negative.
struct Openings {
  u64 ways = 0, with[10] = {}, with_both[10][10] = {};
};

struct Hand {
  int ranks[2];
};

// The unordered two-card hands, by total and by whether they are a pair.
struct HandList {
  Hand hands[kRanks];
  int count = 0;
};
constexpr auto kHands = [] {
  std::array<std::array<HandList, 2>, 10> lists{};
  for (int a = 0; a < kRanks; ++a)
    for (int b = a; b < kRanks; ++b) {
      HandList& list = lists[(value_of_rank(a) + value_of_rank(b)) % 10][a == b];
      list.hands[list.count++] = {{a, b}};
    }
  return lists;
}();

// `kThirds` is how many third cards can follow.
template <int kThirds>
void sum_openings(RankCounts counts, const HandList& players, const HandList& bankers, Openings& sums) {
  const auto take = [&](const Hand& hand) {
    const i64 first = counts[hand.ranks[0]]--, second = counts[hand.ranks[1]]--;
    return u64(first * second * (hand.ranks[0] == hand.ranks[1] ? 1 : 2));
  };
  const auto put_back = [&](const Hand& hand) { ++counts[hand.ranks[0]], ++counts[hand.ranks[1]]; };
  const auto add_own = [&](const Hand& hand, u64 ways) {
    const int u = value_of_rank(hand.ranks[0]), v = value_of_rank(hand.ranks[1]);
    if (kThirds > 0) sums.with[u] += ways, sums.with[v] += ways;
    if (kThirds > 1)
      sums.with_both[u][u] += ways, sums.with_both[u][v] += ways, sums.with_both[v][u] += ways,
          sums.with_both[v][v] += ways;
  };

  u64 by_banker[kRanks] = {};
  for (const Hand& player : std::span(players.hands, std::size_t(players.count))) {
    const u64 player_ways = take(player);
    u64 by_player = 0;
    for (int b = 0; b < bankers.count; ++b) {
      const Hand& banker = bankers.hands[b];
      const u64 ways = player_ways * take(banker);
      put_back(banker);
      by_player += ways, by_banker[b] += ways;
      if (kThirds > 1)
        for (const int one : player.ranks)
          for (const int other : banker.ranks) {
            const int u = value_of_rank(one), v = value_of_rank(other);
            sums.with_both[u][v] += ways, sums.with_both[v][u] += ways;
          }
    }
    put_back(player);
    add_own(player, by_player);
    sums.ways += by_player;
  }
  for (int b = 0; b < bankers.count; ++b) add_own(bankers.hands[b], by_banker[b]);
}

}  // namespace

std::vector<u64> exact_ways(const RankCounts& counts) {
  const u64 cards = u64(checked_total(counts));
  u64 of_value[10] = {};
  for (int rank = 0; rank < kRanks; ++rank) of_value[value_of_rank(rank)] += u64(counts[rank]);

  std::vector<u64> ways(kCells);
  for (int group = 0; group < 400; ++group) {
    const int player = group / 40, banker = group / 4 % 10;
    const bool player_pair = group & 2, banker_pair = group & 1;
    const HandList &players = kHands[player][player_pair], &bankers = kHands[banker][banker_pair];
    if (players.count == 0 || bankers.count == 0) continue;

    Openings sums;
    const auto add = [&](int player_third, int banker_third, u64 count) {  // a third card is -1 if not drawn
      const Outcome outcome{(player + std::max(player_third, 0)) % 10,
                            (banker + std::max(banker_third, 0)) % 10,
                            player_third >= 0,
                            banker_third >= 0,
                            player_pair,
                            banker_pair};
      ways[outcome.cell()] += count;
    };
    const auto then = [&](int value) { return sums.ways * of_value[value] - sums.with[value]; };

    const bool natural = is_natural(player) || is_natural(banker);
    if (!natural && player_draws(player)) {
      sum_openings<2>(counts, players, bankers, sums);
      for (int u = 0; u < 10; ++u) {
        if (!banker_draws(banker, u)) {
          add(u, -1, then(u) * (cards - 5));
          continue;
        }
        for (int v = 0; v < 10; ++v)
          add(u, v, then(u) * (of_value[v] - (u == v)) - of_value[u] * sums.with[v] + sums.with_both[u][v]);
      }
    } else if (!natural && banker_draws(banker, kPlayerStood)) {
      sum_openings<1>(counts, players, bankers, sums);
      for (int v = 0; v < 10; ++v) add(-1, v, then(v) * (cards - 5));
    } else {
      sum_openings<0>(counts, players, bankers, sums);
      add(-1, -1, sums.ways * (cards - 4) * (cards - 5));
    }
  }
  return ways;
}

RankCoups every_coup(int ranks) {
  if (ranks < 1 || ranks > kRanks) throw std::invalid_argument("ranks must be from 1 to 13");
  RankCoups coups;
  const auto rank_or_none = [](Card card) { return card == kNoCard ? kNoCard : u8(rank_of(card)); };
  // An odometer over six ranks, which skips the digits that a coup did not use.
  for (int digits[6] = {}, last = 0; last >= 0;) {
    int drawn = 0;
    const Coup coup = play_coup(Deal::pairs, [&] { return Card(kSuits * digits[drawn++]); });
    Hands& hands = coups.hands.emplace_back();
    for (int i = 0; i < 3; ++i) hands[i] = rank_or_none(coup.player[i]), hands[3 + i] = rank_or_none(coup.banker[i]);
    coups.cells.push_back(u16(coup.cell()));
    for (last = drawn - 1; last >= 0 && ++digits[last] == ranks; --last) digits[last] = 0;
  }
  return coups;
}

void add_ways(std::span<const Hands> hands, const u32* classes, std::span<const int> counts, std::span<u64> ways) {
  const int cards = checked_total(counts);
  u64 fillers[7] = {};  // by the cards that a coup used: the ways to draw the rest of six
  fillers[6] = 1;
  for (int used = 5; used >= 0; --used) fillers[used] = fillers[used + 1] * u64(cards - used);

  for (std::size_t row = 0; row < hands.size(); ++row) {
    const Hands kinds = hands[row];
    u64 product = 1;
    int used = 0;
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) {
      if (kinds[i] == kNoCard) continue;
      if (kinds[i] >= counts.size()) throw std::invalid_argument("a card has no count");
      int left = counts[kinds[i]];
      for (int earlier = 0; earlier < i; ++earlier) left -= kinds[earlier] == kinds[i];
      product *= u64(left), ++used;  // once a factor is zero, the negative ones after it do no harm
    }
    const u32 which = classes[row];
    if (which >= ways.size()) throw std::invalid_argument("a class is out of range");
    ways[which] += product * fillers[used];
  }
}

}  // namespace puntobanco::analysis
