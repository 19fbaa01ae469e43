"""Several policies on several studies."""

import concurrent.futures
import functools
import os
import threading
from collections.abc import Iterable, Mapping
from typing import Any

from ._library import Handle, Path, c, check, encode, locate, names, table, text_list
from .policy import AnyPolicy, Policy, spec
from .result import Table
from .study import Study, open

MOST_OPEN = 4


class Comparison:
    """The `results`, `means` and `studies` of `inlinesim compare --format json`. It prints as its text."""

    def __init__(self, suite: Handle) -> None:
        def read(field: str) -> Any:
            return table(c.inlinesim_suite_read(suite, encode(field)))

        self.results, self.means, self.studies = map(Table, map(read, ("results", "means", "studies")))
        self._text: str = read("text")["text"]

    def __repr__(self) -> str:
        return self._text


def name_of(policy: AnyPolicy) -> str:
    if isinstance(policy, (str, os.PathLike)):
        return os.fspath(policy)
    own = Policy(policy)
    return spec(own.name, own.parameters)


def compare(studies: Path | Study | Iterable[Path | Study],
            policies: AnyPolicy | Iterable[AnyPolicy] | Mapping[str, AnyPolicy],
            jobs: int | None = None, **options: Any) -> Comparison:
    """Runs each policy on each study, and sums each up against the first.

    A path is a study, or a folder of them; the options are those of open(). A mapping names the policies.
    `jobs` studies run at once: up to four, or one if there is a Python function, which may not be safe
    in threads.
    """
    given = [studies] if isinstance(studies, (str, os.PathLike, Study)) else list(studies)
    if isinstance(policies, Mapping):
        labels, chosen = list(policies), list(policies.values())
    else:
        chosen = [policies] if isinstance(policies, (str, os.PathLike)) or callable(policies) else [*policies]
        labels = [name_of(policy) for policy in chosen]
    opened = {each.path.rstrip("/"): each for each in given if isinstance(each, Study)}
    paths = [each.path if isinstance(each, Study) else locate(each) for each in given]
    suite = Handle(c.inlinesim_suite_new(text_list(paths), text_list(labels)), c.inlinesim_suite_free)
    stopped = threading.Event()

    def run_study(numbered: tuple[int, str]) -> None:
        row, path = numbered
        study = opened.get(path) or open(path, **options)
        for column, policy in enumerate(chosen):
            if not stopped.is_set():
                check(c.inlinesim_suite_enter(suite, row, column, study.run(policy)._handle))

    members = enumerate(names(functools.partial(c.inlinesim_suite_study, suite)))
    jobs = jobs or (1 if any(map(callable, chosen)) else min(MOST_OPEN, len(os.sched_getaffinity(0))))
    with concurrent.futures.ThreadPoolExecutor(jobs) as pool:
        try:
            list(pool.map(run_study, members) if jobs > 1 else map(run_study, members))
        finally:
            stopped.set()
    return Comparison(suite)
