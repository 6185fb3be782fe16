// Shoes that are shuffled by a procedure, each from the one before.
//
// Turn 0 follows the shoe with the number before, and a trial's later turns follow its own. The cards are changed
// wherever the number plus the turn is a multiple of `change_every`.
#pragma once

#include "procedure.hpp"
#include "shoes.hpp"

namespace puntobanco::kernels {

class PhysicalShoes : public Shoes {
 public:
  // `plan` may deal only the top of each shoe. One that is gathered has been played to its end, by `rules`.
  PhysicalShoes(const Plan& plan, const Rules& rules, Procedure procedure, Range numbers, u32 first_turn = 0);
  Dealer dealer(const Needs& needs, const Engine& engine, Team::Worker& worker) const override;

  const Plan whole;
  const Procedure procedure;
  const u32 first_turn;
};

// A shoe in dealing order, and which one it is.
struct HeldShoe {
  Pile pile;
  ShoeId id;
  u32 age = 0;  // the shoes since the cards were changed
  bool empty = true;
};

// One thread's way to any shoe. It is too large for a stack.
class Croupier {
 public:
  // It is quickest if chains are asked for `chains_apart`. It calls `on_the_way` before each shoe that it goes past.
  Croupier(
      const PhysicalShoes& shoes, const Engine& engine, u64 chains_apart = 1, std::function<void()> on_the_way = [] {});

  // Makes `shoe` the one with that id: from what it holds if that is earlier in the same chain, or else from new cards.
  void bring(HeldShoe& shoe, ShoeId id);

 private:
  void change_cards(Card* cards, ShoeId id);

  const PhysicalShoes& shoes_;
  const Engine& engine_;
  const u64 stride_;
  const std::function<void()> on_the_way_;
  Shuffler shuffler_;
  std::unique_ptr<Batch> washed_;  // the perfect shoes that start the coming chains
  std::vector<Card> packs_;        // those as rows, or one new pack
};

}  // namespace puntobanco::kernels
