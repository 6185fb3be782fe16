// What a shuffle procedure does to threads of cards. Python learns it by rehearsing the procedure, and tracker.hpp
// says how it is used.
#pragma once

#include <span>
#include <vector>

#include "puntobanco/cards.hpp"

namespace puntobanco::analysis {

// A card's mode is how it followed another in its thread: not at all, backwards, forwards, or as the second, third or
// a later card of an unbroken run.
inline constexpr int kModes = 6;
inline constexpr int kStray = 0;    // the mode of a card that no lead foresaw
inline constexpr int kAges = 64;    // the most cards that a lead waits
inline constexpr int kReach = 128;  // the furthest place that a lead points to
inline constexpr int kAhead = 6;    // the cards of a coup

// No lead is ever taken to be certain of the next card.
inline constexpr double kMostDue = 0.999;

// Suppose that a lead of this `mode` has waited for `age` cards. Then, with this `chance` in 65,536ths, the card that
// is `ahead` places after the next comes from `offset` places further on in the old pack. That card would start a lead
// of `next_mode`.
struct Link {
  int mode, age, ahead, offset, next_mode, chance;
};

// All of a procedure's links, arranged for the tracker.
class Links {
 public:
  // The likeliest links must come first. Throws std::invalid_argument if one is out of range.
  explicit Links(std::span<const Link> links);

  // Where one link points.
  struct Target {
    double chance;
    int offset;
    short ahead;
    short mode;
  };
  // What a lead of one mode and age predicts.
  struct State {
    std::vector<Target> next;  // for the next card
    std::vector<Target> all;   // for the next six. A stray has none, since nothing is staked on what follows it.
    double due = 0;            // the chance that the next card ends the wait
    bool lasts = false;        // whether anything is predicted at a greater age
  };

  State states[kModes * kAges];
  std::vector<Target> followers[kModes][3];  // of a card that has just been dealt, by how far ahead they are
  std::size_t longest = 0;                   // No state's list is longer than this.
};

}  // namespace puntobanco::analysis
