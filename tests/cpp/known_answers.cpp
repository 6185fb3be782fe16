// Every engine against the stored stream. tests/known_answers.py reads the same file.
#include <fstream>
#include <sstream>
#include <string>

#include "analysis/columns.hpp"
#include "check.hpp"
#include "kernels/tally.hpp"

using namespace puntobanco;
using namespace puntobanco::kernels;

template <class Numbers>
u64 digest(const Numbers& numbers) {
  u64 value = 0xCBF29CE484222325;
  for (const u64 number : numbers) value = (value ^ number) * 0x100000001B3;
  return value;
}

void check_case(const Engine& engine, const std::string& line) {
  Rules rules;
  int ending, deal;
  u64 seed, first, shoes, cards_digest, tally_digest;
  std::istringstream fields(line);
  fields >> rules.decks >> rules.cut_low >> rules.cut_high >> ending >> rules.burn >> deal >> rules.max_coups;
  CHECK(fields >> seed >> first >> shoes >> cards_digest >> tally_digest);
  rules.last_coup = LastCoup(ending), rules.deal = Deal(deal);
  const ShuffledShoes source(make_plan(rules, seed), {first, shoes});

  Team team(engine, 2);
  CHECK(digest(tally(source, {}, team).cells) == tally_digest);
  std::vector<Card> cards(shoes * u64(rules.cards()));
  analysis::shuffle(source, team, cards.data());
  CHECK(digest(cards) == cards_digest);
}

int main(int count, char** arguments) {
  CHECK(count == 2);
  for (const Engine* engine : engines_to_test()) {
    std::ifstream file(arguments[1]);
    int cases = 0;
    for (std::string line; std::getline(file, line);)
      if (line[0] != '#') check_case(*engine, line), ++cases;
    CHECK(cases == 12);
    std::printf("known answers hold on %s\n", engine->name);
  }
}
