"""Inlining as an environment for reinforcement learning. It works without Gymnasium and numpy too."""

import importlib
import importlib.util
import os
import random
from collections.abc import Callable, Iterable
from typing import Any

from ._library import FEATURES, NO_CANDIDATE, VETO, Error, Path, c
from .calls import Call
from .policy import Parameter
from .result import Result
from .study import Study, open

numpy: Any = importlib.util.find_spec("numpy") and importlib.import_module("numpy")
gymnasium: Any = importlib.util.find_spec("gymnasium") and importlib.import_module("gymnasium")
Base: Any = gymnasium.Env if gymnasium else object

Summary = dict[str, Any]
REWARDS: dict[str, Callable[[Summary], float]] = {
    "speed": lambda summary: float(summary["speedup_vs_default"]) - 1,
    "size": lambda summary: -float(summary["bloat_vs_default"]),
}
LARGEST = 2.0**100  # No feature comes near it.


class Env(Base):  # type: ignore[misc]
    """An episode is one plan. Each step decides a candidate: 1 inlines it, and 0 leaves it to LLVM.

    An observation has the values of inlinesim.FEATURES. The reward comes with the last step, whose `info`
    has the `summary`: "speed" and "size" are the estimated gain over LLVM's default, and a function is given
    that summary. With `vetoes`, the action 2 forbids a call. Given several studies, each episode draws one.
    """

    metadata: dict[str, Any] = {"render_modes": []}

    def __init__(self, study: Study | Path | Iterable[Study | Path],
                 reward: str | Callable[[Summary], float] = "speed", vetoes: bool = False,
                 max_bloat: Parameter = 100, **parameters: Parameter) -> None:
        given = [study] if isinstance(study, (Study, str, os.PathLike)) else study
        self.studies = [each if isinstance(each, Study) else open(each) for each in given]
        if isinstance(reward, str) and reward not in REWARDS:
            raise ValueError(f'a reward is "speed", "size" or a function, not {reward!r}')
        self._reward = REWARDS[reward] if isinstance(reward, str) else reward
        self._answers = {0: 0.0, 1: 1.0} | ({2: VETO} if vetoes else {})
        # Inlining every call of a recursion would never end.
        self._parameters = {"max_bloat": max_bloat} | parameters
        self._random = random.Random()
        self._step = c.inlinesim_step
        self._candidate: int | None = None
        self.result: Result | None = None
        if gymnasium:
            self.action_space = gymnasium.spaces.Discrete(len(self._answers))
            self.observation_space = gymnasium.spaces.Box(-LARGEST, LARGEST, (len(FEATURES),), numpy.float64)

    def reset(self, *, seed: int | None = None,
              options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if gymnasium:
            super().reset(seed=seed)
        if seed is not None:
            self._random.seed(seed)
        self._candidate = self.result = self._run = None
        self.study = self._random.choice(self.studies)
        self._run = run = self.study.start("env", **self._parameters)
        self._address, self._row = run._handle._as_parameter_, run._row
        self._observe = numpy.frombuffer(self._row).copy if numpy else lambda: run._row[:]
        self._candidate = run._offer()
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        candidate = self._candidate
        if candidate is None:
            raise Error("there is no episode in progress; call reset()")
        try:
            answer = self._answers[int(action)]
        except KeyError:
            raise ValueError(f"an action is one of {list(self._answers)}, not {action!r}") from None
        if candidate != NO_CANDIDATE:
            self._candidate = candidate = self._step(self._address, candidate, answer, self._row)
            if candidate != NO_CANDIDATE:
                return self._observe(), 0.0, False, False, {}
        return self._finish()

    def _finish(self) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        assert self._run
        self._candidate = None
        self.result = self._run.finish()
        summary = self.result.summary
        return self._observe(), float(self._reward(summary)), True, False, {"summary": summary}

    @property
    def call(self) -> Call | None:
        """The candidate that the next step decides, with its names."""
        if self._candidate is None or self._candidate == NO_CANDIDATE or not self._run:
            return None
        return Call(self._run._handle, self._candidate, self._row[:])

    def close(self) -> None:
        self._candidate = self._run = None
