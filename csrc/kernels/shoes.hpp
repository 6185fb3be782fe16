// Where a batch gets its cards.
//
// Shoes come in chains, which are independent of each other. A chain has a number, and its shoes have turns from 0.
// Most accumulators take only a chain's first shoe; a backtest takes as many as a trial needs.
#pragma once

#include <span>

#include "dispatch.hpp"

namespace puntobanco::kernels {

// What an accumulator reads of a batch.
enum class Reads {
  codes,  // and nothing else
  ranks,  // codes, offsets and ranks
  suits,  // those and the cards
  pack,   // the cards of the whole shoe, and no coups
};

class Shoes {
 public:
  Shoes(const Plan& plan, Range chains) : plan(plan), chains(chains) {}
  virtual ~Shoes() = default;

  // Fills the batch with the shoes of its ids, and counts the histogram. Several threads call it at once.
  virtual void deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const = 0;

  const Plan plan;
  const Range chains;
};

// A seed's perfect shuffles. Its chains start at `first_turn`, and have no end.
class ShuffledShoes : public Shoes {
 public:
  ShuffledShoes(const Plan& plan, Range chains, u32 first_turn = 0) : Shoes(plan, chains), first_turn_(first_turn) {}
  void deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const override;

 private:
  u32 first_turn_;
};

// A row of cards for each chain, which is one shoe. The cards must outlive it.
class GivenShoes : public Shoes {
 public:
  GivenShoes(const Plan& plan, Range chains, std::span<const Card> cards);
  void deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const override;

 private:
  std::span<const Card> cards_;
};

// Outcomes with no cards, however many: chain i has cells[bounds[i]] up to cells[bounds[i + 1]].
// Both must outlive it.
class RecordedShoes : public Shoes {
 public:
  RecordedShoes(const Plan& plan, Range chains, std::span<const u16> cells, std::span<const i64> bounds);
  void deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const override;

 private:
  std::span<const u16> cells_;
  std::span<const i64> bounds_;
};

}  // namespace puntobanco::kernels
