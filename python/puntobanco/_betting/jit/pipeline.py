"""Numba's compiler, with our passes added."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.core import compiler, compiler_machinery, errors, ir_utils, typed_passes, untyped_passes

from puntobanco._game.outcomes import Winner
from puntobanco._support.identity.libraries import users_function

from .allowed import hold_to_the_allow_list
from .findings import Doubt, Findings, Mistake, Obstacle
from .lowering import Lowering
from .mistakes import refuse_mistakes, refuse_unset_variables
from .number_rules import pythons_round
from .operations import ir, is_expression, statements_of
from .origins import WinnerConstant
from .small_ints import WidenedArray, can_be_widened
from .snapshot import copied
from .watchdog import watch_the_loops


def dispatcher_for(function: FunctionType, findings: Findings) -> Any:
    """Numba's object that compiles a copy of the function, and of the user's functions that it calls."""
    jit = numba.njit(  # type: ignore[call-overload]
        pipeline_class=partial(_Compiler, findings), no_cpython_wrapper=True, no_cfunc_wrapper=True
    )

    def wrap(copy: FunctionType) -> Any:
        # Numba cannot link a recursive call in a function whose module is not imported, as on a worker it may not be.
        copy.__module__ = "__main__"
        return jit(_with_plain_arguments(copy))

    return copied(function, wrap, findings.dispatchers)


def _with_plain_arguments(function: FunctionType) -> FunctionType:
    """Makes its keyword-only arguments ordinary ones, in place, since Numba would give them other arguments' values."""
    code = function.__code__
    names = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    if names and code.co_flags & inspect.CO_VARARGS:
        raise Doubt(f"keyword-only arguments after a *args, in {function.__name__}")
    # Ordinary arguments that follow one with a default need defaults too. A keyword-only one that has none gets None.
    keyword_defaults = [(function.__kwdefaults__ or {}).get(name) for name in names]
    function.__code__ = code.replace(co_argcount=code.co_argcount + len(names), co_kwonlyargcount=0)
    function.__defaults__ = _without_enums((*(function.__defaults__ or ()), *keyword_defaults)) or None
    function.__kwdefaults__ = None
    return function


def _without_enums(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_without_enums, value))
    return int(value) if isinstance(value, IntEnum) else value


def _has_enums(value: Any) -> bool:
    return any(map(_has_enums, value)) if type(value) is tuple else isinstance(value, IntEnum)


def _fold_constants(state: Any) -> None:
    """Puts in what compiled code takes for some constants: ints for winners and ranks, and helpers for functions."""
    replacements = []
    for statement in statements_of(state):
        if isinstance(statement, ir.Assign):
            with suppress(errors.ConstantInferenceError):
                replacements.append((statement, _folded(state, statement.value)))
    for statement, value in replacements:
        statement.value = value
    state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)  # type: ignore[no-untyped-call]


def _folded(state: Any, value: Any) -> Any:
    """What takes the place of an assignment's right-hand side. Mostly that is itself."""
    if isinstance(value, ir.Global | ir.FreeVar):
        constant = value.value
        if can_be_widened(constant):
            return WidenedArray(value.name, constant, value.loc)
    elif is_expression(value, "getattr"):
        owner = state.func_ir.infer_constant(value.value.name)
        constant = getattr(owner, value.attr, None)
        if isinstance(owner, IntEnum) and value.attr == "value":
            return ir.Const(constant, value.loc)
        helper = users_function(constant)
        if helper and isinstance(owner, ModuleType):
            return ir.Global(helper.__name__, dispatcher_for(helper, state.findings), value.loc)
    else:
        return value
    if isinstance(constant, Winner):
        return WinnerConstant(int(constant), value.loc)
    if _has_enums(constant):
        return ir.Const(_without_enums(constant), value.loc)
    return ir.Global("round", pythons_round, value.loc) if constant is round else value


def _check_typed(state: Any) -> None:
    refuse_mistakes(state)
    hold_to_the_allow_list(state)
    watch_the_loops(state)


def _as_pass(run: Callable[[Any], None]) -> Any:
    """The class, registered with Numba, of a pass that calls `run` with the compiler's state."""

    class Pass(compiler_machinery.FunctionPass):
        _name = f"puntobanco_{run.__name__}"

        def __init__(self) -> None:
            super().__init__()  # type: ignore[no-untyped-call]

        def run_pass(self, state: Any) -> bool:
            run(state)
            return True

    return compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)(Pass)  # type: ignore[no-untyped-call]


_REFUSE_UNSET_VARIABLES = _as_pass(refuse_unset_variables)
_FOLD_CONSTANTS = _as_pass(_fold_constants)
_CHECK_TYPED = _as_pass(_check_typed)


class _Compiler(compiler.CompilerBase):
    """Compiles one of the user's functions for one set of argument types."""

    def __init__(self, findings: Findings, *arguments: Any) -> None:
        super().__init__(*arguments)  # type: ignore[no-untyped-call]
        self.state.findings = findings

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)  # type: ignore[no-untyped-call]
        passes.add_pass_after(_REFUSE_UNSET_VARIABLES, untyped_passes.IRProcessing)
        passes.add_pass_after(_FOLD_CONSTANTS, untyped_passes.InlineClosureLikes)
        passes.add_pass_after(_CHECK_TYPED, typed_passes.NopythonTypeInference)
        for place, (step, description) in enumerate(passes.passes):
            if step is typed_passes.NativeLowering:
                passes.passes[place] = Lowering, description
        passes.finalize()
        return [passes]

    def compile_extra(self, function: FunctionType) -> Any:
        """Notes why the innermost function failed. Its callers fail in turn, with errors that run to pages."""
        findings = self.state.findings
        try:
            compiled = super().compile_extra(function)  # type: ignore[no-untyped-call]
        except Obstacle:
            raise
        except Exception as error:
            findings.failure = findings.failure or self._mistake_behind(error)
            raise
        findings.failure = None  # Numba may have tried a helper with other types first
        return compiled

    def _mistake_behind(self, error: Exception) -> Mistake:
        """One of the known mistakes, if those variables that can be typed show one. Otherwise Numba's own cause."""
        state = self.state
        try:
            # Numba breaks down altogether on some operators in place, such as `ints *= 1.5`.
            for block in state.func_ir.blocks.values():
                for expression in block.find_exprs("inplace_binop"):
                    expression.fn = expression.immutable_fn
            typing = typed_passes.type_inference_stage(  # type: ignore[no-untyped-call]
                state.typingctx, state.targetctx, state.func_ir, state.args, None, raise_errors=False
            )
            state.typemap, state.calltypes = typing.typemap, {}
            refuse_mistakes(state)
        except Mistake as mistake:
            return mistake
        except Exception:  # it failed before it could be typed at all
            pass
        return Mistake(_first_cause(error), getattr(error, "loc", None))


def _first_cause(error: Exception) -> str:
    """The line of Numba's message that says what it could not do."""
    message = re.sub(r"\x1b\[[0-9;]*m", "", str(error))  # without its colours
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    causes = [line for line in lines if not line.startswith(("Failed in", "Internal error at"))]
    if not causes:
        return repr(error)
    if causes[0].endswith("signature:") and len(causes) > 1:
        return f"it has no {causes[1].lstrip('> ')}"
    return causes[0]
