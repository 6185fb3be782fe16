#include "links.hpp"

#include <algorithm>
#include <stdexcept>

namespace puntobanco::analysis {
namespace {

constexpr int kCertain = 65536;

bool within(int value, int least, int most) { return least <= value && value <= most; }

void check(const Link& link) {
  const bool sound = within(link.mode, 0, kModes - 1) && within(link.next_mode, 0, kModes - 1) &&
                     within(link.age, 0, kAges - 1) && within(link.ahead, 0, kAhead - 1) &&
                     within(link.offset, -kReach, kReach) && within(link.chance, 0, kCertain);
  if (!sound) throw std::invalid_argument("a link is out of range");
}

}  // namespace

Links::Links(std::span<const Link> links) {
  int greatest_age[kModes] = {};
  for (const Link& link : links) {
    check(link);
    State& state = states[link.mode * kAges + link.age];
    const Target target{link.chance / double(kCertain), link.offset, short(link.ahead), short(link.next_mode)};
    if (link.mode != kStray) state.all.push_back(target);
    if (link.age == 0 && link.ahead < 3) followers[link.mode][link.ahead].push_back(target);
    if (link.ahead == 0) {
      state.next.push_back(target);
      state.due = std::min(state.due + target.chance, kMostDue);
      greatest_age[link.mode] = std::max(greatest_age[link.mode], link.age);
    }
    longest = std::max({longest, state.all.size(), state.next.size()});
  }
  for (int mode = 0; mode < kModes; ++mode)
    for (int age = 0; age < greatest_age[mode]; ++age) states[mode * kAges + age].lasts = true;
}

}  // namespace puntobanco::analysis
