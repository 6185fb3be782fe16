"""The statements of Numba's typed IR, each seen as one operation on some operands, and the means to change them.

The IR is a list of blocks of statements. Each statement does one thing, and most assign it to a variable.
`state` is Numba's record of one function's compilation. Our passes add two attributes to it: `findings`, and
`possible_ints`, which origins.py works out. A "kind" is one of Numba's types.
"""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from numba.core import ir as numbas_ir

from . import kinds
from .findings import Doubt
from .llvm import types

ir: Any = numbas_ir


@dataclass
class Operation:
    """A statement that applies an operator, a function or a method.

    Attributes:
        state: That of Numba's compiler, for the function that has the statement.
        statement: The statement in the IR.
        function: What is applied. That is one of `operator` for an operator or a subscript, the name for a method,
            and Numba's type for a helper.
        operands: The variables that it is applied to. A method's own object comes first.
        keywords: Those that are passed by name.
        signature: The types that Numba would convert the operands to, if it has chosen any.
        is_in_place: Whether it is written as `+=` or the like.
        before, after: The statements that are to be put around it.
    """

    state: Any
    statement: Any
    function: Any
    operands: list[Any]
    keywords: dict[str, Any] = field(default_factory=dict)
    signature: Any = None
    is_in_place: bool = False
    before: list[Any] = field(default_factory=list)
    after: list[Any] = field(default_factory=list)

    @property
    def kinds(self) -> list[Any]:
        """The operands' types. A constant's type holds its value."""
        return [kind_of(self.state, operand) for operand in self.operands]

    @property
    def plain_kinds(self) -> list[Any]:
        return [kinds.plain(kind) for kind in self.kinds]

    @property
    def result_kind(self) -> Any:
        return kinds.plain(kind_of(self.state, self.statement.target))

    def doubt(self) -> Doubt:
        """The exception that says that this operation, on these types, is not known to agree with Python."""
        name = getattr(self.function, "__name__", self.function)
        operands = [*map(kinds.described, self.kinds), *(f"{keyword}=" for keyword in self.keywords)]
        return Doubt(f"{name}({', '.join(operands)})", self.statement.loc)

    def allow_if(self, condition: bool) -> None:
        if not condition:
            raise self.doubt()

    def constant(self, value: int) -> Any:
        """A new variable that holds this int."""
        return _assign(self.state, self.before, ir.Const(value, self.statement.loc), kinds.INT)

    def item_of(self, variable: Any, place: int) -> Any:
        """A new variable that holds an item of a tuple."""
        expression = ir.Expr.static_getitem(variable, place, None, self.statement.loc)
        self.state.calltypes[expression] = None
        return _assign(self.state, self.before, expression, kind_of(self.state, variable)[place])

    def call_first(self, function: Any, *operands: Any, taking: Any = None) -> Any:
        """Puts a call before the statement, and returns the variable that holds its result.

        `taking` is a type to which all of the operands are converted.
        """
        return add_call(self.state, self.before, self.statement.loc, function, operands, taking)

    def call_afterwards(self, function: Any, *operands: Any, taking: Any = None) -> None:
        add_call(self.state, self.after, self.statement.loc, function, operands, taking)

    def replace(self, function: Any, *operands: Any, taking: Any = None) -> None:
        """Makes the statement call this function instead, by default on the operation's own operands."""
        self.give(self.call_first(function, *(operands or self.operands), taking=taking))

    def work_out_first(self) -> None:
        """Moves the work to a statement before this one, which is left as a copy that Numba does not see through."""
        kind = kind_of(self.state, self.statement.target)
        self.statement.value = _assign(self.state, self.before, self.statement.value, kind)

    def give(self, variable: Any) -> None:
        """Makes the statement take its value from this variable."""
        # Later statements were typed for what Numba expected here. If Python gives another type, they may be wrong.
        self.allow_if(kinds.plain(kind_of(self.state, variable)) == self.result_kind)
        self.statement.value = variable


def kind_of(state: Any, variable: Any) -> Any:
    """A variable's type. Where Numba has failed to type the function, that may be `types.unknown`."""
    return state.typemap.get(variable.name, types.unknown)


