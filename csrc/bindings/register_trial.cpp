// One trial that Python steps through, a coup at a time: the core's own settlement and systems, in Python's numbers.
// It serves what 64 bits cannot: a system written in Python, whose stakes may be any fractions.
#include "common.hpp"

namespace puntobanco::bindings {
namespace {

// An int or a Fraction. Fractions are slow, so what changes nothing is skipped.
struct Exact {
  py::object value = py::int_(0);

  bool is(int small) const { return value.is(py::int_(small)); }

  friend Exact operator+(const Exact& a, const Exact& b) { return b.is(0) ? a : Exact{a.value + b.value}; }
  friend Exact operator+(const Exact& a, int b) { return a + Exact{py::int_(b)}; }
  friend Exact operator-(const Exact& a, const Exact& b) { return b.is(0) ? a : Exact{a.value - b.value}; }
  friend Exact operator*(const Exact& a, const Exact& b) { return b.is(1) || a.is(0) ? a : Exact{a.value * b.value}; }
  friend Exact quotient_up(const Exact& top, const Exact& bottom) {
    return {-py::module_::import("operator").attr("floordiv")(-top.value, bottom.value)};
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
  Trial(py::handle terms, py::handle design)
      : terms_{exact(terms.attr("target")),
               exact(terms.attr("coups")),
               exact(terms.attr("most_stake")),
               {py::none()},
               {py::int_(1)},
               {},
               {}} {
    purse.bankroll = purse.peak = exact(terms.attr("bankroll"));
    if (design.is_none()) return;
    design_ = to_design<Exact>(design, exact);
    terms_.unit = design_.states.front().stake, terms_.top = design_.states.back().stake;
    analysis::with_system(design_, [&](const auto& fresh) {
      const auto system = std::make_shared<std::remove_cvref_t<decltype(fresh)>>(fresh);
      wager_ = [this, system] { return py::make_tuple(next_bet(design_, *system), system->stake.value); };
      settle_ = [this, system](const analysis::Settled<Exact>& bet) { system->settle(terms_, bet); };
    });
  }
  Trial(const Trial&) = delete;

  py::object wager() const { return wager_ ? wager_() : py::none(); }

  py::object play(py::handle stake, py::handle payout) {
    const Exact made = analysis::settle(terms_, purse, *this, true, exact(stake), exact(payout));
    return purse.uncovered.is(0) ? made.value : py::none();
  }

  void settle(const analysis::Terms<Exact>&, const analysis::Settled<Exact>& bet) const {
    if (settle_) settle_(bet);
  }

  bool playing() const { return purse.playing(terms_); }
  int ending() const { return int(ending_of(purse, terms_.target)); }

  analysis::Purse<Exact> purse;

 private:
  analysis::Terms<Exact> terms_;
  analysis::Design<Exact> design_{};
  std::function<py::object()> wager_;
  std::function<void(const analysis::Settled<Exact>&)> settle_;
};

}  // namespace

void register_trial(py::module_& module) {
  using namespace py::literals;
  py::class_<Trial>(module, "Trial", py::is_final())
      .def(py::init<py::handle, py::handle>(), "terms"_a, "design"_a)
      .def("wager", &Trial::wager)
      .def("play", &Trial::play, "stake"_a, "payout"_a)
      .def_property_readonly("playing", &Trial::playing)
      .def_property_readonly("ending", &Trial::ending)
      .def_property_readonly("bankroll", [](const Trial& trial) { return trial.purse.bankroll.value; })
      .def_property_readonly("staked", [](const Trial& trial) { return trial.purse.staked.value; })
      .def_property_readonly("drawdown", [](const Trial& trial) { return trial.purse.drawdown.value; })
      .def_property_readonly("length", [](const Trial& trial) { return trial.purse.length.value; });
}

}  // namespace puntobanco::bindings
