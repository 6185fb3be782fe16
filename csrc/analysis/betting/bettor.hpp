// A bettor is a betting system at play, in a trial in each lane. Its twin is python/puntobanco/_betting/bettor.py.
#pragma once

#include <bit>
#include <span>

#include "watcher.hpp"

namespace puntobanco::analysis {

class Bettor {
 public:
  virtual ~Bettor() = default;

  // Starts a new trial in each of these lanes.
  virtual void restart(Lanes lanes) = 0;
  // Fills in what each of its stakes asks for, in the lanes where a coup is due.
  virtual void decide() = 0;
  // Follows the settlement, which has filled in what the table took of those stakes, and what they won.
  virtual void observe() = 0;
};

// A trial that has outgrown its lane has money that doubles cannot count exactly. The Python loop plays it instead.
enum class Ending : u8 { length, target, ruin, stop_loss, left, outgrown = 255 };

// A trial in each lane.
struct Trials {
  Purses purses{};
  Lanes left = 0, outgrown = 0;  // those that a bettor has ended so

  void leave(int lane) {
    purses.going[lane] = 0;
    left |= Lanes(1) << lane;
  }
  void outgrow(int lane) {
    purses.going[lane] = 0;
    outgrown |= Lanes(1) << lane;
  }
};

// What a bettor plays with. It all outlives the bettor.
struct Place {
  const Lineup& lineup;
  const Betting& engine;
  Watcher& watcher;
  Trials& trials;
  const Batch* const& batch;
  Team::Worker* const& worker;
  std::span<Stake> stakes;  // its own: one for each bet on which it may stake
  bool one_shoe;            // whether each trial is a shoe of `risk`, which is played as if it followed no other
};

std::unique_ptr<Bettor> make_bettor(const ProgressionPlan& plan, const Place& place);
std::unique_ptr<Bettor> make_bettor(const CounterPlan& plan, const Place& place);
std::unique_ptr<Bettor> make_bettor(const StrategyPlan& plan, const Place& place);

template <class Visit>
void for_each_lane(Lanes lanes, Visit&& visit) {
  for (; lanes; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

}  // namespace puntobanco::analysis
