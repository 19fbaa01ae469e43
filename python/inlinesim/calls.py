"""What a policy is told of the calls that it could inline."""

import os
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ._library import FEATURES, Handle, api

if TYPE_CHECKING:
    import numpy
    import pandas

Value = TypeVar("Value")


class Features(Generic[Value]):
    """The features of a call, as inlinesim/plugin.h defines them. An unknown one is -1."""

    __slots__ = ()
    call_count: Value
    cost: Value
    growth: Value
    depth: Value
    caller_size: Value
    caller_first_size: Value
    caller_entries: Value
    callee_size: Value
    callee_entries: Value
    callee_calls: Value
    callee_callers: Value
    callee_ran: Value
    arguments: Value
    is_hot: Value
    is_indirect: Value
    is_recursive: Value
    callee_removable: Value
    callee_hinted: Value
    always: Value
    never: Value
    loop_depth: Value
    constant_arguments: Value
    line: Value
    column: Value
    move_bytes: Value
    move_instructions: Value
    callee_bytes: Value

    def __getitem__(self, name: str) -> Value:
        if name not in FEATURES:
            raise KeyError(name)
        value: Value = getattr(self, name)
        return value


class Call(Features[float]):
    """One candidate. `features` has its values in the order of inlinesim.FEATURES."""

    __slots__ = "_run", "candidate", "features"

    def __init__(self, run: Handle, candidate: int, features: list[float]) -> None:
        self._run, self.candidate, self.features = run, candidate, features

    @property
    def caller(self) -> str:
        """The linkage name of the function that holds it."""
        return os.fsdecode(api.caller(self._run, self.candidate))

    @property
    def callee(self) -> str:
        return os.fsdecode(api.callee(self._run, self.candidate))

    def __repr__(self) -> str:
        return f"<Call of {self.callee} in {self.caller}: count {self.call_count:g}, growth {self.growth:g}>"


class Calls(Features["numpy.ndarray[Any, Any]"]):
    """Many candidates. `features` has a row for each, and each feature's name gives its column."""

    def __init__(self, run: Handle, candidates: "numpy.ndarray[Any, Any]",
                 features: "numpy.ndarray[Any, Any]") -> None:
        self._run, self.candidates, self.features = run, candidates, features

    @property
    def caller(self) -> list[str]:
        return [os.fsdecode(api.caller(self._run, each)) for each in self.candidates.tolist()]

    @property
    def callee(self) -> list[str]:
        return [os.fsdecode(api.callee(self._run, each)) for each in self.candidates.tolist()]

    def __len__(self) -> int:
        return len(self.features)

    def frame(self) -> "pandas.DataFrame":
        import pandas
        table = pandas.DataFrame(self.features, columns=list(FEATURES))
        return table.assign(caller=self.caller, callee=self.callee)


class Examples(Calls):
    """Rows to learn from. `inlined` is true where the policy inlined the call."""

    inlined: "numpy.ndarray[Any, Any]"

    def frame(self) -> "pandas.DataFrame":
        return super().frame().assign(inlined=self.inlined)


def _add_feature(name: str, index: int) -> None:
    setattr(Call, name, property(lambda call: call.features[index]))
    setattr(Calls, name, property(lambda calls: calls.features[:, index]))


for _index, _name in enumerate(FEATURES):
    _add_feature(_name, _index)
