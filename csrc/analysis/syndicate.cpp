#include "syndicate.hpp"

#include <bit>
#include <limits>

#include "playing_on.hpp"

namespace puntobanco::analysis {
namespace {

constexpr i64 kMostIdle = 200'000;  // coups
constexpr double kMostStake = 1e15, kSlack = 1 + 0x1p-49;

void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

bool within(i64 value, i64 least, i64 most) { return least <= value && value <= most; }

int stakes_of(const Member& member) {
  const auto* compiled = std::get_if<Compiled>(&member.system);
  return compiled ? int(compiled->on.size()) : 1;
}

// A strategy that is shown its money branches on whether it won, which no processor can predict, and which is known
// only after the long sums of settling. These branches fail sooner, and from them the processor predicts the later one.
inline void foretell(i64 payout) {
  [[maybe_unused]] volatile bool kept;  // so that they stay branches
  if (payout > 0) kept = true;
  if (payout == 0) kept = true;
}

// A member, within one trial.
class Player {
 public:
  virtual ~Player() = default;
  virtual void restart() {}
  // Writes the stakes that it makes, and returns the place after them; or null if it failed.
  virtual Stake<i64>* decide(Watcher& watcher, i64 bankroll, Stake<i64>* stakes) = 0;
  // Follows each coup, while those stakes hold what the table took.
  virtual void told(Code) {}
};

template <class System>
class Progressing : public Player {
 public:
  Progressing(const Design<i64>& design, const System& fresh, i64 grain, const Terms<i64>& terms)
      : design_(design), fresh_(fresh), system_(fresh), grain_(grain), terms_(for_design(terms, design)) {}

  void restart() override { system_ = fresh_, last_winner_ = i64(Winner::tie); }

  Stake<i64>* decide(Watcher&, i64, Stake<i64>* stakes) override {
    const int bet = next_bet(design_, system_);
    made_ = bet >= 0 || last_winner_ != i64(Winner::tie) ? stakes : nullptr;
    if (made_) *stakes++ = {system_.stake, 0, grain_, side_of(bet, last_winner_)};
    return stakes;
  }

  void told(Code code) override {
    if (made_) system_.settle(terms_, {made_->payout, made_->chips, made_->chips * made_->payout});
    last_winner_ = winner_after(code, last_winner_);
  }

 private:
  const Design<i64>& design_;
  const System fresh_;
  System system_;
  const i64 grain_;
  const Terms<i64> terms_;
  const Stake<i64>* made_ = nullptr;
  i64 last_winner_ = i64(Winner::tie);
};

class Counting final : public Player {
 public:
  Counting(const Ramp& ramp, i64 grain) : ramp_(ramp), grain_(grain) {}

  Stake<i64>* decide(Watcher& watcher, i64, Stake<i64>* stakes) override {
    const double true_count = watcher.true_counts[std::size_t(ramp_.count)];
    if (ramp_.steps.empty() || true_count < ramp_.steps[0].first) return stakes;
    i64 chips = 0;
    for (const auto& [from, step] : ramp_.steps) chips = choose(true_count >= from, step, chips);
    *stakes = {chips, 0, grain_, ramp_.on};
    return stakes + 1;
  }

 private:
  const Ramp& ramp_;
  const i64 grain_;
};

class Calling final : public Player {
 public:
  Calling(const Compiled& compiled, i64 grain, const Backtest& test, const Terms<i64>& terms, bool one_shoe)
      : compiled_(compiled),
        one_shoe_(one_shoe),
        playing_on_(compiled),
        function_(compiled.decide),
        grain_(grain),
        least_(test.least_stake),
        least_cost_(test.least_stake * test.parts),
        per_unit_(double(test.parts_per_unit / test.parts) / double(grain)),
        most_(double(terms.most_stake / grain + 1)),
        small_(std::bit_cast<u64>(std::min(std::min(most_, 0x1p46) / per_unit_, kMostStake))),
        unit_(double(test.parts_per_unit)),
        priced_(std::ranges::any_of(test.watch.advantages, std::identity()) ? compiled.on.size() : 0) {}

  void restart() override {
    if (one_shoe_) playing_on_.next_shoe(memory_, won);
    memory_ = compiled_.memory, won = 0;
  }

  void told(Code) override {
    i64 net = 0;
    for (const Stake<i64>* stake = first_made_; stake < end_of_made_; ++stake) net += stake->chips * stake->payout;
    won = double(net) / unit_;
  }

