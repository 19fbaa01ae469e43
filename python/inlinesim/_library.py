"""libinlinesim, as inlinesim/inlinesim.h declares it. ctypes lets go of the GIL during each call."""

import ctypes
import itertools
import json
import os
import pathlib
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from ctypes import c_char_p, c_double, c_int, c_size_t, c_uint32, c_void_p
from typing import Any, NoReturn

Path = str | os.PathLike[str]

HERE = pathlib.Path(__file__).parent
DATASETS = HERE / "datasets"
VETO = float("-inf")
NO_CANDIDATE = 2**32 - 1

c = ctypes.CDLL(os.environ.get("INLINESIM_LIBRARY") or str(HERE / "libinlinesim.so.0"))

# Each function's result, and then its arguments.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "error": (c_char_p,),
    "policy_name": (c_char_p, c_size_t),
    "feature_name": (c_char_p, c_size_t),
    "open": (c_void_p, c_char_p, c_void_p),
    "study_warnings": (c_char_p, c_void_p),
    "close": (None, c_void_p),
    "simulate": (c_void_p, c_void_p, c_char_p),
    "result_free": (None, c_void_p),
    "result_policy": (c_char_p, c_void_p),
    "result_warnings": (c_char_p, c_void_p),
    "read": (c_void_p, c_void_p, c_char_p),
    "export": (c_void_p, c_void_p, c_char_p),
    "json": (c_char_p, c_void_p),
    "table_free": (None, c_void_p),
    "start": (c_void_p, c_void_p, c_char_p),
    "plugin_api": (c_void_p,),
    "offer": (c_size_t, c_void_p, c_size_t, c_void_p, c_void_p),
    "decide": (c_int, c_void_p, c_size_t, c_void_p, c_void_p),
    "step": (c_uint32, c_void_p, c_uint32, c_double, c_void_p),
    "checkpoint": (c_uint32, c_void_p),
    "rollback": (c_int, c_void_p, c_uint32),
    "finish": (c_void_p, c_void_p),
    "run_free": (None, c_void_p),
    "imitate": (c_void_p, c_void_p),
    "labels": (c_int, c_void_p, c_size_t, c_void_p, c_void_p),
    "suite_new": (c_void_p, c_void_p, c_void_p),
    "suite_free": (None, c_void_p),
    "suite_study": (c_char_p, c_void_p, c_size_t),
    "suite_enter": (c_int, c_void_p, c_size_t, c_size_t, c_void_p),
    "suite_read": (c_void_p, c_void_p, c_char_p),
}
for _name, (_result, *_arguments) in SIGNATURES.items():
    _function = getattr(c, f"inlinesim_{_name}")
    _function.restype, _function.argtypes = _result, _arguments


def _member(name: str, result: Any, *arguments: Any) -> tuple[str, Any]:
    return name, ctypes.CFUNCTYPE(result, c_void_p, *arguments)


def _unused(names: str) -> list[tuple[str, Any]]:
    return [(name, c_void_p) for name in names.split()]


class _Api(ctypes.Structure):
    """struct inlinesim_api, of inlinesim/plugin.h."""

    _fields_ = [("size", c_uint32), _member("candidates", c_uint32), *_unused("is_open parent"),
                _member("caller", c_char_p, c_uint32), _member("callee", c_char_p, c_uint32),
                *_unused("feature"), _member("total", c_double, c_int),
                *_unused("accept refuse checkpoint rollback veto"), _member("consult", None, c_char_p),
                *_unused("advised"), _member("follow", None),
                *_unused("file text functions function_name function_samples level"),
                _member("set_level", c_int, c_char_p, c_int)]


api = _Api.from_address(c.inlinesim_plugin_api())


class Error(Exception):
    """Bad input, or a simulation that failed. The message has the file, the place and the cause."""


class InputWarning(UserWarning):
    """Something that may make results misleading."""


def fail() -> NoReturn:
    raise Error(os.fsdecode(c.inlinesim_error()))


def check(status: int) -> None:
    if status < 0:
        fail()


def encode(text: Path) -> bytes:
    data = os.fsencode(text)
    if b"\0" in data:
        raise Error(f"{text!r} holds a NUL character")
    return data


def text_list(texts: Iterable[Path]) -> "ctypes.Array[c_char_p]":
    encoded = [*map(encode, texts), None]
    return (c_char_p * len(encoded))(*encoded)


def names(name_at: Callable[[int], bytes | None]) -> tuple[str, ...]:
    """Calls name_at() with 0, 1 and so on, until it gives None."""
    return tuple(os.fsdecode(name) for name in iter(map(name_at, itertools.count()).__next__, None))


def warn(lines: bytes, place: str = "") -> None:
    """Issues a warning for each line, attributed to the first caller outside this package."""
    for line in os.fsdecode(lines).splitlines():
        frames = (frame.f_globals.get("__package__") for frame, _ in traceback.walk_stack(sys._getframe()))
        level = next((level for level, package in enumerate(frames, 1) if package != __package__), 1)
        warnings.warn(place + line, InputWarning, stacklevel=level)


class Handle:
    """Owns one of the library's objects, and stands for it as an argument."""

    def __init__(self, address: int | None, free: Callable[[c_void_p], None]) -> None:
        self._as_parameter_, self._free = c_void_p(address), free
        if not address:
            fail()

    def __del__(self) -> None:
        self._free(self._as_parameter_)

    def __reduce__(self) -> NoReturn:
        raise TypeError("this belongs to its process, and cannot be pickled or copied; pass its figures")


def table(address: int | None) -> Any:
    held = Handle(address, c.inlinesim_table_free)
    return json.loads(c.inlinesim_json(held))


def locate(path: Path) -> str:
    """A path under datasets/ that does not exist here means the package's own copy."""
    typed = pathlib.Path(path)
    bundled = typed.parts[:1] == ("datasets",) and not typed.exists() and (HERE / typed).exists()
    return os.fspath(HERE / typed if bundled else path)


VERSION: str = c.inlinesim_version().decode()
POLICIES = names(c.inlinesim_policy_name)
FEATURES = names(c.inlinesim_feature_name)
