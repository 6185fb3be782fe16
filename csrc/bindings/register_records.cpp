// The loop over a table's rows. Python reads each cell the first time that it is met, and the rest are looked up here.
#include "common.hpp"

namespace puntobanco::bindings {
namespace {

using Column = std::pair<std::size_t, py::dict>;  // its place in a row, and the code of each cell that has been met

// Writes the code of each column's cell. Returns false if a cell is new or missing, or if the row has too many.
bool look_up(PyObject* cells, const std::vector<Column>& columns, py::ssize_t width, std::int32_t* codes) {
  if (!PyList_Check(cells) || PyList_GET_SIZE(cells) > width) return false;
  for (const auto& [place, known] : columns) {
    PyObject* code = place < std::size_t(PyList_GET_SIZE(cells))
                         ? PyDict_GetItemWithError(known.ptr(), PyList_GET_ITEM(cells, place))
                         : nullptr;
    if (!code) return false;
    *codes++ = std::int32_t(PyLong_AsLong(code));
  }
  return true;
}

// What a call into Python gives: null at an iterator's end.
template <class Call>
py::object result_of(Call&& call) {
  PyObject* result = nullptr;
  unless_finalizing([&] { result = call(); });
  if (!result && PyErr_Occurred()) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

// Returns, row after row, the line and then the code of each column. A row that cannot be looked up goes to `read`,
// which gives its codes, or None to skip it.
// It keeps to Python's own API, since pybind11's casts would cost more than the look-ups.
Array<std::int32_t> code_rows(py::iterable given, const std::vector<Column>& columns, py::ssize_t width,
                              py::function read) {
  const py::iterator rows = py::iter(given);
  std::vector<std::int32_t> table, codes(columns.size());
  while (const py::object row = result_of([&] { return PyIter_Next(rows.ptr()); })) {
    if (!PyTuple_Check(row.ptr()) || PyTuple_GET_SIZE(row.ptr()) != 2)
      throw py::type_error("a row is a line and cells");
    const auto line = std::int32_t(PyLong_AsLong(PyTuple_GET_ITEM(row.ptr(), 0)));
    const bool known = look_up(PyTuple_GET_ITEM(row.ptr(), 1), columns, width, codes.data());
    if (PyErr_Occurred()) throw py::error_already_set();
    if (!known) {
      const py::object found = result_of([&] { return PyObject_CallOneArg(read.ptr(), row.ptr()); });
      if (found.is_none()) continue;
      codes = found.cast<std::vector<std::int32_t>>();
      if (codes.size() != columns.size()) throw py::value_error("read must give a code for each column");
    }
    table.push_back(line);
    table.insert(table.end(), codes.begin(), codes.end());
  }
  return Array<std::int32_t>(py::ssize_t(table.size()), table.data());
}

}  // namespace

void register_records(py::module_& module) {
  module.def("code_rows", code_rows, py::arg("rows"), py::arg("columns"), py::arg("width"), py::arg("read"));
}

}  // namespace puntobanco::bindings
