#include "exact.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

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
// With w an opening's ways and k[v] its cards of class v, these are the sums of w, w k[u] and w k[u] k[v].
// A fifth card of class u can come in n[u] - k[u] ways, where n[u] is the shoe's count, and a sixth likewise. So when
// those factors are multiplied out and added up over the openings, only these sums remain.
// Arithmetic is modulo 2^64, which is exact because every final count is small and not negative.
// The classes are the 10 values, or the 13 ranks.
template <int kClasses>
struct Openings {
  static constexpr int class_of(int rank) { return kClasses == kRanks ? rank : value_of_rank(rank); }
  u64 ways = 0, with[kClasses] = {}, with_both[kClasses][kClasses] = {};
};

struct Hand {
  int ranks[2];
  int orders;  // in which its two ranks can come
};

struct HandList {
  Hand hands[kRanks];
  int count = 0;
};

constexpr bool has(u64 set, int member) { return set >> member & 1; }

// The unordered two-card hands whose ranks can come from these two sets, by total and by whether they are a pair.
auto allowed_hands(u64 first, u64 second) {
  std::array<std::array<HandList, 2>, 10> lists{};
  for (int a = 0; a < kRanks; ++a)
    for (int b = a; b < kRanks; ++b) {
      int orders = 0;
      if (has(first, a) && has(second, b)) ++orders;
      if (a != b && has(first, b) && has(second, a)) ++orders;
      HandList& list = lists[(value_of_rank(a) + value_of_rank(b)) % 10][a == b];
      if (orders) list.hands[list.count++] = {{a, b}, orders};
    }
  return lists;
}

// Adds up every opening of one of these player's hands and one of these banker's. `kThirds` is how many third cards
// can follow, which decides how many of the sums are needed.
template <int kThirds, int kClasses>
void sum_openings(RankCounts counts, const HandList& players, const HandList& bankers, Openings<kClasses>& sums) {
  const auto take = [&](const Hand& hand) {
    const i64 first = counts[hand.ranks[0]]--, second = counts[hand.ranks[1]]--;
    return u64(first * second * hand.orders);
  };
  const auto put_back = [&](const Hand& hand) {
    ++counts[hand.ranks[0]];
    ++counts[hand.ranks[1]];
  };
  const auto add_own = [&](const Hand& hand, u64 ways) {
    const int u = sums.class_of(hand.ranks[0]), v = sums.class_of(hand.ranks[1]);
    if (kThirds > 0) {
      sums.with[u] += ways;
      sums.with[v] += ways;
    }
    if (kThirds > 1) {
      sums.with_both[u][u] += ways;
      sums.with_both[u][v] += ways;
      sums.with_both[v][u] += ways;
      sums.with_both[v][v] += ways;
    }
  };

  u64 by_banker[kRanks] = {};
  for (const Hand& player : std::span(players.hands, std::size_t(players.count))) {
    const u64 player_ways = take(player);
    u64 by_player = 0;
    for (int b = 0; b < bankers.count; ++b) {
      const Hand& banker = bankers.hands[b];
      const u64 ways = player_ways * take(banker);
      put_back(banker);
      by_player += ways;
      by_banker[b] += ways;
      if (kThirds > 1)
        for (const int one : player.ranks)
          for (const int other : banker.ranks) {
            const int u = sums.class_of(one), v = sums.class_of(other);
            sums.with_both[u][v] += ways;
            sums.with_both[v][u] += ways;
          }
    }
    put_back(player);
    add_own(player, by_player);
    sums.ways += by_player;
  }
  for (int b = 0; b < bankers.count; ++b) add_own(bankers.hands[b], by_banker[b]);
}

}  // namespace

