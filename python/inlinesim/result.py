"""What a simulation gives."""

import functools
import os
from typing import TYPE_CHECKING, Any

from ._library import Handle, Path, c, encode, table, warn

if TYPE_CHECKING:
    import pandas


class Table(list[dict[str, Any]]):
    """A list of rows."""

    def frame(self) -> "pandas.DataFrame":
        import pandas
        return pandas.DataFrame(self)


class Result:
    """The fields of `inlinesim run --format json`. Each but the summary is worked out when first read."""

    def __init__(self, address: int | None) -> None:
        self._handle = Handle(address, c.inlinesim_result_free)
        self.policy = os.fsdecode(c.inlinesim_result_policy(self._handle))
        self.summary: dict[str, Any] = self._read("summary")
        warn(c.inlinesim_result_warnings(self._handle))

    def _read(self, field: str) -> Any:
        return table(c.inlinesim_read(self._handle, encode(field)))

    @functools.cached_property
    def inputs(self) -> dict[str, Any]:
        return dict(self._read("inputs"))

    @functools.cached_property
    def stack(self) -> Any:
        return self._read("stack")

    @functools.cached_property
    def functions(self) -> Table:
        return Table(self._read("functions"))

    @functools.cached_property
    def callees(self) -> Table:
        return Table(self._read("callees"))

    @functools.cached_property
    def decisions(self) -> Table:
        """The decisions of the policy."""
        return Table(self._read("decisions"))

    @functools.cached_property
    def cleanup_decisions(self) -> Table:
        """The decisions of LLVM's CGSCC inliner, which runs after the policy."""
        return Table(self._read("cleanup_decisions"))

    def export(self, folder: Path) -> dict[str, Any]:
        """Writes what makes clang follow the plan, as `inlinesim export` does.

        Gives the counts of inlinings that are `planned`, and that the build will have `missed` or `extra`;
        and `advice` on how to build.
        """
        return dict(table(c.inlinesim_export(self._handle, encode(folder))))

    def __repr__(self) -> str:
        return f"<Result of {self.policy}: .text {self.summary['text_bytes']:,} bytes, " \
               f"speed-up {self.summary['speedup']:.3f}>"
