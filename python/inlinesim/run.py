"""A plan that is made call by call."""

import ctypes
from collections.abc import Callable
from typing import Any, Literal

from ._library import FEATURES, NO_CANDIDATE, Handle, api, c, check, encode, fail
from .calls import Call, Calls, Examples
from .result import Result

LEVELS = "speed", "size", "minsize"
TEXT_BYTES, INSTRUCTIONS = 7, 8  # in enum inlinesim_total


class Run:
    """A plan in progress, from Study.start(). It belongs to one thread at a time."""

    def __init__(self, address: int | None) -> None:
        self._handle = Handle(address, c.inlinesim_run_free)
        self._row = (ctypes.c_double * len(FEATURES))()

    def _check(self) -> None:
        """Raises the error of an earlier step, if there was one, by deciding no candidate."""
        check(c.inlinesim_decide(self._handle, 0, None, None))

    def _offer(self) -> int:
        candidate = ctypes.c_uint32(NO_CANDIDATE)
        c.inlinesim_offer(self._handle, 1, ctypes.byref(candidate), self._row)
        self._check()
        return candidate.value

    def next(self) -> Call | None:
        """The next candidate, or None. Inlining one adds those that it exposes."""
        candidate = self._offer()
        return None if candidate == NO_CANDIDATE else Call(self._handle, candidate, self._row[:])

    def next_batch(self, most: int | None = None) -> Calls:
        """The candidates that were not offered yet, up to `most`. It is empty when none is left."""
        import numpy
        room = api.candidates(self._handle) if most is None else most
        candidates, features = numpy.empty(room, numpy.uint32), numpy.empty((room, len(FEATURES)))
        count = c.inlinesim_offer(self._handle, room, candidates.ctypes.data, features.ctypes.data)
        self._check()
        return Calls(self._handle, candidates[:count], features[:count])

    def decide(self, calls: Call | Calls, answers: Any) -> None:
        """Takes answers as a Policy gives them: a number for a Call, or an array for Calls."""
        if isinstance(calls, Call):
            check(c.inlinesim_decide(self._handle, 1, ctypes.byref(ctypes.c_uint32(calls.candidate)),
                                     ctypes.byref(ctypes.c_double(float(answers)))))
            return
        import numpy
        values = numpy.asarray(answers, dtype=float, order="C")
        if values.shape != (len(calls),):
            raise ValueError(f"expected {len(calls)} answers, one for each call, not shape {values.shape}")
        check(c.inlinesim_decide(self._handle, len(calls), calls.candidates.ctypes.data, values.ctypes.data))

    def follow(self, policy: str) -> None:
        """Inlines what a built-in policy would, except where this run has a veto."""
        api.consult(self._handle, encode(policy))
        api.follow(self._handle)
        self._check()

    def set_level(self, function: str, level: Literal["speed", "size", "minsize"]) -> bool:
        """Compiles the function with this linkage name for speed or size. Gives whether it can be."""
        return bool(api.set_level(self._handle, encode(function), LEVELS.index(level)))

    def estimate(self) -> dict[str, float]:
        """`text_bytes` and `instructions`, if the run ended now. After a change it simulates the build."""
        figures = {"text_bytes": api.total(self._handle, TEXT_BYTES),
                   "instructions": api.total(self._handle, INSTRUCTIONS)}
        self._check()
        return figures

    def checkpoint(self) -> int:
        number: int = c.inlinesim_checkpoint(self._handle)
        return fail() if number == NO_CANDIDATE else number

    def rollback(self, checkpoint: int) -> None:
        """Undoes all since the checkpoint. What was offered since is offered again."""
        check(c.inlinesim_rollback(self._handle, checkpoint))

    def finish(self) -> Result:
        return Result(c.inlinesim_finish(self._handle))

    def _decide_each(self, decide: Callable[[Call], Any]) -> None:
        handle, row, step = self._handle, self._row, c.inlinesim_step
        candidate = self._offer()
        while candidate != NO_CANDIDATE:
            candidate = step(handle, candidate, float(decide(Call(handle, candidate, row[:]))), row)

    def _decide_batches(self, decide: Callable[[Calls], Any]) -> None:
        while calls := self.next_batch():
            self.decide(calls, decide(calls))

    def _imitate(self, batched: bool) -> Examples:
        import numpy
        batches, labels = [], []
        while True:
            batches.append(calls := self.next_batch(None if batched else 1))
            labels.append(answers := numpy.empty(len(calls)))
            check(c.inlinesim_labels(self._handle, len(calls), calls.candidates.ctypes.data,
                                     answers.ctypes.data))
            if not calls:
                break
            self.decide(calls, answers)
        examples = Examples(self._handle, numpy.concatenate([calls.candidates for calls in batches]),
                            numpy.concatenate([calls.features for calls in batches]))
        examples.inlined = numpy.concatenate(labels) > 0
        return examples
