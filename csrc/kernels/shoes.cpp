#include "shoes.hpp"

#include <algorithm>
#include <stdexcept>

namespace puntobanco::kernels {

std::unique_ptr<Batch> make_batch(const Engine& engine) {
  std::unique_ptr<Batch> batch(new Batch);
  // Lanes and rows that no source fills must still hold ranks and cards, since they are looked up with the rest.
  const int lanes = engine.lanes, positions = (kMaxCards + kLookAhead) * lanes;
  std::fill_n(batch->ranks, positions, 0);
  std::fill_n(batch->cards, positions, 0);
  std::fill_n(batch->offsets, kMaxWindows * lanes, 0);
  // Idle codes differ from lane to lane, or counting them would queue on one address.
  for (int window = 0; window < kMaxWindows; ++window)
    for (int lane = 0; lane < lanes; ++lane) batch->codes[window * lanes + lane] = Code(kIdle + lane);
  batch->lanes = lanes;
  batch->shoes = batch->windows = 0;
  batch->stride = batch->fresh = batch->last = 0;
  return batch;
}

Dealer IndependentShoes::dealer(const Needs& needs, const Engine& engine, Team::Worker&) const {
  return [this, &engine, reads = needs.reads](Batch& batch, const Histogram& pending) {
    deal(engine, reads, batch, pending);
  };
}

void ShuffledShoes::deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const {
  if (first_turn_ != 0)
    for (int lane = 0; lane < batch.shoes; ++lane) {
      if (!(batch.fresh >> lane & 1)) continue;
      batch.ids[lane].turn = first_turn_;
      batch.stride = 0;
    }
  if (reads == Reads::pack) return engine.shuffle({plan.rules, plan.seed, plan.rules.cards()}, true, batch, pending);
  engine.shuffle(plan, reads == Reads::suits, batch, pending);
  engine.play(plan, batch);
}

GivenShoes::GivenShoes(const Plan& plan, Range chains, std::span<const Card> cards)
    : IndependentShoes(plan, chains), cards_(cards) {
  if (cards.size() / std::size_t(plan.rules.cards()) != chains.count)
    throw std::invalid_argument("there must be a row of cards for each shoe");
}

void GivenShoes::deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const {
  engine.count_now(batch, pending);
  const int row = plan.rules.cards(), lanes = batch.lanes;
  for (int lane = 0; lane < batch.shoes; ++lane) {
    const Card* given = &cards_[(batch.ids[lane].number - chains.first) * u64(row)];
    int copies[256] = {};  // counted as they are copied, since another thread could change the caller's
    for (int position = 0; position < row; ++position) {
      const Card card = given[position];
      batch.cards[position * lanes + lane] = card;
      ++copies[card];
    }
    if (std::count(copies, copies + kDeck, plan.rules.decks) != kDeck)
      throw std::invalid_argument("a row of cards is not a shoe");
  }
  for (int i = 0; i < row * lanes; ++i) batch.ranks[i] = u8(rank_of(batch.cards[i]));
  batch.last = ~Lanes{};
  if (reads != Reads::pack) engine.play(plan, batch);
}

RecordedShoes::RecordedShoes(const Plan& plan, Range chains, std::span<const u16> cells, std::span<const i64> bounds)
    : IndependentShoes(plan, chains), cells_(cells), bounds_(bounds) {
  if (bounds.empty() || bounds.size() - 1 != chains.count || bounds.front() != 0 || !std::ranges::is_sorted(bounds) ||
      bounds.back() != i64(cells.size()))
    throw std::invalid_argument("bounds must ascend from 0 to the number of cells, with one more than the shoes");
}

void RecordedShoes::deal(const Engine& engine, Reads reads, Batch& batch, const Histogram& pending) const {
  if (reads != Reads::codes) throw std::invalid_argument("these shoes were recorded without their cards");
  engine.count_now(batch, pending);
  std::fill_n(batch.codes, batch.windows * batch.lanes, kIdle);
  batch.windows = 0;
  batch.last = 0;
  for (int lane = 0; lane < batch.shoes; ++lane) {
    const u64 chain = batch.ids[lane].number - chains.first;
    const i64 from = bounds_[chain] + i64(batch.ids[lane].turn) * kMaxWindows, left = bounds_[chain + 1] - from;
    const int coups = int(std::clamp<i64>(left, 0, kMaxWindows));
    for (int coup = 0; coup < coups; ++coup) {
      const u16 cell = cells_[std::size_t(from + coup)];
      if (cell >= kCells) throw std::invalid_argument("a cell is out of range");
      batch.codes[coup * batch.lanes + lane] = code_of(cell);
    }
    batch.windows = std::max(batch.windows, coups);
    batch.last |= Lanes(left <= kMaxWindows) << lane;
  }
}

}  // namespace puntobanco::kernels