  Stake<i64>* decide(Watcher& watcher, i64 bankroll, Stake<i64>* stakes) override {
    take_seat(watcher), first_made_ = stakes;
    return end_of_made_ = ask(watcher, bankroll, stakes);
  }

  // Shows on the table what is this strategy's own.
  void take_seat(Watcher& watcher) const {
    Table& table = watcher.table;
    table.won = won, table.running_count = watcher.running.data() + compiled_.count;
    table.true_count = watcher.true_counts.data() + compiled_.count, table.advantage = advantages_;
  }

  Stake<i64>* ask(Watcher& watcher, i64 bankroll, Stake<i64>* stakes) {
    for (std::size_t i = 0; i < priced_; ++i)
      advantages_[i] = watcher.advantages[std::size_t(compiled_.on[i])][std::size_t(watcher.table.coup)];
    i64 made = function_(&watcher.table, asked_, memory_.data());
    if (made < 0) [[unlikely]]
      return nullptr;
    if (playing_on_.differs) [[unlikely]]
      playing_on_.compare(watcher.table, made, asked_, memory_);
    for (; made; made &= made - 1) {
      const int i = std::countr_zero(u64(made));
      const double asked = asked_[i];
      // Down to a whole grain, unless it falls short of the next only by a float's error, as 0.29 * 100 does.
      i64 grains;
      if (std::bit_cast<u64>(asked) <= small_) [[likely]] {
        grains = i64(asked * per_unit_ * kSlack);
      } else {
        if (!(asked >= 0 && asked <= kMostStake)) return nullptr;
        const double exact = lesser(asked * per_unit_, most_);
        grains = lesser(i64(exact * kSlack), i64(exact + 0.5));
      }
      const i64 chips = grains * grain_;
      if (chips < least_ && chips > 0 && bankroll >= least_cost_) [[unlikely]]
        return nullptr;
      *stakes++ = {chips, 0, grain_, compiled_.on[std::size_t(i)]};
    }
    return stakes;
  }

  double won = 0;  // on the last coup, in units