def add_call(
    state: Any, statements: list[Any], place: Any, function: Any, operands: Sequence[Any] = (), taking: Any = None
) -> Any:
    """Appends the typed statements that call a function, and returns the variable that holds its result."""
    function_type = state.typingctx.resolve_value_type(function)
    argument_types = tuple(taking or types.unliteral(kind_of(state, operand)) for operand in operands)
    signature = state.typingctx.resolve_function_type(function_type, argument_types, {})
    callee = _assign(state, statements, ir.Global(function.__name__, function, place), function_type)
    call = ir.Expr.call(callee, list(operands), (), place)
    state.calltypes[call] = signature
    return _assign(state, statements, call, signature.return_type)


def _assign(state: Any, statements: list[Any], value: Any, kind: Any) -> Any:
    scope = next(iter(state.func_ir.blocks.values())).scope
    variable = scope.redefine("$added", value.loc)
    state.typemap[variable.name] = kind
    statements.append(ir.Assign(value, variable, value.loc))
    return variable


def statements_of(state: Any) -> Iterator[Any]:
    for block in state.func_ir.blocks.values():
        yield from block.body


def is_expression(value: Any, *names: str) -> bool:
    """Whether it is an expression of one of these sorts, such as "call" or "getattr"."""
    return isinstance(value, ir.Expr) and value.op in names


def sources_of(state: Any, variable: Any) -> list[Any]:
    """The constants, arguments and expressions from which a variable may have its value, through any copies."""
    sources = []
    waiting = [variable]
    seen = set()
    while waiting:
        value = waiting.pop()
        if is_expression(value, "phi"):  # where paths join, it has the value from whichever was taken
            waiting += [incoming for incoming in value.incoming_values if isinstance(incoming, ir.Var)]
        elif not isinstance(value, ir.Var):
            sources.append(value)
        elif value.name not in seen:
            seen.add(value.name)
            waiting += state.func_ir._definitions[value.name]
    return sources


def operation_of(state: Any, statement: Any) -> Operation | None:
    """None for a statement that applies nothing, such as a jump or a copy."""
    if isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr):
        return expression_as_operation(state, statement.value, statement)
    signature = state.calltypes.get(statement) if isinstance(statement, _SUBSCRIPT_STATEMENTS) else None
    if isinstance(statement, ir.DelItem):
        operands = [statement.target, statement.index]
        return Operation(state, statement, operator.delitem, operands, signature=signature)
    if isinstance(statement, ir.SetItem | ir.StaticSetItem):
        index = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
        operands = [statement.target, index, statement.value]
        return Operation(state, statement, operator.setitem, operands, signature=signature)
    return None


_SUBSCRIPT_STATEMENTS = (ir.SetItem, ir.StaticSetItem, ir.DelItem)


def expression_as_operation(state: Any, expression: Any, statement: Any = None) -> Operation | None:
    operation = Operation(state, statement, None, [], signature=state.calltypes.get(expression))
    if expression.op in ("binop", "inplace_binop"):
        operation.is_in_place = expression.op == "inplace_binop"
        operation.function = expression.immutable_fn if operation.is_in_place else expression.fn
        operation.operands = [expression.lhs, expression.rhs]
    elif expression.op == "unary":
        operation.function = expression.fn
        operation.operands = [expression.value]
    elif expression.op == "getitem":
        operation.function = operator.getitem
        operation.operands = [expression.value, expression.index]
    elif expression.op == "static_getitem" and expression.index_var is not None:
        operation.function = operator.getitem
        operation.operands = [expression.value, expression.index_var]
    elif expression.op == "call":
        _describe_call(operation, expression)
    else:
        return None
    return operation


def _describe_call(operation: Operation, call: Any) -> None:
    callee = kind_of(operation.state, call.func)
    operation.function = callee.typing_key if isinstance(callee, types.Function) else callee
    operation.operands = list(call.args)
    operation.keywords = dict(call.kws)
    if call.vararg is not None:
        operation.keywords["*"] = call.vararg
    if isinstance(callee, types.BoundFunction):
        sources = sources_of(operation.state, call.func)
        if len(sources) == 1 and is_expression(sources[0], "getattr"):
            operation.function = sources[0].attr
            operation.operands.insert(0, sources[0].value)


def calls_a_helper(operation: Operation) -> bool:
    return isinstance(operation.function, types.Dispatcher | types.RecursiveCall)
