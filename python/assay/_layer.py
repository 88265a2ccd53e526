from dataclasses import dataclass

from ._assay import TensorInfo


@dataclass(frozen=True)
class Layer:
    """An operator of the model's file.

    index: its position in its subgraph, as `assay diff` and `assay export` count.
    name: that of its first output.
    subgraph: 0, unless it lies in a loop or a branch.
    location: where it comes from in the user's source, if the file says.
    attributes: by the names that the file's format has for them.
    inputs: its operands, constants included.
    """

    index: int
    name: str
    op: str
    subgraph: int
    location: str | None
    attributes: dict[str, bool | int | float | str | list[int]]
    inputs: list[TensorInfo]
    outputs: list[TensorInfo]
