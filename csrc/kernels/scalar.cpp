// The scalar engine: the game's headers, one shoe at a time.
#include "kernels/lanes/prelude.hpp"

namespace puntobanco::kernels {
namespace {

void tally(const Plan& plan, u64 first, u64 shoes, u64* cells) {
  for (u64 done = 0; done < shoes; ++done)
    for_each_outcome(plan.rules, plan.seed, {first + done}, [&](const Outcome& outcome) { ++cells[outcome.cell()]; });
}

void shuffle(const Plan& plan, const ShoeId* ids, int shoes, int depth, Card* cards) {
  for (int shoe = 0; shoe < shoes; ++shoe, cards += plan.rules.cards()) {
    Shuffle draw(plan.rules.decks, plan.seed, ids[shoe]);
    for (int position = 0; position < depth; ++position) cards[position] = draw();
  }
}

void deal(const Plan& plan, const ShoeId* ids, int shoes, const RankLabels& labels, Dealt& dealt) {
  for (int shoe = 0; shoe < shoes; ++shoe) {
    Card cards[kMaxCards];
    shuffle(plan, ids + shoe, 1, plan.depth, cards);
    for (int position = 0; position < plan.depth; ++position)
      dealt.labels[position][shoe] = labels.of[rank_of(cards[position])];
    int drawn = 0, coups = 0;
    play_shoe(
        plan.rules, cards_behind(plan.rules, plan.seed, ids[shoe]), [&] { return cards[drawn++]; },
        [&](const Coup& coup, int start) { dealt.coups[shoe][coups++] = {u16(coup.cell()), u16(start)}; });
    dealt.lengths[shoe] = coups;
  }
}

#include "kernels/lanes/form.inl"

}  // namespace

constinit const Engine kScalar{"scalar", tally, shuffle, deal, evaluate<double>};

}  // namespace puntobanco::kernels
