// What the bindings share: arrays, and running native work without the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <exception>
#include <thread>

#include "kernels/team.hpp"

namespace puntobanco::bindings {

namespace py = pybind11;
using kernels::Plan;
using kernels::Range;
using kernels::Team;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

// An array that C++ may read: NumPy allows misaligned ones, and C++ does not.
template <class T>
const T* checked_data(const Array<T>& array, py::ssize_t dimensions, py::ssize_t last = -1) {
  if (array.ndim() != dimensions || (last >= 0 && array.shape(dimensions - 1) != last))
    throw py::value_error("an array has the wrong shape");
  if (!(array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_)) throw py::value_error("an array is not aligned");
  return array.data();
}

inline py::ssize_t checked_rows(u64 rows) {
  if (rows > u64(1) << 48) throw std::bad_alloc();
  return py::ssize_t(rows);
}

// Arguments come as plain tuples rather than bound classes, which Python could leave half made.
using Deals = std::tuple<std::array<int, 7>, u64>;         // the fields of Rules, and a seed
using Setting = std::tuple<std::string, int, py::object>;  // an engine, threads, and None or progress(done)

inline Plan to_plan(const Deals& deals) {
  const auto& [fields, seed] = deals;
  return kernels::make_plan(
      {fields[0], fields[1], fields[2], LastCoup(fields[3]), fields[4], Deal(fields[5]), fields[6]}, seed);
}

// Python ends a daemon thread that wants the GIL at shutdown by unwinding its stack, which would abort the
// process from these frames. Such a thread sleeps here instead, until the process is gone.
template <class Action>
void unless_finalizing(Action&& action) {
  struct Parking {
    bool needed = true;
    ~Parking() {
      while (needed) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } parking;
  action();
  parking.needed = false;
}

// Calls `work(team)` without the GIL. Signals and progress are seen to as it goes.
template <class Work>
void run(const Setting& setting, Work&& work) {
  PyThreadState* state = nullptr;
  struct Raised {};  // a Python error is waiting in `state`
  const py::object& progress = std::get<2>(setting);
  Team team(kernels::find_engine(std::get<0>(setting)), std::get<1>(setting), [&](u64 done) {
    bool raised = false;
    unless_finalizing([&] {
      PyEval_RestoreThread(state);
      if (PyErr_CheckSignals() == 0 && !progress.is_none())
        Py_XDECREF(PyObject_CallFunction(progress.ptr(), "K", done));
      raised = PyErr_Occurred();
    });
    PyEval_SaveThread();
    if (raised) throw Raised{};
  });

  std::exception_ptr failure;
  state = PyEval_SaveThread();
  try {
    work(team);
  } catch (...) {
    failure = std::current_exception();
  }
  unless_finalizing([&] { PyEval_RestoreThread(state); });
  if (PyErr_Occurred()) throw py::error_already_set();
  if (failure) std::rethrow_exception(failure);
}

void register_shoes(py::module_& module);
void register_odds(py::module_& module);
void register_studies(py::module_& module);
void register_backtest(py::module_& module);
void register_capsule(py::module_& module);

}  // namespace puntobanco::bindings