 private:
  const Compiled& compiled_;
  const bool one_shoe_;
  PlayingOn playing_on_;
  const decltype(Compiled::decide) function_;
  const i64 grain_, least_, least_cost_;
  const double per_unit_, most_;
  const u64 small_;  // the bits of a stake up to which none needs checking or cutting
  const double unit_;
  const std::size_t priced_;  // how many of its bets are shown their advantages
  std::vector<i64> memory_;
  Stake<i64>*first_made_ = nullptr, *end_of_made_ = nullptr;
  double asked_[kMostStakes]{}, advantages_[kMostStakes]{};
};

std::unique_ptr<Player> player_for(const Member& member, const Backtest& test, const Terms<i64>& terms, bool one_shoe) {
  if (const auto* ramp = std::get_if<Ramp>(&member.system)) return std::make_unique<Counting>(*ramp, member.grain);
  if (const auto* compiled = std::get_if<Compiled>(&member.system))
    return std::make_unique<Calling>(*compiled, member.grain, test, terms, one_shoe);
  std::unique_ptr<Player> player;
  const auto& design = std::get<Design<i64>>(member.system);
  with_system(design, [&]<class System>(const System& system) {
    player = std::make_unique<Progressing<System>>(design, system, member.grain, terms);
  });
  return player;
}

}  // namespace

i64 Backtest::checked_leverage() const {
  const i64 last_bet = std::ssize(bets) - 1;
  require(within(parts, 1, kMostMoney) && parts_per_unit >= parts, "parts must be positive");
  require(bets.size() >= 2 && covariances.size() == bets.size() * bets.size() &&
              watch.advantages.size() == bets.size() && watch.scales.size() == bets.size(),
          "a backtest needs the payouts of player and banker, and each bet's covariances and advantage");
  const i64 most_chips = kMostMoney / parts;
  require(bankroll >= 0 && floor >= 0 && within(least_stake, 0, most_chips) && most_stake > 0 && coups >= 0 &&
              within(watch.peek, 0, kMostPeek),
          "the limits are out of range");

  i64 stakes = 0;
  for (const Member& member : members) {
    stakes += stakes_of(member);
    bool sound = within(member.grain, 1, most_chips);
    if (const auto* design = std::get_if<Design<i64>>(&member.system)) {
      design->check();
      for (const State<i64>& state : design->states)
        sound &= within(state.on, kOppose, last_bet) &&
                 within(state.stake, design->progression != Progression::machine, most_chips);
      for (const i64 stake : design->line) sound &= within(stake, 1, most_chips);
    } else if (const auto* ramp = std::get_if<Ramp>(&member.system)) {
      sound &= within(ramp->on, 0, last_bet) && within(ramp->count, 0, std::ssize(watch.counts) - 1);
      for (const auto& [from, stake] : ramp->steps) sound &= within(stake, 0, most_chips);
    } else {
      const Compiled& compiled = std::get<Compiled>(member.system);
      sound &= compiled.decide && within(compiled.count, 0, std::ssize(watch.counts));
      for (const int on : compiled.on) sound &= within(on, 0, last_bet);
    }
    require(sound, "a system is out of range");
  }
  require(within(stakes, 1, kMostStakes), "there must be from 1 to 32 stakes");

  i64 most_paid = 0;
  for (const Bet& bet : bets) {
    require(bet.payouts.size() == (bet.table ? bet.table->distinct : kCells), "a bet needs a payout for each cell");
    for (const i64 payout : bet.payouts) {
      require(within(payout, -kMostMoney, kMostMoney), "a payout is out of range");
      most_paid = std::max(most_paid, payout < 0 ? -payout : payout);
    }
  }
  return std::min(most_paid / parts + 2, kMostMoney / stakes) * stakes;
}

Bounds::Bounds(const Backtest& test, i64 most_money)
    : ceiling(most_money / test.checked_leverage()),
      terms{std::min(test.target, ceiling + 1),
            test.floor,
            test.coups,
            std::min(test.most_stake, ceiling / test.parts + 1),
            most_money,
            test.parts,
            0,
            0} {}

struct Syndicates::Seat : Trial {
  std::vector<std::unique_ptr<Player>> players;
  i64 last_change = 0;
};

Syndicates::Syndicates(const Backtest& test, const Terms<i64>& terms, const Plan& plan, const Engine& engine,
                       bool one_shoe)
    : watcher_(test.watch, plan.rules, engine),
      test_(test),
      terms_(terms),
      plan_(plan),
      engine_(engine),
      one_shoe_(one_shoe),
      reads_cards_(reads(test) != Reads::codes) {
  for (std::size_t bet = 0; bet < test.bets.size(); ++bet)
    prices_.push_back({test.bets[bet].payouts.data(), &test.covariances[bet * test.bets.size()],
                       test.bets[bet].table ? std::make_unique<u32[]>(kEntries) : nullptr});
}

Syndicates::~Syndicates() = default;

Reads Syndicates::reads(const Backtest& test) {
  Reads reads = test.watch.cards() ? Reads::ranks : Reads::codes;
  for (const Bet& bet : test.bets)
    if (bet.table) reads = std::max(reads, bet.table->suited ? Reads::suits : Reads::ranks);
  return reads;
}

Lanes Syndicates::take(const Batch& batch) {
  for (std::size_t bet = 0; bet < prices_.size(); ++bet)
    if (const PayTable* table = test_.bets[bet].table) engine_.classify(plan_, batch, *table, prices_[bet].kinds.get());
  const auto* const lone = test_.members.size() == 1 ? &test_.members[0].system : nullptr;

  going_ |= batch.fresh;
  for (int lane = 0; lane < batch.shoes; ++lane) {
    if (!(going_ >> lane & 1)) continue;
    while (std::ssize(seats_) <= (one_shoe_ ? 0 : lane)) {
      auto& players = seats_.emplace_back().players;
      for (const Member& member : test_.members) players.push_back(player_for(member, test_, terms_, one_shoe_));
    }
    Seat& seat = seats_[one_shoe_ ? 0 : std::size_t(lane)];
    if (batch.fresh >> lane & 1) {
      for (const auto& player : seat.players) player->restart();
      static_cast<Trial&>(seat) = {{test_.bankroll, test_.bankroll, 0, 0, 0, 0}};
      seat.last_change = 0;
    }

    if (std::get_if<Compiled>(lone))
      play<Calling>(seat, batch, lane);
    else if (std::get_if<Ramp>(lone))
      play<Counting>(seat, batch, lane);
    else
      play<Player>(seat, batch, lane);

    if (one_shoe_ || !seat.purse.playing(terms_) || batch.last >> lane & 1) {
      finished(batch.ids[lane], seat);
      going_ &= ~(Lanes(1) << lane);
    } else if (test_.coups > kMostMoney && seat.purse.length - seat.last_change > kMostIdle) {
      throw Failed{batch.ids[lane].number, seat.purse.length};
    }
  }
  return going_;
}

// `Kind` is that of a lone member, whose decisions are then inlined; or Player, for any.
template <class Kind>
[[gnu::flatten, gnu::noinline]] void Syndicates::play(Seat& seat, const Batch& batch, int lane) {
  constexpr bool kLone = std::is_final_v<Kind>, kCalling = std::is_same_v<Kind, Calling>;
  const LaneCoups coups(batch, lane, reads_cards_);
  const Shortfall<i64> shortfall{test_.least_stake, test_.all_in};
  Kind& first = static_cast<Kind&>(*seat.players[0]);
  const Price* const prices = prices_.data();
  Table& table = watcher_.table;
  // The compiler knows that a user's function cannot change these copies.
  const Terms<i64> terms = terms_;
  const bool one_shoe = one_shoe_, shows_money = test_.watch.money;
  const double unit = double(test_.parts_per_unit);
  const int first_bet = kCalling ? std::get<Compiled>(test_.members[0].system).on[0] : 0;
  Purse<i64> purse = seat.purse;
  i64 moved = 0;

  const auto payout_of = [&](int bet, int coup) {
    const Price& price = prices[bet];
    return price.payouts[price.kinds ? price.kinds[coups.starts[coup] / 4u * u32(batch.lanes) + u32(lane)]
                                     : u32(cell_of(coups.codes[coup]))];
  };
  const auto settle = [&](auto stakes, int coup) {
    if (kCalling && shows_money) foretell(payout_of(first_bet, coup));
    for (Stake<i64>& stake : stakes) stake.payout = payout_of(stake.on, coup);
    const i64 staked_before = purse.staked, bankroll_before = purse.bankroll;
    if (!settle_all(terms, shortfall, purse, stakes)) return false;
    for (const Stake<i64>& one : stakes)
      for (const Stake<i64>& other : stakes)
        seat.variance += double(one.chips) * double(other.chips) * prices[one.on].covariances[other.on];
    if (one_shoe) {
      seat.bet_on += purse.staked != staked_before;
      seat.needed = std::max(seat.needed, test_.bankroll - bankroll_before + (purse.staked - staked_before));
      for (const Stake<i64> stake : stakes)
        if (stake.chips) staked(batch.ids[lane], stake);
    }
    return purse.playing(terms) != 0;
  };

  table.bankroll = one_shoe ? std::numeric_limits<double>::infinity() : double(purse.bankroll) / unit;
  watcher_.begin(batch, lane, coups);
  if constexpr (kCalling) first.take_seat(watcher_);
  const int end = purse.playing(terms) ? int(std::min<i64>(coups.count, terms.coups - purse.length)) : 0;
  for (int coup = 0; coup < end; ++coup) {
    if (--until_poll_ == 0) [[unlikely]]
      poll();
    table.played = purse.length;
    Stake<i64> room[kMostStakes], *made;
    if constexpr (kCalling)
      made = first.ask(watcher_, purse.bankroll, room);
    else
      made = first.decide(watcher_, purse.bankroll, room);
    for (std::size_t i = 1; !kLone && made && i < seat.players.size(); ++i)
      made = seat.players[i]->decide(watcher_, purse.bankroll, made);

    const i64 before = purse.bankroll;
    if (made == room) {
      ++purse.length;
    } else if (kLone && made == room + 1) {
      // Field by field, since a wider load would wait for the stores.
      if (!settle(std::array{Stake<i64>{room->chips, 0, room->grain, room->on}}, coup)) break;
    } else if (!made) [[unlikely]] {
      throw Failed{batch.ids[lane].number, purse.length};
    } else if (!settle(std::span(room, made), coup)) {
      break;
    }
    moved |= purse.bankroll - before;
    if (shows_money) {
      table.won = double(purse.bankroll - before) / unit;
      if (!one_shoe) table.bankroll = double(purse.bankroll) / unit;
    }
    if constexpr (!kLone)
      for (const auto& player : seat.players) player->told(coups.codes[coup]);
    watcher_.after(coups, coup);
  }
  seat.purse = purse;
  if constexpr (kCalling) first.won = table.won;
  if (moved) seat.last_change = purse.length;
}

// A user's function may take any time, so this learns how many coups make about a millisecond.
[[gnu::noinline]] void Syndicates::poll() {
  const auto now = std::chrono::steady_clock::now();
  poll_every_ = now - polled_ < std::chrono::milliseconds(1) ? std::min(2 * poll_every_, 1024) : 1;
  until_poll_ = poll_every_, polled_ = now;
  worker->advance(0);
}

}  // namespace puntobanco::analysis
