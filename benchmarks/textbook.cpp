// The simulator that a careful C++ programmer writes first: the standard library's shuffle, and plain branches.
// Eight decks, 14 cards behind the cut card, one thread. It is the unit, T, of the other benchmarks.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>

namespace {

constexpr int kCards = 416, kLastStart = kCards - 14;

int points(int rank) { return rank > 9 ? 0 : rank; }

bool banker_takes_a_card(int total, int third) {
  switch (total) {
    case 3: return third != 8;
    case 4: return 2 <= third && third <= 7;
    case 5: return 4 <= third && third <= 7;
    case 6: return third == 6 || third == 7;
    default: return total < 3;
  }
}

}  // namespace

// Adds to counts[4]: the player's wins, the banker's, ties, and the player's pairs.
extern "C" void play(long shoes, long* counts) {
  static std::mt19937_64 random(1);
  std::array<std::uint8_t, kCards> ranks;
  for (int card = 0; card < kCards; ++card) ranks[card] = 1 + card % 13;

  while (shoes-- > 0) {
    std::shuffle(ranks.begin(), ranks.end(), random);
    int next = 1 + std::min(int(ranks[0]), 10);
    while (next <= kLastStart) {
      counts[3] += ranks[next] == ranks[next + 2];
      int player = (points(ranks[next]) + points(ranks[next + 2])) % 10;
      int banker = (points(ranks[next + 1]) + points(ranks[next + 3])) % 10;
      next += 4;
      if (player <= 5 && banker <= 7) {
        const int third = points(ranks[next++]);
        player = (player + third) % 10;
        if (banker_takes_a_card(banker, third)) banker = (banker + points(ranks[next++])) % 10;
      } else if (player <= 7 && banker <= 5) {
        banker = (banker + points(ranks[next++])) % 10;
      }
      ++counts[player > banker ? 0 : player < banker ? 1 : 2];
    }
  }
}
