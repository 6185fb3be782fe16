// Prints the tally that puntobanco.simulate(100000, "las_vegas", seed=1) gives in Python, one count on each line.
#include <cstdio>
#include <puntobanco/simulate.hpp>

int main() {
  namespace pb = puntobanco;
  pb::Rules rules;
  rules.cut_low = rules.cut_high = 14;
  rules.last_coup = pb::LastCoup::one_more;
  rules.deal = pb::Deal::alternate;

  const pb::Tally tally = pb::simulate(rules, /*seed=*/1, /*shoes=*/100000, /*first_shoe=*/0, /*threads=*/2);
  pb::u64 wins[3] = {};
  for (int cell = 0; cell < pb::kCells; ++cell) {
    wins[int(pb::Outcome::of_cell(cell).winner())] += tally[cell];
    std::printf("%llu\n", tally[cell]);
  }
  std::fprintf(stderr, "player %llu, banker %llu, tie %llu\n", wins[0], wins[1], wins[2]);
}
