// Every analysis on every engine and from each source of shoes, against the scalar engine, under rules drawn from a
// fixed seed.
#include <cstring>
#include <numeric>
#include <random>

#include "analysis/backtest.hpp"
#include "analysis/columns.hpp"
#include "analysis/count.hpp"
#include "analysis/perfect_play.hpp"
#include "analysis/risk.hpp"
#include "analysis/streaks.hpp"
#include "check.hpp"
#include "kernels/physical.hpp"
#include "kernels/tally.hpp"

using namespace puntobanco;
using namespace puntobanco::analysis;

namespace {

using Numbers = std::vector<u64>;

template <class T>
void append(Numbers& numbers, const T* data, std::size_t count) {
  const std::size_t end = numbers.size();
  numbers.resize(end + (count * sizeof(T) + 7) / 8);
  std::memcpy(&numbers[end], data, count * sizeof(T));
}

Rules draw_rules(std::mt19937& random) {
  const auto below = [&](int bound) { return int(random() % unsigned(bound)); };
  for (;;) {
    Rules rules{1 + below(12), 6 + below(below(4) ? 8 : 600)};
    rules.cut_high = rules.cut_low + below(2) * below(600);
    rules.last_coup = LastCoup(below(4)), rules.deal = Deal(below(2));
    if (below(2)) rules.burn = below(below(4) ? 4 : 600);
    if (!below(3)) rules.max_coups = 1 + below(1 + below(kMaxCoups));
    if (!fault_in(rules)) return rules;
  }
}

// Every kind of step, nested as deep as they may be, and often too large for its pack.
std::vector<Step> draw_steps(std::mt19937& random, int depth) {
  const auto below = [&](int bound) { return int(random() % unsigned(bound)); };
  std::vector<Step> steps(std::size_t(1 + below(depth ? 2 : 4)));
  for (Step& step : steps) {
    using enum Step::Kind;
    step.kind = Step::Kind(below(8));
    const bool nests = step.kind == zones || step.kind == stepladder || step.kind == slug;
    if (nests && depth == kMaxDepth) step.kind = riffle;
    step.size = 1 + below(step.kind == riffle ? 3 : step.kind == shelf || below(2) ? kMaxShelves : kMaxCards - 4);
    step.most = step.size + below(5);
    if (step.kind == riffle && below(2)) step.drops.emplace(std::vector(std::size_t(1 + below(kMaxDrops)), 0.03));
    if (nests && depth < kMaxDepth) step.steps = draw_steps(random, depth + 1);
  }
  return steps;
}

std::vector<i64> payouts_on(Winner hand) {
  std::vector<i64> payouts(kCells);
  for (int cell = 0; cell < kCells; ++cell) {
    const Winner winner = Outcome::of_cell(cell).winner();
    payouts[cell] = winner == hand ? 21 : winner == Winner::tie ? 0 : -20;
  }
  return payouts;
}

std::unique_ptr<Polynomial> banker_polynomial(int variables) {
  const RankCoups coups = every_coup(variables);
  const auto table = payouts_on(Winner::banker);
  std::vector<double> payouts;
  for (const u16 cell : coups.cells) payouts.push_back(double(table[cell]));
  return std::make_unique<Polynomial>(variables, coups.hands, payouts.data());
}

// Three payouts, by a hash of each hand.
struct Prizes {
  std::vector<u32> rows, columns, kinds{0, 1, 2, 1, 0, 0};

