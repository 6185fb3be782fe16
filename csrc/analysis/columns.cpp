#include "columns.hpp"

#include <algorithm>
#include <cstring>

namespace puntobanco::analysis {
namespace {

using namespace kernels;

constexpr u64 kPiece = 1024;

class Shuffling : public Accumulator {
 public:
  Shuffling(const Shoes& shoes, const Engine& engine, Card* cards) : shoes_(shoes), engine_(engine), cards_(cards) {}

  Lanes take(const Batch& batch) override {
    const u64 row = batch.ids[0].number - shoes_.chains.first;
    engine_.rows(shoes_.plan, batch, cards_ + row * u64(shoes_.plan.rules.cards()));
    return 0;
  }

 private:
  const Shoes& shoes_;
  const Engine& engine_;
  Card* cards_;
};

// Writes each piece's coups at the start of that piece's room.
class Dealing : public Accumulator {
 public:
  Dealing(const Shoes& shoes, const Engine& engine, const CoupColumns& columns)
      : shoes_(shoes), engine_(engine), columns_(columns) {}

  Lanes take(const Batch& batch) override {
    const CoupColumns to = columns_;  // or each byte stored would force the pointers to be loaded again
    const u64 first = batch.ids[0].number - shoes_.chains.first;
    const int lanes = batch.lanes;
    const bool starts_a_piece = first % kPiece == 0;
    u64 row = starts_a_piece ? first * u64(most_coups(shoes_.plan)) : row_;
    engine_.hands(shoes_.plan, batch, hands_);
    for (int lane = 0; lane < batch.shoes; ++lane) {
      const LaneCoups coups(batch, lane);
      to.lengths[first + u64(lane)] = u8(coups.count);
      to.tops[first + u64(lane)] = batch.cards[lane];
      to.burnt[first + u64(lane)] = coups.starts[0];
      for (int coup = 0, end = coups.count; coup < end; ++coup, ++row) {
        const Card* cards = hands_ + coups.starts[coup] / 4 * 6 * lanes + lane;
        for (int i = 0; i < 3; ++i) {
          to.player[row][i] = cards[i * lanes];
          to.banker[row][i] = cards[(3 + i) * lanes];
        }
        to.cells[row] = u16(cell_of(coups.codes[coup]));
      }
    }
    row_ = row;
    return 0;
  }

 private:
  const Shoes& shoes_;
  const Engine& engine_;
  CoupColumns columns_;
  u64 row_ = 0;
  alignas(64) Card hands_[kMaxWindows * 6 * kMaxLanes];
};

}  // namespace

int most_coups(const Plan& plan) { return std::min(plan.rules.max_coups, plan.depth / 4); }

void shuffle(const Shoes& shoes, Team& team, Card* cards) {
  drive(shoes, {Reads::pack, kPiece}, team, [&] { return std::make_unique<Shuffling>(shoes, team.engine, cards); });
}

u64 deal(const Shoes& shoes, Team& team, const CoupColumns& columns) {
  drive(shoes, {Reads::suits, kPiece}, team, [&] { return std::make_unique<Dealing>(shoes, team.engine, columns); });
  u64 coups = 0;
  for (u64 first = 0; first < shoes.chains.count; first += kPiece) {  // closes the gaps between the pieces
    const u64 from = first * u64(most_coups(shoes.plan)), end = std::min(first + kPiece, shoes.chains.count);
    std::size_t rows = 0;
    for (u64 shoe = first; shoe < end; ++shoe) rows += columns.lengths[shoe];
    std::memmove(columns.player + coups, columns.player + from, 3 * rows);
    std::memmove(columns.banker + coups, columns.banker + from, 3 * rows);
    std::memmove(columns.cells + coups, columns.cells + from, sizeof(u16) * rows);
    coups += rows;
  }
  return coups;
}

u64 first_false_shoe(int decks, const Card* cards, u64 rows) {
  for (u64 row = 0; row < rows; ++row) {
    int copies[256] = {};
    for (int i = 0; i < decks * kDeck; ++i) ++copies[*cards++];
    if (std::count(copies, copies + kDeck, decks) != kDeck) return row;
  }
  return rows;
}

}  // namespace puntobanco::analysis
