"""The user's implementations of TOSA's CUSTOM operator."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _assay

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

CustomOperator: TypeAlias = Callable[
    [list["NDArray[Any]"], bytes], "Sequence[ArrayLike] | NDArray[Any]"
]

_functions: dict[tuple[str, str], CustomOperator | None] = {}


def register_custom_operator(name: str, function: CustomOperator | None, domain: str = "") -> None:
    """Serves the CUSTOM nodes with this `operator_name` and `domain_name`, in every model.

    `function(inputs, attributes)` takes a list of arrays and the bytes of `implementation_attrs`.
    It returns the node's output, or a list of its outputs. An empty `domain` serves every domain
    that has no function of its own. None removes the registration.
    """
    _functions[name, domain] = function
    _assay.route_to_python(name, domain, function is not None)


def call(name: str, domain: str, inputs: list["NDArray[Any]"], attributes: bytes) -> list[Any]:
    function = _functions[name, domain]
    assert function is not None
    results = function(inputs, attributes)
    return list(results) if isinstance(results, list | tuple) else [results]
