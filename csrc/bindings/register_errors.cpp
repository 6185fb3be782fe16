// What the core throws on purpose reaches Python as a `puntobanco.Error`, of the built-in class that fits it.
#include <stdexcept>

#include "common.hpp"

namespace puntobanco::bindings {
namespace {

void set_error(const char* class_name, const std::exception& error) {
  py::set_error(py::module_::import("puntobanco._support.errors").attr(class_name), error.what());
}

// Anything else is thrown on, to pybind11's own translator.
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::invalid_argument& error) {
    set_error("BadValueError", error);
  } catch (const py::value_error& error) {
    set_error("BadValueError", error);
  } catch (const py::type_error& error) {
    set_error("BadTypeError", error);
  } catch (const std::overflow_error& error) {
    set_error("TooBigError", error);
  }
}

}  // namespace

void register_errors() { py::register_local_exception_translator(translate); }

}  // namespace puntobanco::bindings
