#include "columns.hpp"

#include <cstring>
#include <stdexcept>
#include <vector>

#include "replay.hpp"

namespace puntobanco::analysis {
namespace {

constexpr u64 kPiece = 256;

void add_shoe(const Plan& plan, ShoeId id, const Card* cards, CoupColumns& columns) {
  CoupColumns own = columns;  // or each byte stored would force the pointers to be loaded again
  replay(plan, id, cards, [&](const Coup& coup, int) { own.add(coup); });
  own.lengths[own.shoes++] = u8(own.coups - columns.coups);
  columns = own;
}

void on_one_thread(Team& team, Range shoes, const std::function<void(Range)>& work) {
  const Pieces pieces{shoes, kPiece};
  team.run(1, [&](Team::Worker& worker) {
    for (u64 piece = 0; piece < pieces.count(); ++piece) {
      work(pieces[piece]);
      worker.advance(pieces[piece].count);
    }
  });
}

}  // namespace

int most_coups(const Plan& plan) { return std::min(plan.rules.max_coups, plan.depth / 4); }

void shuffle(const Plan& plan, Range shoes, Team& team, Card* cards) {
  const Pieces pieces{shoes, kPiece};
  const int row = plan.rules.cards();
  team.run(pieces.count(), [&](Team::Worker& worker) {
    while (const auto piece = worker.next())
      in_batches(pieces[*piece], 1, [&](const ShoeId* ids, int count) {
        team.engine.shuffle(plan, ids, count, row, cards + (ids->number - shoes.first) * u64(row));
        worker.advance(u64(count));
      });
  });
}

void deal(const Plan& plan, Range shoes, u32 turn, Team& team, CoupColumns& columns) {
  const int row = plan.rules.cards();
  std::vector<Card> cards(std::min<u64>(kBatch, shoes.count) * u64(row));
  on_one_thread(team, shoes, [&](Range piece) {
    in_batches(piece, 1, [&](ShoeId* ids, int count) {
      for (int i = 0; i < count; ++i) ids[i].turn = turn;
      team.engine.shuffle(plan, ids, count, plan.depth, cards.data());
      for (int i = 0; i < count; ++i) add_shoe(plan, ids[i], &cards[std::size_t(i * row)], columns);
    });
  });
}

void play(const Plan& plan, Range shoes, const Card* cards, Team& team, CoupColumns& columns) {
  const std::size_t row = std::size_t(plan.rules.cards());
  on_one_thread(team, shoes, [&](Range piece) {
    for (u64 i = 0; i < piece.count; ++i, cards += row) {
      Card own[kMaxCards];  // checked after copying, since another thread could change the caller's
      std::memcpy(own, cards, row);
      if (*std::max_element(own, own + row) >= kDeck) throw std::invalid_argument("cards must be from 0 to 51");
      add_shoe(plan, {piece.first + i}, own, columns);
    }
  });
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
