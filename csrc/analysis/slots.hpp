// A run files each coup under a slot, which says how deep in the shoe the coup was. So one run can be read again at any
// shallower cut, by leaving out the deeper slots.
//
// A cut keeps the coups whose deciding position (see detail::limit_of) is within its limit. A coup's slot is that
// position plus kLead, which keeps slots from being negative: it is as if a four-card coup came before the first.
#pragma once

#include "kernels/driver.hpp"

namespace puntobanco::analysis {

using namespace kernels;

inline constexpr int kLead = 4;

inline int slots_of(const Plan& plan) { return plan.deepest_limit + kLead + 1; }

inline int slot_of(const Rules& rules, const LaneCoups& coups, int coup) {
  if (!detail::lags(rules.last_coup)) return coups.starts[coup] + kLead;
  return coup == 0 ? coups.starts[0] : coups.starts[coup - 1] + kLead;
}

// The cards of a burn that a counter sees: the turned one, if any.
inline int turned_cards(const Rules& rules) { return rules.burn == kBurnByFirstCard ? 1 : 0; }

}  // namespace puntobanco::analysis