  Prizes() {
    for (u32 hand = 0; hand < kHandKeys; ++hand)
      rows.push_back(hand * 7 % 11 % 2 * 3), columns.push_back(hand % 17 % 3);
  }
  PayTable table(bool suited) const { return {suited, 3, rows.data(), columns.data(), kinds.data()}; }
};

// As a compiled strategy does, it decides only where a coup is due. It reads most of the table, and has a memory.
i64 decide(const double* due, const int* table, const int* running_counts, void* seat, void*, const i64* results,
           const i64* parameters, const Poll*, i64 lanes) {
  constexpr int kAdvantageRow = kStakeRows + 3, kMemoryRow = kStakeRows + 4;
  const auto shown = reinterpret_cast<const IntRow*>(table);
  const auto own = static_cast<Row*>(seat);
  for (int lane = 0; lane < lanes; ++lane) {
    if (!due[lane]) continue;
    const int coup = shown[kCoupRow][lane], side = shown[kNextRows + 5][lane] & 1;
    own[kMemoryRow][lane] = coup == 0 ? 1 : own[kMemoryRow][lane] + (own[kWonRow][lane] > 0);
    i64 stake = parameters[0] + shown[kCockroachRow][lane] + (shown[kRecentRow][lane] & 3) + shown[kNaturalRow][lane];
    stake += shown[kUnseenRows + 2][lane] % 3 + (running_counts[lane] > 0) + (own[kAdvantageRow][lane] > -0.01);
    if (coup > 0) stake += results[lane * kResultsStride + coup - 1];
    own[kStakeRows + side][lane] = double(stake) + own[kMemoryRow][lane] / 4;
    own[kStakeRows + 1 - side][lane] = 0;
  }
  return 0;
}

Bet bet_on(Winner hand, bool by_winner) {
  const std::vector<i64> payouts = payouts_on(hand);
  Bet bet{{payouts.begin(), payouts.end()}, 0, nullptr, std::nullopt};
  if (!by_winner) return bet;
  bet.by_winner = {-20, -20, 0};
  (*bet.by_winner)[std::size_t(hand)] = 21;
  return bet;
}

// The seed chooses its kind, and whether it bets on the banker, follows the winner, or goes by a few or many patterns.
ProgressionPlan draw_progression(u64 seed) {
  ProgressionPlan plan{Progression(seed % 8), {{1, 1, 1, 0}, {0, 4, 0, 1}}, {}, {1, 2, 3}, 2, int(seed % 5), {}};
  if (seed % 3 == 1) plan.states[0].on = kFollow;
  if (seed % 3 == 2 && plan.progression != Progression::machine) {
    plan.states[0].on = kByPattern;
    plan.patterns = {{1, 1, 0}, {kLongestPattern, 5, 1}};
    for (u32 bankers = 0; bankers < (seed % 2 ? 30 : 3); ++bankers)
      plan.patterns.push_back({5, bankers, int(bankers % 2)});
  }
  return plan;
}

Lineup draw_lineup(u64 seed, i64 coups) {
  return {.members = {{draw_progression(seed), 1}},
          .bets = {bet_on(Winner::player, true), bet_on(Winner::banker, seed % 4 != 0)},
          .covariances = {0.9, -0.88, -0.88, 0.86},
          .counts = {},
          .watched = {false, false, true, false, false, false, false, false},
          .results_are_read = false,
          .terms = {9500, 0, double(coups), 0, 40, 20, false},
          .bankroll = 9000,
          .most_bankroll = 1e12,
          .most_staked = 1e15,
          .reserve = seed % 5 ? 0 : i64(1) << 55,
          .parts_a_unit = 20,
          .most_idle = 0};
}

void append_trials(Numbers& numbers, const Shoes& shoes, const Lineup& lineup, Team& team) {
  const u64 rows = shoes.chains.count;
  std::vector<double> money(6 * rows);
  std::vector<i64> lengths(rows);
  std::vector<Ending> endings(rows);
  std::vector<float> risks(rows);
  trials(shoes, lineup, team,
         {.final = &money[0],
          .gain = &money[rows],
          .staked = &money[2 * rows],
          .drawdown = &money[3 * rows],
          .peak = &money[4 * rows],
          .theoretical = &money[5 * rows],
          .length = lengths.data(),
          .ending = endings.data(),
          .risk = risks.data()});
  append(numbers, money.data(), money.size());
  append(numbers, lengths.data(), rows);
  append(numbers, endings.data(), rows);
  append(numbers, risks.data(), rows);
}

void append_trials(Numbers& numbers, const Shoes& shoes, i64 coups, Team& team) {
  append_trials(numbers, shoes, draw_lineup(shoes.plan.seed, coups), team);
}

// The trials and the risk of a progression, a strategy and a counter, on one bankroll.
void append_a_sum_of_systems(Numbers& numbers, const Shoes& shoes, const Polynomial& polynomial, Team& team) {
  Lineup lineup = draw_lineup(shoes.plan.seed, kMaxCoups);
  lineup.members.push_back({StrategyPlan{decide, {0, 1}, 0, 1, {2}, {0}, {7}, {1}, true, true, true}, 1});
  lineup.members.push_back({CounterPlan{1, 0, {{1, 7}}}, 1});
  lineup.bets[1].polynomial = &polynomial;
  lineup.bets[1].by_expectation = true;
  lineup.counts = {Tags{{1, u8(-1), 2, u8(-2)}}};
  lineup.watched = {true, true, true, true, true, true, true, true};
  lineup.results_are_read = true;

  Lineup short_trials = lineup;
  short_trials.terms.coups = 1;
  short_trials.terms.all_in = true;
  short_trials.bankroll = 70;
  append_trials(numbers, shoes, short_trials, team);

  lineup.bankroll = 1e9;
  lineup.terms.target = 1e12;
  const auto totals = risk(shoes, lineup, shoes.chain_length == 1, team);
  CHECK(totals->unfinished.empty());
  const auto append_sum = [&](Wide& sum) {
    sum.carry();
    append(numbers, sum.limbs, 6);
  };
  for (auto& group : totals->by_group) std::ranges::for_each(group, append_sum);
  std::ranges::for_each(totals->won_by_set, append_sum);
  u64 mixed = 0;  // in a way that does not depend on the order
  for (const auto& [result, count] : totals->shoe_results) mixed += result * u64(count);
  append(numbers, &mixed, 1);
}

Numbers analyse(const Shoes& shoes, const Polynomial& polynomial, Team& team) {
  const Prizes prizes;
  const PayTable bets[] = {prizes.table(false), prizes.table(true)};
  const Tallied tallied = tally(shoes, bets, team);
  Numbers numbers = tallied.cells;
  for (const Numbers& coups : tallied.payouts) append(numbers, coups.data(), coups.size());

  const std::size_t rows = shoes.chains.count, room = rows * u64(most_coups(shoes.plan));
  std::vector<Card> player(3 * room), banker(3 * room), lengths(rows), tops(rows);
  std::vector<u16> cells(room), burnt(rows);
  const u64 coups = deal(shoes, team,
                         {reinterpret_cast<Card(*)[3]>(player.data()), reinterpret_cast<Card(*)[3]>(banker.data()),
                          cells.data(), lengths.data(), tops.data(), burnt.data()});
  Numbers again(kCells);
  for (u64 row = 0; row < coups; ++row) ++again[cells[row]];
  CHECK(again == tallied.cells);
  append(numbers, player.data(), 3 * coups), append(numbers, banker.data(), 3 * coups);

  const PayTable* const table = shoes.plan.seed % 3 ? nullptr : &bets[shoes.plan.seed % 2];
  const std::vector<i64> payouts = table ? std::vector<i64>{-1, 2, 30} : payouts_on(Winner::banker);
  const CountTables tables = count(shoes, {1, 0, -1, 2, 0, 0, 0, -1, 0, 0, 0, 0, 0}, payouts, table, team);
  for (const CountPlane& plane : tables.planes)
    if (plane.by_gap) append(numbers, plane.by_gap.get(), std::size_t(tables.slots * tables.gaps));
  if (rows < 20) {
    const auto perfect = perfect_play(shoes, polynomial, 1e9, team);
    append(numbers, perfect.data(), perfect.size());
    append_a_sum_of_systems(numbers, shoes, polynomial, team);
  }
  const Numbers runs = streaks(shoes, team);
  append(numbers, runs.data(), runs.size());
  append_trials(numbers, shoes, 1, team);
  return numbers;
}

Numbers run_everything(const Engine& engine, const Plan& plan, Range range, const Polynomial& polynomial) {
  Team team(engine, 2);
  const ShuffledShoes shuffled(plan, range);
  std::vector<Card> cards(range.count * u64(plan.rules.cards()));
  shuffle(shuffled, team, cards.data());
  CHECK(first_false_shoe(plan.rules.decks, cards.data(), range.count) == range.count);

  Numbers numbers = analyse(shuffled, polynomial, team);
  CHECK(analyse(GivenShoes(plan, range, cards), polynomial, team) == numbers);
  append_trials(numbers, shuffled, 100, team);

  std::vector<u16> cells(1000);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = u16(i * i % kCells);
  const std::vector<i64> bounds{0, 0, 7, 400, 1000};
  append_trials(numbers, RecordedShoes(plan, {0, 4}, cells, bounds), 500, team);
  return numbers;
}

Numbers run_physically(const Engine& engine, const Plan& plan, const Procedure& procedure, Range range,
                       const Polynomial& polynomial) {
  Team team(engine, 2);
  const PhysicalShoes shoes(plan, plan.rules, procedure, range);
  std::vector<Card> cards(range.count * u64(plan.rules.cards()));
  shuffle(shoes, team, cards.data());
  CHECK(first_false_shoe(plan.rules.decks, cards.data(), range.count) == range.count);

  Numbers numbers = analyse(shoes, polynomial, team);
  const Numbers by_group = tally(shoes, {}, team, true).cells,
                given = tally(GivenShoes(plan, range, cards), {}, team).cells;
  Numbers together(kCells);
  for (std::size_t at = 0; at < by_group.size(); ++at) together[at % kCells] += by_group[at];
  CHECK(together == given);
  append(numbers, by_group.data(), by_group.size());
  append_trials(numbers, shoes, 100, team);
  return numbers;
}

void check_exact_odds() {
  RankCounts counts;
  counts.fill(32);
  const auto ways = exact_ways(counts);
  CHECK(std::accumulate(ways.begin(), ways.end(), u64(0)) == 4998398275503360);

  const RankCoups coups = every_coup(kRanks);
  const std::vector<u32> classes(coups.cells.begin(), coups.cells.end());
  std::vector<u64> one_by_one(kCells);
  add_ways(coups.hands, classes.data(), counts, one_by_one);
  CHECK(one_by_one == ways);
}

}  // namespace

