"""A loaded study."""

import os
from collections.abc import Iterable
from typing import Any

from ._library import Handle, Path, c, encode, locate, text_list, warn
from .calls import Examples
from .policy import AnyPolicy, Parameter, Policy, assignments, spec
from .result import Result
from .run import Run


class Study:
    """From inlinesim.open(). Threads may share it, and it survives fork(). Unpickling opens it again."""

    def __init__(self, path: str, options: list[str]) -> None:
        self.path, self._options = path, options
        self._handle = Handle(c.inlinesim_open(encode(path), text_list(options)), c.inlinesim_close)
        warn(c.inlinesim_study_warnings(self._handle), f"{path}: ")

    def run(self, policy: AnyPolicy = "llvm", **parameters: Parameter) -> Result:
        """Simulates a spec, as --policy takes one, or a function: see Policy. `_` in a key stands for `-`."""
        if isinstance(policy, (str, os.PathLike)):
            return Result(c.inlinesim_simulate(self._handle, encode(spec(policy, parameters))))
        own = Policy(policy)
        run = self.start(own.name, **own.parameters | parameters)
        if own.batched:
            run._decide_batches(own.decide)
        else:
            run._decide_each(own.decide)
        return run.finish()

    def start(self, name: str = "stepped", **parameters: Parameter) -> Run:
        """An empty plan, to be made call by call."""
        return Run(c.inlinesim_start(self._handle, encode(spec(name, parameters))))

    def features(self, policy: AnyPolicy | Result = "llvm", batched: bool = False,
                 **parameters: Parameter) -> Examples:
        """Every candidate as a function meets it, and whether this policy inlined it. It needs numpy.

        For a function that will decide in batches, give `batched`: a batch's values are all from before
        any of its decisions.
        """
        result = policy if isinstance(policy, Result) else self.run(policy, **parameters)
        return Run(c.inlinesim_imitate(result._handle))._imitate(batched)

    def __reduce__(self) -> tuple[Any, ...]:
        return Study, (self.path, self._options)

    def __repr__(self) -> str:
        return f"<Study {self.path}>"


def as_list(given: Path | Iterable[Path]) -> list[Path]:
    return [given] if isinstance(given, (str, os.PathLike)) else list(given)


def open(path: Path, *, program: Path | Iterable[Path] = (), llvm: str | Iterable[str] = (),
         calibration: Path | None = None, profiled_binary: Path | None = None,
         **parameters: Parameter) -> Study:
    """Loads a study or a profile. The options are the command line's, and the parameters go to --set."""
    files = {"program": program, "calibration": calibration or (), "profiled-binary": profiled_binary or ()}
    return Study(locate(path),
                 [f"--{option}={locate(each)}" for option, given in files.items() for each in as_list(given)]
                 + [f"--llvm={each}" for each in as_list(llvm)]
                 + [f"--set={each}" for each in assignments(parameters)])
