#include "build_advice.hpp"
#include "common.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace puntobanco::bindings;
  module.doc() = "The native core of puntobanco. Private: it changes without notice.";
  module.attr("BUILD_ADVICE") = kBuildAdvice;
  register_errors();
  register_shoes(module);
  register_odds(module);
  register_studies(module);
  register_backtest(module);
  register_capsule(module);
  register_records(module);
}
