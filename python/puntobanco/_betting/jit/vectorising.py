"""Whether LLVM can vectorise a loop round a compiled function, and how it is told to.

LLVM's cost model would decline many such loops, and wrongly, so the width is set in the loop's metadata. But LLVM
prints a remark about every loop with such metadata that it cannot vectorise. So the code is examined first.
"""

from graphlib import CycleError, TopologicalSorter
from typing import Any

from llvmlite import binding, ir  # type: ignore[import-untyped]
from numba.core import codegen

from .llvm import INT32

_INSTRUCTIONS = {
    *("add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "shl", "lshr", "ashr", "and", "or", "xor", "icmp"),
    *("fadd", "fsub", "fmul", "fdiv", "fneg", "fcmp", "sitofp", "uitofp", "fptosi", "sext", "zext", "trunc", "bitcast"),
    *("load", "store", "getelementptr", "extractvalue", "select", "phi", "freeze"),
    *("br", "switch", "unreachable", "ret"),
}

# These may appear only once the function is inlined in the loop: a record that is not in registers, and a way out.
_OBSTACLES = {"alloca", "unreachable"}
if binding.llvm_version_info < (20,):
    _OBSTACLES.add("switch")

_WIDTH = "llvm.loop.vectorize.width"

# The second word in the name of each of LLVM's own functions that may be called, as in llvm.fabs.f64.
_INTRINSICS = {
    *("abs", "smin", "smax", "umin", "umax", "fshl", "fshr", "ctpop", "uadd", "usub", "assume", "experimental"),
    *("fabs", "copysign", "floor", "ceil", "trunc", "rint", "fma", "is", "sqrt", "pow", "exp", "exp2", "log", "log2"),
    *("log10", "sin", "cos"),
    *("sadd", "ssub", "smul"),  # these check for overflow, and only where the code is not in vectors
}


def is_straight(function: Any) -> bool:
    """Whether an optimised LLVM function has no loop, and only instructions that have a form for vectors."""
    successors = {}
    for block in function.blocks:
        instructions = list(block.instructions)
        if not all(map(_has_a_vector_form, instructions)):
            return False
        # The last instruction names the blocks that can follow, among its other operands.
        successors[block] = list(instructions[-1].operands)
    try:
        TopologicalSorter(successors).prepare()
    except CycleError:
        return False
    return True


def _has_a_vector_form(instruction: Any) -> bool:
    if instruction.opcode != "call":
        return instruction.opcode in _INSTRUCTIONS
    *_, callee = instruction.operands
    words = callee.name.split(".")
    return words[0] == "llvm" and words[1] in _INTRINSICS


def loop_metadata(module: Any) -> Any:
    """Marks the loop that a `VectorisingLibrary` is to vectorise. Until then its width is 1."""
    hints = [
        module.add_metadata([ir.MetaDataString(module, _WIDTH), INT32(1)]),
        module.add_metadata([ir.MetaDataString(module, "llvm.loop.interleave.count"), INT32(1)]),
        module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")]),
    ]
    loop = module.add_metadata(hints)
    loop.operands = (loop, *hints)  # LLVM knows a loop's metadata by its first operand being itself
    return loop


class VectorisingLibrary(codegen.JITCodeLibrary):
    """A library with one function, of its own name, which has one marked loop.

    It is optimised twice: first to see what is left in the loop, and then with the processor's vector width.
    """

    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()  # type: ignore[no-untyped-call]
        module: Any = self._final_module
        for block in module.get_function(self.name).blocks:
            if any(instruction.opcode in _OBSTACLES for instruction in block.instructions):
                return
        _, _, features = self.codegen.magic_tuple()
        width = 8 if "+avx512f" in features.split(",") else 4
        text = str(module).replace(f'!"{_WIDTH}", i32 1}}', f'!"{_WIDTH}", i32 {width}}}')
        self._final_module = binding.parse_assembly(text)
        super()._optimize_final_module()  # type: ignore[no-untyped-call]
