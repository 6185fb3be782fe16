// A casino's procedure, and doing it to a pack. reference/_shuffles.py states each step, and the two must agree:
// the cards that come out are a stored format. No step looks at a card, so any bytes can stand for the pack.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine.hpp"
#include "replay.hpp"

namespace puntobanco::kernels {

// The sizes of the packets that fall in a riffle.
class Drops {
 public:
  // The chances of 1, 2, 3 ... cards. Throws std::invalid_argument if they are out of range.
  explicit Drops(std::span<const double> chances);

  int size_for(u32 word) const {
    const int size = by_top_byte_[word >> 24];
    return size ? size : searched(word);
  }

 private:
  int searched(u32 word) const;

  std::vector<double> limits_;  // the running sums of all but the last chance
  u8 by_top_byte_[256];         // 0 where the rest of the word matters
};

struct Step {
  enum class Kind { riffle, strip, cut, zones, stepladder, shelf, slug, wash };
  Kind kind;
  // What `size` is depends on the kind: how many times to riffle, a strip's fewest packets, a cut's margin, the cards
  // in a grab of zones or a stepladder, the number of shelves, or the cards in a slug.
  int size = 0;
  int most = 0;                     // a strip's most packets
  std::optional<Drops> drops = {};  // of a riffle in packets
  std::vector<Step> steps = {};     // what is done to each grab, or to the cards under a slug
};

enum class Start { washed, fresh };  // Python's "washed" and "new"
enum class Pickup { dealt, hands, basket };

struct Procedure {
  std::vector<Step> steps;
  Start start = Start::washed;
  u32 change_every = 8;
  Pickup pickup = Pickup::dealt;
};

inline constexpr int kMaxPasses = 1000, kMaxDepth = 4, kMaxDrops = 32, kMaxShelves = 100;
inline constexpr u32 kLongestChain = 10000;

// The Philox purposes that follow those of puntobanco/stream.hpp. The basket's is that of the shoe picked up.
inline constexpr u32 kForSteps = 2, kForBasket = 3;
inline constexpr u32 kForRehearsal = 4;  // the shuffles that a tracker learns from, which are no seed's

// Throws std::invalid_argument if it is past a limit.
void check(const Procedure& procedure);

// Cards from the top down. They are moved in whole blocks, which spill into the margins.
struct alignas(64) Pile {
  static constexpr int kMargin = 64;
  u8 bytes[kMargin + kMaxCards + kMargin + 16] = {};

  u8* top() { return bytes + kMargin; }
  const u8* top() const { return bytes + kMargin; }
};

// Exactly uniform below `choices`.
inline u32 uniform(detail::Generator& words, u32 choices) {
  return u32(u64(words.unbiased_word(choices)) * choices >> 32);
}

template <class T>
void wash(T* pack, int cards, detail::Generator& words) {
  detail::Generator own = words;  // or each byte stored would force it to be loaded again
  for (int place = cards - 1; place > 0; --place) std::swap(pack[place], pack[uniform(own, u32(place + 1))]);
  words = own;
}

// One thread's room for doing steps. It is too large for a stack.
class Shuffler {
 public:
  explicit Shuffler(const Engine& engine) : engine_(engine) {}

  // Does checked steps to the first `cards` of a pile. A shoe's words are generator_for(seed, its id, kForSteps).
  void shuffle(const std::vector<Step>& steps, detail::Generator words, Pile& pile, int cards);
  // The same shuffle as a permutation: for each position afterwards, where its card was before.
  void trace(const std::vector<Step>& steps, detail::Generator words, u16* origins, int cards);

 private:
  const u8* perform(const std::vector<Step>& steps, const u8* from, int cards, int depth);
  void riffle(const u8* from, int cards, u8* to);
  void riffle_in_packets(const Drops& drops, const u8* from, int cards, u8* to);
  void strip(const Step& step, const u8* from, int cards, u8* to);
  void cut(const Step& step, const u8* from, int cards, u8* to);
  void in_grabs(const Step& step, const u8* from, int cards, u8* to, int depth);
  void shelf(const Step& step, const u8* from, int cards, u8* to);
  int between(int low, int high) { return low + int(uniform(words_, u32(high - low + 1))); }

  const Engine& engine_;
  detail::Generator words_{};
  Pile results_[kMaxDepth + 1][2], grabs_[kMaxDepth];
};

// Puts `pack`, which has an entry for each position of a played shoe, in the order in which that shoe is picked up.
// It may be the shoe's `cards` themselves.
template <class T>
void gather(const Plan& plan, Pickup pickup, ShoeId id, const Card* cards, T* pack) {
  if (pickup == Pickup::dealt) return;
  // No card moves until all are played, since each coup would wait for the stores of the one before.
  u16 starts[kMaxCoups];
  bool player_drew[kMaxCoups];
  int coups = 0, used = 0;
  replay(plan, id, cards, [&](const Coup& coup, int start) {
    starts[coups] = u16(start);
    player_drew[coups++] = coup.player_drew;
    used = start + coup.cards();
  });
  if (pickup == Pickup::basket) {
    detail::Generator words = detail::generator_for(plan.seed, id, kForBasket);
    return wash(pack, used, words);
  }
  const int second = plan.rules.deal == Deal::pairs ? 1 : 2;
  for (int coup = 0; coup < coups; ++coup) {
    T* const dealt = pack + starts[coup];
    const T player_second = dealt[second], banker_first = dealt[3 - second], banker_second = dealt[3], fifth = dealt[4];
    const int drew = player_drew[coup];
    dealt[1] = player_second;
    // The player's cards go first. If the player stood, the banker's first card overwrites this one.
    dealt[2] = fifth;
    dealt[2 + drew] = banker_first;
    dealt[3 + drew] = banker_second;
  }
}

}  // namespace puntobanco::kernels
