// A Polynomial as Python holds it: in a capsule, which only this module can make.
#pragma once

#include "analysis/expectation.hpp"
#include "common.hpp"

namespace puntobanco::bindings {

inline constexpr char kPolynomialName[] = "puntobanco._core.polynomial";

inline const analysis::Polynomial& to_polynomial(const py::object& capsule) {
  const void* pointer = PyCapsule_GetPointer(capsule.ptr(), kPolynomialName);
  if (!pointer) throw py::error_already_set();
  return *static_cast<const analysis::Polynomial*>(pointer);
}

}  // namespace puntobanco::bindings
