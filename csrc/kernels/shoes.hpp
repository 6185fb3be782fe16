// Where a batch gets its cards.
//
// Shoes come in chains, which are independent of each other. A chain has a number, and its shoes have turns from 0.
// Most accumulators take only a chain's first shoe; a backtest takes as many as a trial needs.
// Under a procedure, one chain takes in all the numbers between two changes of cards: see physical.hpp.
#pragma once

#include <memory>
#include <span>

#include "team.hpp"

namespace puntobanco::kernels {

// What an accumulator reads of a batch.
enum class Reads {
  codes,  // and nothing else
  ranks,  // codes, offsets and ranks
  suits,  // those and the cards
  pack,   // the cards of the whole shoe, and no coups
};

// A counter's bets bunch together within a shoe, so error bars come from the spread between groups of whole
// chains. Chain n belongs to group n mod kGroups, however the run is split, and so the groups merge exactly.
inline constexpr int kGroups = 64;

struct Needs {
  Reads reads;
  u64 piece;             // the most numbers in a piece of work, unless it is grouped and one chain has more
  bool grouped = false;  // whether each piece must be of one group
};

// Counts the histogram, and fills the batch with the shoes of its ids.
using Dealer = std::function<void(Batch& batch, const Histogram& pending)>;

class Shoes {
 public:
  Shoes(const Plan& plan, Range chains, u32 chain_length = 1)
      : plan(plan), chains(chains), chain_length(chain_length) {}
  virtual ~Shoes() = default;

  // One thread's dealer, which the arguments must outlive.
  virtual Dealer dealer(const Needs& needs, const Engine& engine, Team::Worker& worker) const = 0;

  // Whether each turn of a chain is a shoe of its own, rather than more of one long shoe.
  virtual bool turns_are_shoes() const { return true; }

  int group_of(ShoeId id) const { return int(id.number / chain_length % kGroups); }

  const Plan plan;
  const Range chains;      // the numbers, of which a chain has `chain_length`
  const u32 chain_length;  // 1, unless each shoe is shuffled from the one before
};

// Shoes that owe nothing to those dealt before, so that every thread can share one dealer.
class IndependentShoes : public Shoes {
 public:
  IndependentShoes(const Plan& plan, Range chains) : Shoes(plan, chains) {}
  Dealer dealer(const Needs& needs, const Engine& engine, Team::Worker& worker) const final;
  virtual void deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const = 0;
};

// A seed's perfect shuffles. Its chains start at `first_turn`, and have no end.
class ShuffledShoes : public IndependentShoes {
 public:
  ShuffledShoes(const Plan& plan, Range chains, u32 first_turn = 0)
      : IndependentShoes(plan, chains), first_turn_(first_turn) {}
  void deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const override;

 private:
  u32 first_turn_;
};

// A row of cards for each chain, which is one shoe. The cards must outlive it.
class GivenShoes : public IndependentShoes {
 public:
  GivenShoes(const Plan& plan, Range chains, std::span<const Card> cards);
  void deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const override;

 private:
  std::span<const Card> cards_;
};

// Outcomes with no cards, however many: chain i has cells[bounds[i]] up to cells[bounds[i + 1]].
// Both must outlive it.
class RecordedShoes : public IndependentShoes {
 public:
  RecordedShoes(const Plan& plan, Range chains, std::span<const u16> cells, std::span<const i64> bounds);
  bool turns_are_shoes() const override { return false; }
  void deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const override;

 private:
  std::span<const u16> cells_;
  std::span<const i64> bounds_;
};

std::unique_ptr<Batch> make_batch(const Engine& engine);

}  // namespace puntobanco::kernels
