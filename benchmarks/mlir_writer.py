"""Writes TOSA's MLIR text, for benchmarks that make their own graphs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

DTYPES = {"f32": "float32", "i8": "int8", "i32": "int32"}


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple[int, ...]
    element: str

    @property
    def type(self) -> str:
        if self.element == "index":
            return f"!tosa.shape<{self.shape[0]}>"
        return f"tensor<{'x'.join([*map(str, self.shape), self.element])}>"


def array(element: str, values: Sequence[int]) -> str:
    return f"array<{element}: {', '.join(map(str, values))}>"


class Writer:
    def __init__(self) -> None:
        self._inputs: list[Value] = []
        self._variables: list[str] = []
        self._lines: list[str] = []

    def input(self, shape: Sequence[int], element: str) -> Value:
        self._inputs.append(Value(f"%arg{len(self._inputs)}", tuple(shape), element))
        return self._inputs[-1]

    def apply(
        self,
        op: str,
        operands: Sequence[Value],
        shape: Sequence[int] | None = None,
        element: str | None = None,
        **attributes: str,
    ) -> Value:
        """The result is like the first operand, unless its shape or element type is given."""
        result = Value(
            f"%{len(self._lines)}",
            tuple(shape or operands[0].shape),
            element or operands[0].element,
        )
        names, types = ", ".join(x.name for x in operands), ", ".join(x.type for x in operands)
        settings = ", ".join(f"{key} = {value}" for key, value in attributes.items())
        self._lines.append(
            f'{result.name} = "tosa.{op}"({names}) {{{settings}}} : ({types}) -> {result.type}'
        )
        return result

    def constant(self, values: Any, element: str) -> Value:
        import numpy as np

        data = np.atleast_1d(np.asarray(values, DTYPES[element]))
        kind = Value("", data.shape, element).type
        text = f'dense<"0x{data.tobytes().hex()}"> : {kind}'
        return self.apply("const", [], data.shape, element, values=text)

    def sizes(self, values: Sequence[int]) -> Value:
        text = f"dense<{list(values)}> : tensor<{len(values)}xindex>"
        return self.apply("const_shape", [], [len(values)], "index", values=text)

    def reshape(self, x: Value, *shape: int) -> Value:
        assert math.prod(shape) == math.prod(x.shape)
        return self.apply("reshape", [x, self.sizes(shape)], shape)

    def transpose(self, x: Value, *order: int) -> Value:
        return self.apply("transpose", [x], [x.shape[i] for i in order], perms=array("i32", order))

    def read_variable(self, shape: Sequence[int], element: str) -> tuple[str, Value]:
        """Declares a new one, of zeros."""
        value = Value(f"%{len(self._lines)}", tuple(shape), element)
        name, zero = f"@variable{len(self._variables)}", "0.0" if element == "f32" else "0"
        self._variables.append(f"tosa.variable {name} = dense<{zero}> : {value.type}")
        self._lines.append(f"{value.name} = tosa.variable_read {name} : {value.type}")
        return name, value

    def write_variable(self, name: str, value: Value) -> None:
        self._lines.append(f"tosa.variable_write {name}, {value.name} : {value.type}")

    def module(self, result: Value) -> bytes:
        arguments = ", ".join(f"{x.name}: {x.type}" for x in self._inputs)
        start = ["module {", *self._variables, f"func.func @main({arguments}) -> {result.type} {{"]
        end = [f"return {result.name} : {result.type}", "}", "}"]
        return "\n".join([*start, *self._lines, *end]).encode()
