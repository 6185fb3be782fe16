// What the bindings share: running native work without the GIL.
#pragma once

#include <exception>
#include <thread>

#include "arguments.hpp"
#include "kernels/team.hpp"

namespace puntobanco::bindings {

inline py::ssize_t checked_rows(u64 rows) {
  if (rows > u64(1) << 48) throw std::bad_alloc();
  return py::ssize_t(rows);
}

inline Array<i64> to_ints(const std::vector<u64>& counts) {
  return Array<i64>(py::ssize_t(counts.size()), reinterpret_cast<const i64*>(counts.data()));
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

// Calls `work(team)` on some `Workers`, without the GIL. Signals and progress are seen to as it goes.
template <class Work>
void run(py::handle workers, Work&& work) {
  PyThreadState* state = nullptr;
  struct Raised {};  // a Python error is waiting in `state`
  const py::object progress = workers.attr("progress");
  Team team(find_engine(field<std::string>(workers, "engine")), field<int>(workers, "threads"), [&](u64 done) {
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

void register_errors();
void register_shoes(py::module_& module);
void register_odds(py::module_& module);
void register_studies(py::module_& module);
void register_backtest(py::module_& module);
void register_capsule(py::module_& module);
void register_records(py::module_& module);

}  // namespace puntobanco::bindings
