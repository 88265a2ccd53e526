import enum
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._layer import Layer
from ._quantization import Quantization

class TensorInfo:
    @property
    def name(self) -> str: ...
    @property
    def signature_name(self) -> str | None: ...
    @property
    def index(self) -> int: ...
    @property
    def shape(self) -> tuple[int, ...] | None:
        """An unknown dimension is -1. None if not even the rank is known."""
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def quantization(self) -> Quantization | None: ...
    def quantize(self, reals: ArrayLike, /) -> NDArray[Any]: ...
    def dequantize(self, integers: ArrayLike, /) -> NDArray[np.float32]: ...

class Session:
    def run(
        self, *inputs: ArrayLike | dict[str, Any], outputs: Sequence[str | TensorInfo] | None = None
    ) -> list[NDArray[Any]]: ...
    def reset(self) -> None: ...

class Model(Session):
    @property
    def inputs(self) -> list[TensorInfo]: ...
    @property
    def outputs(self) -> list[TensorInfo]: ...
    @property
    def tensors(self) -> list[TensorInfo]: ...
    @property
    def layers(self) -> list[Layer]: ...
    def session(self) -> Session: ...
    def __reduce__(self) -> tuple[type[Model], tuple[bytes, bytes, Options]]: ...

class Limits:
    file_bytes: int
    tensor_bytes: int
    nesting: int
    loop_iterations: int
    run_bytes: int
    def __init__(
        self,
        file_bytes: int = ...,
        tensor_bytes: int = ...,
        nesting: int = ...,
        loop_iterations: int = ...,
        run_bytes: int = ...,
    ) -> None: ...

class Floats(enum.Enum):
    ROUNDED = 0
    PRECISE = 1
    BOUNDS = 2

class Options:
    floats: Floats
    limits: Limits
    def __init__(
        self,
        engine: str,
        threads: int,
        arithmetic: str,
        level: str,
        limits: Limits = ...,
        floats: Floats = ...,
        strict: bool = ...,
        signature: str = ...,
    ) -> None: ...

class Hits:
    @property
    def top1(self) -> int: ...
    @property
    def top5(self) -> int: ...
    @property
    def verdicts(self) -> dict[tuple[int, int], int]: ...
    def add(self, scores: ArrayLike, output: TensorInfo, label: int, /) -> None: ...

def labels_of(array: ArrayLike) -> list[int]: ...
def read_labels(path: bytes, names: list[str]) -> list[int]: ...
def read_class_names(path: bytes) -> list[str]: ...
def load_file(path: bytes, options: Options) -> Model: ...
def load_bytes(file: bytes, options: Options) -> Model: ...
def route_to_python(name: str, domain: str, enabled: bool) -> None: ...
def run_command(arguments: Sequence[bytes]) -> tuple[int, str]: ...
def run_program(arguments: Sequence[bytes]) -> int: ...
def target() -> str: ...
def version() -> str: ...

class CaseOptions:
    def __init__(
        self,
        format: str | None,
        operators: list[str],
        types: list[str],
        layers: int,
        like: bytes,
        like_bytes: bytes | None,
        seed: int,
        steps: int,
        most_bytes: int | None,
        invalid: bool,
        arithmetic: str,
    ) -> None: ...

class Generator:
    def __init__(self, options: CaseOptions) -> None: ...
    def at(self, index: int) -> tuple[Any, ...]: ...

def hunt(
    run: Callable[..., Any],
    name: str,
    cases: CaseOptions,
    count: int | None,
    seconds: float | None,
    tolerance: int,
    timeout: float | None,
    folder: bytes,
    replay: bytes,
    progress: Callable[[int, int], None],
) -> tuple[str, list[Any]]: ...
def write_folder(path: bytes, files: dict[str, bytes]) -> None: ...
def audit(
    model: tuple[bytes, bytes | None],
    options: Options,
    data: list[tuple[bytes, bytes | None]],
    quantize: bool,
    original: tuple[bytes, bytes | None] | None,
    folder: bytes,
    /,
) -> tuple[str, str, str, list[list[NDArray[Any]]]]: ...
