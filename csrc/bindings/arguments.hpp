// What crosses into C++: the named tuples of python/puntobanco/_run/engines.py, read by name and checked.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "analysis/expectation.hpp"
#include "kernels/multipliers.hpp"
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

// The member of an enum that has this name, where `names` are in its order.
template <class Enum>
Enum named(const std::string& name, std::initializer_list<const char*> names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw py::value_error("the core knows no " + name);
  return Enum(found - names.begin());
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

// Some `PayTable`s or `DrawnTable`s, with their arrays.
class PayTablesArgument {
 public:
  explicit PayTablesArgument(const std::vector<py::object>& given);
  std::vector<PayTable> tables;

 private:
  std::vector<std::vector<u32>> arrays_;
  std::vector<std::unique_ptr<DrawnTable>> drawn_;
};

DrawnTable to_drawn_table(py::handle table);

// Of an array with six columns.
std::span<const analysis::Hands> to_hands(const Array<u8>& hands);

// Python holds a polynomial in a capsule, which only this module can make.
inline constexpr char kPolynomialName[] = "puntobanco._core.polynomial";
const analysis::Polynomial& to_polynomial(py::handle capsule);

}  // namespace puntobanco::bindings
