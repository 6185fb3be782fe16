// One trial that Python steps through, a coup at a time: the core's own settlement and systems, in Python's numbers.
// It serves what 64 bits cannot: a system written in Python, whose stakes may be any fractions.
#include "common.hpp"

namespace puntobanco::bindings {
namespace {

// An int or a Fraction. Fractions are slow, so what changes nothing is skipped.
struct Exact {
  py::object value = py::reinterpret_borrow<py::object>(constant(0));

  // Python has one object for each small int.
  static py::handle constant(int small) {
    static const py::handle kConstants[]{py::int_(0).release(), py::int_(1).release()};
    return kConstants[small];
  }
  bool is(int small) const { return value.is(constant(small)); }

  friend Exact operator+(const Exact& a, const Exact& b) {
    return b.is(0) ? a : a.is(0) ? b : Exact{a.value + b.value};
  }
  friend Exact operator+(const Exact& a, int b) { return a + Exact{py::int_(b)}; }
  friend Exact operator-(const Exact& a, const Exact& b) { return b.is(0) ? a : Exact{a.value - b.value}; }
  friend Exact operator*(const Exact& a, const Exact& b) { return b.is(1) || a.is(0) ? a : Exact{a.value * b.value}; }
  friend Exact quotient_down(const Exact& top, const Exact& bottom) {
    return {py::module_::import("operator").attr("floordiv")(top.value, bottom.value)};
  }
  friend Exact quotient_up(const Exact& top, const Exact& bottom) {
    return {-quotient_down({-top.value}, bottom).value};
  }

  // None is no limit: above every number.
  friend bool operator<(const Exact& a, const Exact& b) {
    return !a.value.is(b.value) && !a.value.is_none() && (b.value.is_none() || a.value < b.value);
  }
  friend bool operator>(const Exact& a, const Exact& b) { return b < a; }
  friend bool operator<=(const Exact& a, const Exact& b) { return !(b < a); }
  friend bool operator>=(const Exact& a, const Exact& b) { return !(a < b); }
};

Exact exact(py::handle number) { return {py::reinterpret_borrow<py::object>(number)}; }

class Trial {
 public:
  // Each of the `members` has one stake. A system that is not a `Design` is the caller's to follow.
  Trial(py::handle terms, py::handle members, py::handle parts)
      : terms_{exact(terms.attr("target")),
               {},
               exact(terms.attr("coups")),
               exact(terms.attr("most_stake")),
               {py::none()},
               exact(parts),
               {},
               {}},
        shortfall_{exact(terms.attr("least_stake")), field<bool>(terms, "all_in")} {
    purse.bankroll = purse.peak = exact(terms.attr("bankroll"));
    if (const Exact stop_loss = exact(terms.attr("stop_loss")); stop_loss < purse.bankroll)
      terms_.floor = purse.bankroll - stop_loss;
    for (const py::handle member : members) {
      stakes_.push_back({{}, {}, exact(member.attr("grain")), 0});
      Following& following = systems_.emplace_back();
      if (!py::hasattr(member.attr("system"), "progression")) continue;
      const auto design = std::make_shared<analysis::Design<Exact>>(to_design<Exact>(member.attr("system"), exact));
      analysis::with_system(*design, [&](const auto& fresh) {
        const auto system = std::make_shared<std::remove_cvref_t<decltype(fresh)>>(fresh);
        following.wager = [design, system] { return py::make_tuple(next_bet(*design, *system), system->stake.value); };
        following.told = [system, own = for_design(terms_, *design)](const analysis::Stake<Exact>& stake) {
          system->settle(own, {stake.payout, stake.chips, stake.chips * stake.payout});
        };
      });
    }
  }

  py::object wager(std::size_t member) const { return systems_.at(member).wager(); }

  py::object play(const py::list& asked, const py::list& payouts) {
    for (std::size_t i = 0; i < stakes_.size(); ++i) stakes_[i].chips = {asked[i]}, stakes_[i].payout = {payouts[i]};
    if (!analysis::settle_all(terms_, shortfall_, purse, stakes_)) return py::none();
    py::list taken(stakes_.size());
    for (std::size_t i = 0; i < stakes_.size(); ++i) {
      if (systems_[i].told) systems_[i].told(stakes_[i]);
      taken[i] = stakes_[i].chips.value;
    }
    return taken;
  }

  bool playing() const { return purse.playing(terms_); }
  int ending() const { return int(ending_of(purse, terms_.target, terms_.floor)); }

  analysis::Purse<Exact> purse;

 private:
  struct Following {
    std::function<py::object()> wager;
    std::function<void(const analysis::Stake<Exact>&)> told;
  };

  analysis::Terms<Exact> terms_;
  analysis::Shortfall<Exact> shortfall_;
  std::vector<analysis::Stake<Exact>> stakes_;
  std::vector<Following> systems_;
};

}  // namespace

void register_trial(py::module_& module) {
  using namespace py::literals;
  py::class_<Trial>(module, "Trial", py::is_final())
      .def(py::init<py::handle, py::handle, py::handle>(), "terms"_a, "members"_a, "parts"_a)
      .def("wager", &Trial::wager, "member"_a)
      .def("play", &Trial::play, "stakes"_a, "payouts"_a)
      .def_property_readonly("playing", &Trial::playing)
      .def_property_readonly("ending", &Trial::ending)
      .def_property_readonly("bankroll", [](const Trial& trial) { return trial.purse.bankroll.value; })
      .def_property_readonly("staked", [](const Trial& trial) { return trial.purse.staked.value; })
      .def_property_readonly("drawdown", [](const Trial& trial) { return trial.purse.drawdown.value; })
      .def_property_readonly("length", [](const Trial& trial) { return trial.purse.length.value; });
}

}  // namespace puntobanco::bindings
