#include "procedure.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <stdexcept>

namespace puntobanco::kernels {
namespace {

constexpr int kBlock = Pile::kMargin;

// The sizes of packets are random, so a copy that branched on them would mostly guess wrong. The next two functions
// copy whole blocks instead, and so write past the packet.

// Copies a packet to `to`. It overwrites up to a block of what lies under the packet.
void put_down(const u8* from, int cards, u8* to) {
  int done = 0;
  do {
    std::memcpy(to + done, from + done, kBlock);
    done += kBlock;
  } while (done < cards);
}

// Puts a packet on top of a stack, and returns the new top. It overwrites up to a block above that.
u8* stack_on(u8* stack, const u8* from, int cards) {
  int done = 0;
  do {
    done += kBlock;
    std::memcpy(stack - done, from + cards - done, kBlock);
  } while (done < cards);
  return stack - cards;
}

// A bit for each card, and zeros to the end of the last word.
struct Coins {
  u32 words[(kMaxCards + 31) / 32];

  Coins(detail::Generator& generator, int tosses) {
    const int last = (tosses - 1) / 32;
    for (int i = 0; i <= last; ++i) words[i] = generator.next();
    // -tosses & 31 is the number of unused bits in the last word.
    words[last] &= ~u32(0) >> (-tosses & 31);
  }
};

// Checks each step's sizes, and returns how many passes over the pack the steps make.
int checked_passes(const std::vector<Step>& steps, int depth) {
  using enum Step::Kind;
  if (depth > kMaxDepth) throw std::invalid_argument("a procedure's steps are nested too deep");
  int passes = 0;
  for (const Step& step : steps) {
    const int least = step.kind == cut || step.kind == wash ? 0 : 1;
    int most = kMaxCards;
    if (step.kind == riffle) most = kMaxPasses;
    if (step.kind == shelf) most = kMaxShelves;
    if (step.size < least || step.size > most || (step.kind == strip && (step.most < step.size || step.most > most)))
      throw std::invalid_argument("a procedure's step is out of range");
    passes += step.kind == riffle ? step.size : 1;
    if (step.kind == zones || step.kind == stepladder || step.kind == slug)
      passes += checked_passes(step.steps, depth + 1) * (step.kind == stepladder ? 2 : 1);
    if (passes > kMaxPasses) throw std::invalid_argument("a procedure makes too many passes");
  }
  return passes;
}

}  // namespace

Drops::Drops(std::span<const double> chances) {
  if (chances.empty() || chances.size() > kMaxDrops ||
      !std::ranges::all_of(chances, [](double p) { return 0 <= p && p <= 1; }))
    throw std::invalid_argument("drops must be from 1 to 32 chances");
  std::partial_sum(chances.begin(), chances.end() - 1, std::back_inserter(limits_));
  // Where all the words with one top byte give the same size, that size is kept, to spare a search.
  for (u32 top = 0; top < 256; ++top) {
    const int size = searched(top << 24);
    by_top_byte_[top] = u8(size == searched(top << 24 | 0xFFFFFF) ? size : 0);
  }
}

int Drops::searched(u32 word) const {
  return 1 + int(std::ranges::upper_bound(limits_, word * 0x1p-32) - limits_.begin());
}

void check(const Procedure& procedure) {
  if (procedure.change_every < 1 || procedure.change_every > kLongestChain)
    throw std::invalid_argument("change_every must be from 1 to 10000");
  checked_passes(procedure.steps, 0);
}

void Shuffler::shuffle(const std::vector<Step>& steps, detail::Generator words, Pile& pile, int cards) {
  words_ = words;
  const u8* result = perform(steps, pile.top(), cards, 0);
  if (result != pile.top()) put_down(result, cards, pile.top());
}

void Shuffler::trace(const std::vector<Step>& steps, detail::Generator words, u16* origins, int cards) {
  // A place needs two bytes. Each byte is shuffled as a pack of its own, with the same random words.
  Pile low, high;
  for (int place = 0; place < cards; ++place) {
    low.top()[place] = u8(place);
    high.top()[place] = u8(place >> 8);
  }
  shuffle(steps, words, low, cards);
  shuffle(steps, words, high, cards);
  for (int place = 0; place < cards; ++place) origins[place] = u16(high.top()[place] << 8 | low.top()[place]);
}

// Returns where the cards now are: still at `from`, or in one of this depth's two results, which take turns.
const u8* Shuffler::perform(const std::vector<Step>& steps, const u8* from, int cards, int depth) {
  if (cards < 2) return from;
  u8 *to = results_[depth][0].top(), *spare = results_[depth][1].top();
  for (const Step& step : steps) {
    switch (step.kind) {
      case Step::Kind::riffle:
        for (int pass = 0; pass < step.size; ++pass) {
          if (pass > 0) {
            from = to;
            std::swap(to, spare);
          }
          if (step.drops)
            riffle_in_packets(*step.drops, from, cards, to);
          else
            riffle(from, cards, to);
        }
        break;
      case Step::Kind::strip: strip(step, from, cards, to); break;
      case Step::Kind::cut: cut(step, from, cards, to); break;
      case Step::Kind::zones:
      case Step::Kind::stepladder: in_grabs(step, from, cards, to, depth); break;
      case Step::Kind::shelf: shelf(step, from, cards, to); break;
      case Step::Kind::slug: {
        const int kept = std::min(step.size, cards);
        put_down(from, kept, to);
        put_down(perform(step.steps, from + kept, cards - kept, depth + 1), cards - kept, to + kept);
        break;
      }
      case Step::Kind::wash:
        put_down(from, cards, to);
        wash(to, cards, words_);
        break;
    }
    from = to;
    std::swap(to, spare);
  }
  return from;
}

void Shuffler::riffle(const u8* from, int cards, u8* to) {
  engine_.riffle(from, cards, Coins(words_, cards).words, to);
}

void Shuffler::riffle_in_packets(const Drops& drops, const u8* from, int cards, u8* to) {
  const Coins coins(words_, cards);
  int cut = cards;
  for (int i = 0; 32 * i < cards; ++i) cut -= std::popcount(coins.words[i]);
  struct Hand {
    const u8* bottom;
    int cards;
  };
  Hand dropping{from + cut, cut};
  Hand waiting{from + cards, cards - cut};
  if (uniform(words_, 2)) std::swap(dropping, waiting);

  detail::Generator words = words_;
  u8* fallen = to + cards;
  for (; dropping.cards > 0 && waiting.cards > 0; std::swap(dropping, waiting)) {
    const int size = std::min(drops.size_for(words.next()), dropping.cards);
    std::memcpy(fallen - kMaxDrops, dropping.bottom - kMaxDrops, kMaxDrops);
    fallen -= size;
    dropping.bottom -= size;
    dropping.cards -= size;
  }
  const Hand& rest = dropping.cards > 0 ? dropping : waiting;
  stack_on(fallen, rest.bottom - rest.cards, rest.cards);
  words_ = words;
}

void Shuffler::strip(const Step& step, const u8* from, int cards, u8* to) {
  const int packets = std::min(between(step.size, step.most), cards);
  const auto middle = [&](int packet) { return int(u32((2 * packet + 1) * cards) / u32(2 * packets)); };
  u8* stack = to + cards;
  int start = 0;
  for (int packet = 1, above = middle(0); packet < packets; ++packet) {
    const int below = middle(packet), end = between(above + 1, below);
    stack = stack_on(stack, from + start, end - start);
    start = end;
    above = below;
  }
  stack_on(stack, from + start, cards - start);
}

void Shuffler::cut(const Step& step, const u8* from, int cards, u8* to) {
  const int margin = std::min(step.size, cards / 4), place = between(margin, cards - margin);
  put_down(from + place, cards - place, to);
  put_down(from, place, to + cards - place);
}

void Shuffler::in_grabs(const Step& step, const u8* from, int cards, u8* to, int depth) {
  struct Part {
    const u8 *top, *bottom;
  };
  Part halves[] = {{from, from + cards / 2}, {from + cards / 2, from + cards}};
  u8* const bottom = to + cards;
  u8* stack = bottom;  // the top of the cards that are done
  u8* const hand = grabs_[depth].top();
  int held = 0;

  // Adds a grab from the top of some cards to the hand, and returns its size.
  const auto take = [&](const u8* top, const u8* end) {
    const int left = int(end - top), wanted = between(step.size - step.size / 6, step.size + step.size / 6);
    const int size = 2 * (left - wanted) < step.size ? left : wanted;
    put_down(top, size, hand + held);
    held += size;
    return size;
  };
  // Shuffles the cards in the hand, and puts them on the stack.
  const auto work = [&] {
    stack = stack_on(stack, perform(step.steps, hand, held, depth + 1), held);
    held = 0;
  };

  // Zones take a grab from each half, again and again. A stepladder starts in the same way, once.
  do {
    for (Part& half : halves) half.top += take(half.top, half.bottom);
    work();
  } while (step.kind == Step::Kind::zones && stack > to);
  // A stepladder goes on with a grab from each half in turn, together with one from the stack.
  for (int turn = 0; stack > to; turn ^= 1) {
    Part& half = halves[turn];
    if (half.top == half.bottom) continue;
    half.top += take(half.top, half.bottom);
    stack += take(stack, bottom);
    work();
  }
}

void Shuffler::shelf(const Step& step, const u8* from, int cards, u8* to) {
  // A shelf has two sides: its top, which grows upwards from its first card, and its underside, which grows down.
  const int shelves = step.size;
  u8 sides[kMaxCards], order[kMaxShelves];
  int places[2 * kMaxShelves];
  std::fill_n(places, 2 * shelves, 0);
  detail::Generator words = words_;
  // At first `places` counts each side's cards. Then it holds where each side's next card goes.
  for (int card = cards - 1; card >= 0; --card) {
    sides[card] = u8(uniform(words, u32(2 * shelves)));
    ++places[sides[card]];
  }
  std::iota(order, order + shelves, 0);
  wash(order, shelves, words);
  words_ = words;

  for (int i = 0, stacked = 0; i < shelves; ++i) {
    int &top = places[2 * order[i]], &underside = places[2 * order[i] + 1];
    const int middle = stacked + top;
    stacked = middle + underside;
    top = middle - 1;
    underside = middle;
  }
  for (int card = cards - 1; card >= 0; --card) {
    const int side = sides[card], place = places[side];
    // An odd side is an underside, whose next card goes one place further down. A top's goes one place up.
    places[side] = place + 2 * (side & 1) - 1;
    to[place] = from[card];
  }
}

}  // namespace puntobanco::kernels
