"""Python functions as policies."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from ._library import Path
from .calls import Calls

Parameter = str | float | os.PathLike[str]


class Policy:
    """A function with a name and parameters, such as max_bloat=20.

    The function is given a Call, and answers with a number or a bool: above 0 inlines it, inlinesim.VETO
    forbids it, and anything else leaves it to LLVM's CGSCC inliner. If `batched`, it is given Calls and
    answers with an array, whose highest are inlined first.
    """

    def __init__(self, decide: Callable[[Any], Any], name: str = "", batched: bool = False,
                 **parameters: Parameter) -> None:
        inner = decide if isinstance(decide, Policy) else None
        self.decide: Callable[[Any], Any] = inner.decide if inner else decide
        self.name: str = name or (inner.name if inner else getattr(decide, "__name__", type(decide).__name__))
        self.batched: bool = batched or bool(inner and inner.batched)
        self.parameters: dict[str, Parameter] = (inner.parameters if inner else {}) | parameters

    def __call__(self, calls: Any) -> Any:
        return self.decide(calls)

    def __repr__(self) -> str:
        return f"<Policy {spec(self.name, self.parameters)}>"


AnyPolicy = Path | Policy | Callable[[Any], Any]


def batched(decide: Callable[[Calls], Any]) -> Policy:
    """Decorates a function that decides many calls at once, with numpy."""
    return Policy(decide, batched=True)


def assignments(parameters: Mapping[str, Parameter]) -> list[str]:
    return [f"{key.replace('_', '-')}={value}" for key, value in parameters.items()]


def spec(name: Path, parameters: Mapping[str, Parameter]) -> str:
    """NAME:KEY=VALUE,... The name may have parameters already."""
    text = os.fspath(name)
    return text + ("," if "=" in text else ":") + ",".join(assignments(parameters)) if parameters else text