int main() {
  check_exact_odds();
  const std::unique_ptr<Polynomial> polynomials[] = {banker_polynomial(10), banker_polynomial(kRanks)};
  const auto engines = kernels::engines_to_test();
  std::mt19937 random(1);
  for (u64 seed = 0; seed < 36; ++seed) {
    const Plan plan = kernels::make_plan(draw_rules(random), seed);
    const Range shoes(seed % 3 ? 600 : ~u64(0) - 140, 1 + random() % (seed % 4 ? 140 : 3));
    const Polynomial& polynomial = *polynomials[seed % 5 == 0];
    const Numbers expected = run_everything(*engines.back(), plan, shoes, polynomial);
    for (std::size_t i = 0; i + 1 < engines.size(); ++i)
      CHECK(run_everything(*engines[i], plan, shoes, polynomial) == expected);

    if (seed % 2) continue;
    const Procedure procedure{draw_steps(random, 0), Start(random() % 2), u32(1 + random() % 9), Pickup(random() % 3)};
    const Numbers physical = run_physically(*engines.back(), plan, procedure, shoes, polynomial);
    for (std::size_t i = 0; i + 1 < engines.size(); ++i)
      CHECK(run_physically(*engines[i], plan, procedure, shoes, polynomial) == physical);
  }
  for (const kernels::Engine* engine : engines) std::printf("analyses agree on %s\n", engine->name);
}
