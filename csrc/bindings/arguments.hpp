// What crosses into C++: the named tuples of python/puntobanco/_run/engines.py, read by name and checked.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "analysis/expectation.hpp"
#include "analysis/systems.hpp"
#include "kernels/physical.hpp"

namespace puntobanco::bindings {

namespace py = pybind11;
using namespace kernels;

// Arrays from Dask, pickles, memory maps or Arrow may be strided, byte-swapped or misaligned. NumPy copies those.
template <class T>
using Array = py::array_t<T, int(py::array::c_style) | int(py::detail::npy_api::NPY_ARRAY_ALIGNED_)>;

template <class T>
T field(py::handle owner, const char* name) {
  try {
    return owner.attr(name).cast<T>();
  } catch (const py::cast_error&) {
    throw py::type_error(std::string(name) + " has the wrong type, or is out of range");
  }
}

// `last` is the size of the last axis, if that is fixed.
template <class T>
Array<T> to_array(py::handle given, py::ssize_t dimensions, py::ssize_t last = -1) {
  const Array<T> array(py::reinterpret_borrow<py::object>(given));
  if (array.ndim() != dimensions || (last >= 0 && array.shape(dimensions - 1) != last))
    throw py::value_error("an array has the wrong shape");
  return array;
}

// A copy, for numbers that are used as indices: another thread could change the caller's after they were checked.
template <class T>
std::vector<T> to_vector(py::handle given) {
  const Array<T> array = to_array<T>(given, 1);
  return {array.data(), array.data() + array.size()};
}

Rules to_rules(py::handle rules);
Procedure to_procedure(py::handle procedure);

// A `Shoes`, with the arrays that it reads.
class ShoesArgument {
 public:
  // Only the first `most_coups` of each shuffled shoe are dealt.
  explicit ShoesArgument(py::handle shoes, i64 most_coups = kMaxCoups);
  const Shoes& operator*() const { return *shoes_; }
  const Shoes* operator->() const { return shoes_.get(); }

 private:
  Array<Card> cards_;
  std::vector<u16> cells_;
  std::vector<i64> bounds_;
  std::unique_ptr<Shoes> shoes_;
};

// Some `PayTable`s, with their arrays.
class PayTablesArgument {
 public:
  explicit PayTablesArgument(const std::vector<py::object>& given);
  std::vector<PayTable> tables;

 private:
  std::vector<std::vector<u32>> arrays_;
};

// Of an array with six columns.
std::span<const analysis::Hands> to_hands(const Array<u8>& hands);

// Python holds a polynomial in a capsule, which only this module can make.
inline constexpr char kPolynomialName[] = "puntobanco._core.polynomial";
const analysis::Polynomial& to_polynomial(py::handle capsule);

Progression to_progression(const std::string& name);

// A `Design`, whose stakes `to_number` reads.
template <class N, class ToNumber>
analysis::Design<N> to_design(py::handle given, ToNumber to_number) {
  analysis::Design<N> design{to_progression(field<std::string>(given, "progression")), {}, {}};
  for (const py::handle state : given.attr("states"))
    design.states.push_back({field<int>(state, "on"), to_number(state.attr("stake")), field<int>(state, "after_win"),
                             field<int>(state, "after_loss")});
  for (const py::handle stake : given.attr("line")) design.line.push_back(to_number(stake));
  design.check();
  return design;
}

}  // namespace puntobanco::bindings