// The openings fall into 400 groups, by each hand's total and whether it is a pair. The tableau treats all of a group
// alike, so the third cards are counted once for the group, from its `Openings`.
std::vector<u64> exact_ways(const RankCounts& counts, const Allowed& ranks) {
  const u64 cards = u64(checked_total(counts));
  u64 of_value[10] = {};
  for (int rank = 0; rank < kRanks; ++rank) of_value[value_of_rank(rank)] += u64(counts[rank]);

  const auto of_player = allowed_hands(ranks[0], ranks[1]), of_banker = allowed_hands(ranks[2], ranks[3]);
  std::vector<u64> ways(kCells);
  for (int group = 0; group < 400; ++group) {
    const int player = group / 40, banker = group / 4 % 10;
    const bool player_pair = group & 2, banker_pair = group & 1;
    const HandList &players = of_player[player][player_pair], &bankers = of_banker[banker][banker_pair];
    if (players.count == 0 || bankers.count == 0) continue;

    const auto add = [&](int player_third, int banker_third, u64 count) {  // a third card is -1 if not drawn
      const Outcome outcome{(player + std::max(player_third, 0)) % 10,
                            (banker + std::max(banker_third, 0)) % 10,
                            player_third >= 0,
                            banker_third >= 0,
                            player_pair,
                            banker_pair};
      ways[outcome.cell()] += count;
    };
    const bool natural = is_natural(player) || is_natural(banker);
    if ((ranks[4] & ranks[5]) != kAnyRank) {
      // Something is known of the fifth or the sixth card. So both are counted by rank, even if the coup leaves them.
      Openings<kRanks> sums;
      sum_openings<2>(counts, players, bankers, sums);
      for (int u = 0; u < kRanks; ++u) {
        if (!has(ranks[4], u)) continue;
        const int fifth = value_of_rank(u);
        const bool player_drew = !natural && player_draws(player);
        const bool banker_drew = !natural && banker_draws(banker, player_drew ? fifth : kPlayerStood);
        const u64 with_fifth = sums.ways * u64(counts[u]) - sums.with[u];
        for (int v = 0; v < kRanks; ++v)
          if (has(ranks[5], v))
            add(player_drew ? fifth : -1, banker_drew ? value_of_rank(player_drew ? v : u) : -1,
                with_fifth * u64(counts[v] - (u == v)) - u64(counts[u]) * sums.with[v] + sums.with_both[u][v]);
      }
      continue;
    }

    Openings<10> sums;
    // The ways to deal one of these openings and then a fifth card of this value.
    const auto with_fifth = [&](int value) { return sums.ways * of_value[value] - sums.with[value]; };
    if (!natural && player_draws(player)) {
      sum_openings<2>(counts, players, bankers, sums);
      for (int u = 0; u < 10; ++u) {
        if (!banker_draws(banker, u)) {
          add(u, -1, with_fifth(u) * (cards - 5));
          continue;
        }
        for (int v = 0; v < 10; ++v)
          add(u, v, with_fifth(u) * (of_value[v] - (u == v)) - of_value[u] * sums.with[v] + sums.with_both[u][v]);
      }
    } else if (!natural && banker_draws(banker, kPlayerStood)) {
      sum_openings<1>(counts, players, bankers, sums);
      for (int v = 0; v < 10; ++v) add(-1, v, with_fifth(v) * (cards - 5));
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
  int digits[6] = {};
  int turning = 0;  // the digit that was last turned; -1 once they have all gone round
  while (turning >= 0) {
    int drawn = 0;
    const Coup coup = play_coup(Deal::pairs, [&] { return Card(kSuits * digits[drawn++]); });
    Hands& hands = coups.hands.emplace_back();
    for (int i = 0; i < 3; ++i) {
      hands[i] = rank_or_none(coup.player[i]);
      hands[3 + i] = rank_or_none(coup.banker[i]);
    }
    coups.cells.push_back(u16(coup.cell()));
    for (turning = drawn - 1; turning >= 0; --turning) {
      if (++digits[turning] < ranks) break;
      digits[turning] = 0;
    }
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
      // A factor can be negative only after one that was zero, and so does no harm.
      product *= u64(left);
      ++used;
    }
    const u32 which = classes[row];
    if (which >= ways.size()) throw std::invalid_argument("a class is out of range");
    ways[which] += product * fillers[used];
  }
}

// A coup's ranks, by the six places of `Allowed`.
struct Draws::Dealt {
  int ranks[6] = {};
  int digits[6] = {};  // the value of each place's digit in the number of a suiting
  int used = 0;        // the cards that the coup takes

  explicit Dealt(const Hands& hands) {
    for (const int column : {0, 1, 3, 4, 2, 5}) {
      if (hands[column] == kNoCard && column % 3 == 2) continue;
      if (hands[column] >= kRanks) throw std::invalid_argument("a card has no rank");
      ranks[used] = hands[column];
      digits[used++] = 1 << 2 * (5 - column);
    }
  }
};

Draws::Draws(const CardCounts& counts, const Allowed& cards)
    : counts_(counts), allowed_(cards), cards_(checked_total(counts)), of_rank_(kRanks, {1}) {
  for (int card = 0; card < kDeck; ++card) {
    unsigned places = 0;
    for (int place = 0; place < 6; ++place) places |= unsigned(has(cards[place], card)) << place;
    // falling[k] is the number of ways to draw k of this card's copies in order.
    u64 falling[7] = {1};
    for (int taken = 0; taken < 6; ++taken) falling[taken + 1] = falling[taken] * u64(counts[card] - taken);
    // This card fills some of a set's places, and those before it the rest. Larger sets go first, to work in place.
    auto& ways = of_rank_[std::size_t(rank_of(Card(card)))];
    for (unsigned set = 63; set > 0; --set)
      // `own` goes through every subset of the set's places that this card is allowed in, but the empty one.
      for (unsigned own = set & places; own; own = (own - 1) & set & places)
        ways[set] += ways[set ^ own] * falling[std::popcount(own)];
  }
}

// The draws that begin with the ranks dealt before `place`, and go on with any cards that are allowed.
u64 Draws::completions(Dealt& dealt, int place) const {
  u64 ways = 0;
  if (std::any_of(allowed_.begin() + place, allowed_.end(), [](u64 cards) { return cards != kAnyCard; })) {
    for (dealt.ranks[place] = 0; dealt.ranks[place] < kRanks; ++dealt.ranks[place])
      ways += completions(dealt, place + 1);
    return ways;
  }
  // Each rank fills a set of places. That set is used once and then emptied, and an empty set counts 1.
  u8 places[kRanks] = {};
  for (int i = 0; i < place; ++i) places[dealt.ranks[i]] |= u8(1 << i);
  ways = 1;
  for (int i = 0; i < place; ++i)
    ways *= of_rank_[std::size_t(dealt.ranks[i])][std::exchange(places[dealt.ranks[i]], 0)];
  for (int i = place; i < 6; ++i) ways *= u64(cards_ - i);
  return ways;
}

u64 Draws::ways(const Hands& hands) const {
  Dealt dealt(hands);
  for (int place = 0; place < dealt.used; ++place)
    if (of_rank_[std::size_t(dealt.ranks[place])][1u << place] == 0) return 0;
  return completions(dealt, dealt.used);
}

// Goes through the suits of one coup, adding the draws of each suiting to its column.
struct Draws::Suiting {
  struct Spare {
    i64 fifth, sixth, both;  // the cards left that those places allow
  };
  const Dealt& dealt;
  const Allowed& allowed;
  const u16* column_of;
  u64* by_column;
  CardCounts& left;

  template <int kUsed, int kPlace = 0>
  void walk(u64 ways, int suiting, Spare spare) {
    if constexpr (kPlace == kUsed) {
      i64 rest = 1;  // the ways to draw the cards of the six that the coup leaves
      if (kUsed == 5) rest = spare.sixth;
      if (kUsed == 4) rest = spare.fifth * spare.sixth - spare.both;
      by_column[column_of[suiting]] += ways * u64(rest);
    } else {
      for (int suit = 0; suit < kSuits; ++suit) {
        const int card = kSuits * dealt.ranks[kPlace] + suit, copies = left[card];
        if (copies == 0 || !has(allowed[kPlace], card)) continue;
        const bool fifth = has(allowed[4], card), sixth = has(allowed[5], card);
        left[card] = copies - 1;
        walk<kUsed, kPlace + 1>(ways * u64(copies), suiting + suit * dealt.digits[kPlace],
                                {spare.fifth - fifth, spare.sixth - sixth, spare.both - (fifth && sixth)});
        left[card] = copies;
      }
    }
  }
};

void Draws::add_by_payout(std::span<const Hands> hands, const double* payouts, std::size_t columns,
                          std::span<const u16> column_of, std::unordered_map<double, u64>& by_payout) const {
  if (column_of.size() != kSuitings || *std::max_element(column_of.begin(), column_of.end()) >= columns)
    throw std::invalid_argument("every suiting needs a column");
  Suiting::Spare spare{};
  for (int card = 0; card < kDeck; ++card) {
    const bool fifth = has(allowed_[4], card), sixth = has(allowed_[5], card);
    spare.fifth += fifth * counts_[card];
    spare.sixth += sixth * counts_[card];
    spare.both += (fifth && sixth) * counts_[card];
  }
  double last = 0;
  u64* sum = nullptr;  // of the payout `last`. A map's values never move
  const auto add = [&](double payout, u64 count) {
    if (count == 0) return;
    if (!sum || payout != last) {
      last = payout;
      sum = &by_payout[payout];
    }
    *sum += count;
  };

  std::vector<u64> by_column(columns);
  CardCounts left = counts_;
  for (std::size_t row = 0; row < hands.size(); ++row) {
    const double* paid = payouts + row * columns;
    if (std::equal(paid + 1, paid + columns, paid)) {  // on most coups, suits make no difference
      add(paid[0], ways(hands[row]));
      continue;
    }
    const Dealt dealt(hands[row]);
    Suiting suiting{dealt, allowed_, column_of.data(), by_column.data(), left};
    if (dealt.used == 4) suiting.walk<4>(1, 0, spare);
    if (dealt.used == 5) suiting.walk<5>(1, 0, spare);
    if (dealt.used == 6) suiting.walk<6>(1, 0, spare);
    for (std::size_t column = 0; column < columns; ++column) add(paid[column], std::exchange(by_column[column], 0));
  }
}

}  // namespace puntobanco::analysis
