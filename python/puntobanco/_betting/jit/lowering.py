"""The pass that writes a user's function as LLVM's instructions, ready to be inlined in `decide`."""

from typing import Any

from llvmlite import binding, ir  # type: ignore[import-untyped]
from numba.core import codegen, compiler_machinery, lowering, typed_passes

from . import shared_record


class _Lower(lowering.Lower):
    def post_block(self, block: Any) -> None:
        """A user's conditions mostly turn on the cards, so LLVM is told to prefer selects to branches."""
        last = self.builder.block.terminator
        if isinstance(last, ir.ConditionalBranch):
            last.set_metadata("unpredictable", self.module.add_metadata([]))
        super().post_block(block)  # type: ignore[no-untyped-call]

    def post_lower(self) -> None:
        super().post_lower()  # type: ignore[no-untyped-call]
        shared_record.hand_on(self.function)
        if "noinline" not in self.function.attributes:  # NUMBA_DEBUGINFO sets that
            self.function.attributes.add("alwaysinline")


class _LinkedUnoptimised(codegen.JITCodeLibrary):
    """A library whose callers are given its code as it was before LLVM optimised it.

    In the function by itself, LLVM may merge stores to two fields into one store to a chosen address. The records of
    a lane could then not be kept in registers.
    """

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        for_callers = self._final_module.clone()
        for function in for_callers.functions:
            if not function.is_declaration and function.linkage == binding.Linkage.external:
                function.linkage = binding.Linkage.linkonce_odr  # each caller may have a copy
        self._shared_module = for_callers
        super()._optimize_final_module()  # type: ignore[no-untyped-call]


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)  # type: ignore[no-untyped-call]
class Lowering(typed_passes.NativeLowering):
    _name = "puntobanco_lowering"

    @property
    def lowering_class(self) -> Any:
        return _Lower

    def run_pass(self, state: Any) -> Any:
        name = state.func_id.func_qualname
        state.library = _LinkedUnoptimised(state.targetctx.codegen(), name)  # type: ignore[no-untyped-call]
        return super().run_pass(state)  # type: ignore[no-untyped-call]
