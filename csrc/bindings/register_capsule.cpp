// The functions behind `cimport puntobanco`. Their other half is python/puntobanco/__init__.pxd.
//
// Compiled programs rely on these layouts. A later version may only append to `Api`, and raises its number.
#include "analysis/columns.hpp"
#include "common.hpp"
#include "kernels/replay.hpp"

namespace puntobanco::bindings {
namespace {

struct CRules {
  int decks, cut_low, cut_high, last_coup, burn, deal, max_coups;
};

struct CCoup {
  u8 player_cards[3], banker_cards[3];
  u8 player_total, banker_total, player_drew, banker_drew, player_pair, banker_pair, natural, winner;
  u16 position;
};
static_assert(sizeof(CCoup) == 16);

std::optional<Plan> plan_for(const CRules& c, u64 seed) noexcept {
  const Rules rules{c.decks, c.cut_low, c.cut_high, LastCoup(c.last_coup), c.burn, Deal(c.deal), c.max_coups};
  return fault_in(rules) ? std::nullopt : std::optional(Plan{rules, seed});
}

// Returns 0, or -1 for unsound rules, shoes past 2^64 or no memory.
int shuffle(const CRules* rules, u64 seed, u64 first, std::size_t shoes, Card* cards) noexcept {
  const auto plan = plan_for(*rules, seed);
  if (!plan || (shoes > 0 && shoes - 1 > ~first)) return -1;
  try {
    Team team(*engines().front(), 1);
    analysis::shuffle(ShuffledShoes(*plan, {first, shoes}), team, cards);
  } catch (const std::bad_alloc&) {
    return -1;
  }
  return 0;
}

// Fills in up to kMaxCoups coups and returns their number; or -1 for unsound rules or a byte that is no card.
int play(const CRules* rules, u64 seed, u64 number, const Card* cards, CCoup* coups) noexcept {
  const auto plan = plan_for(*rules, seed);
  if (!plan) return -1;
  Card highest = 0;
  for (int i = 0; i < plan->rules.cards(); ++i) highest = std::max(highest, cards[i]);
  if (highest >= kDeck) return -1;
  int count = 0;
  replay(*plan, {number}, cards, [&](const Coup& c, int start) {
    // A total of 8 or 9 is a natural only if neither hand drew. Otherwise this makes the total 0.
    const bool natural = is_natural(std::max(c.player_total, c.banker_total) * (c.cards() == 4));
    coups[count++] = {{c.player[0], c.player[1], c.player[2]},
                      {c.banker[0], c.banker[1], c.banker[2]},
                      u8(c.player_total),
                      u8(c.banker_total),
                      c.player_drew,
                      c.banker_drew,
                      c.player_pair,
                      c.banker_pair,
                      natural,
                      u8(c.winner()),
                      u16(start)};
  });
  return count;
}

// For Cython's CRules and the GPU kernel's arguments, which are in this order. They have no room for a procedure.
py::tuple rule_fields(py::handle given) {
  const Rules r = to_rules(given);
  if (!given.attr("shuffle").is_none())
    throw py::value_error(
        "these rules have a shuffle procedure, and the Cython API and the GPU deal only perfect shuffles. "
        "Use shuffle=None; or make the cards with puntobanco.shuffle, and play those under rules with shuffle=None.");
  return py::make_tuple(r.decks, r.cut_low, r.cut_high, int(r.last_coup), r.burn, int(r.deal), r.max_coups);
}

struct Api {
  int version = 1;
  decltype(bindings::shuffle)* shuffle = bindings::shuffle;
  decltype(bindings::play)* play = bindings::play;
};

}  // namespace

void register_capsule(py::module_& module) {
  static Api api;
  module.def("rule_fields", rule_fields, py::arg("rules"));
  module.attr("API") = py::capsule(&api, "puntobanco._core.API");
}

}  // namespace puntobanco::bindings
