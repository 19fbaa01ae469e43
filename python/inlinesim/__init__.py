"""Simulates profile-guided inliners without a rebuild. docs/python.md is the manual.

    study = inlinesim.open("datasets/toml")
    study.run("cluster").summary["text_bytes"]
    study.run(lambda call: call.call_count > 10 * call.growth > 0).export("plan")
"""

from typing import TYPE_CHECKING

from ._library import DATASETS, FEATURES, POLICIES, VERSION, VETO, Error, InputWarning
from .calls import Call, Calls, Examples
from .policy import Policy, batched
from .result import Result, Table
from .run import Run
from .study import Study, open
from .suite import Comparison, compare

if TYPE_CHECKING:
    from .env import Env

__version__ = VERSION
__all__ = ["DATASETS", "FEATURES", "POLICIES", "VETO", "Call", "Calls", "Comparison", "Env", "Error",
           "Examples", "InputWarning", "Policy", "Result", "Run", "Study", "Table", "batched", "compare",
           "open"]

if not TYPE_CHECKING:
    def __getattr__(name: str) -> type:
        """Gymnasium is slow to import, so Env waits until it is asked for."""
        if name != "Env":
            raise AttributeError(f"module 'inlinesim' has no attribute {name!r}")
        from .env import Env
        return Env
