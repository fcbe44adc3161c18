"""Loading the C libraries, and calling them safely."""

import ctypes
import enum
import functools
import operator
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from posecast import _declarations as c

Result = TypeVar("Result")
AnyHandle = TypeVar("AnyHandle", bound="Handle")

# The longest that one C call may wait. Longer waits are split up, so that Python can handle Ctrl-C between the calls.
LONGEST_CALL_SECONDS = 0.2

_LIBRARY_FILES = {"client": "posecast_client_c", "player": "posecast_player", "world": "posecast_world_c"}


class Code(enum.IntEnum):
    """gRPC's status codes."""

    CANCELLED = 1
    UNKNOWN = 2
    INVALID_ARGUMENT = 3
    DEADLINE_EXCEEDED = 4
    NOT_FOUND = 5
    ALREADY_EXISTS = 6
    PERMISSION_DENIED = 7
    RESOURCE_EXHAUSTED = 8
    FAILED_PRECONDITION = 9
    ABORTED = 10
    OUT_OF_RANGE = 11
    UNIMPLEMENTED = 12
    INTERNAL = 13
    UNAVAILABLE = 14
    DATA_LOSS = 15
    UNAUTHENTICATED = 16


class Error(Exception):
    """A call that the library or the server has refused."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code.name}: {self.message}"


def text(value: str) -> bytes:
    """Encodes a str as UTF-8 for a C function, after checking that it has no null character."""
    if not isinstance(value, str):
        raise TypeError(f"a str is needed, not {type(value).__name__}")
    if "\0" in value:
        raise ValueError("a str must have no null character")
    return value.encode(errors="surrogateescape")


def string(value: bytes) -> str:
    """Returns the bytes of a C string as a str."""
    return value.decode(errors="replace")


def unsigned(value: int, bits: int = 64) -> int:
    """Returns `value` after checking that it fits in `bits` unsigned bits, since ctypes would silently wrap it."""
    if not 0 <= operator.index(value) < 1 << bits:
        raise ValueError(f"{value} is not from 0 to 2**{bits} - 1")
    return operator.index(value)


def numbers(values: Iterable[float], count: int) -> tuple[float, ...]:
    """Returns the values as floats, after checking that there are exactly `count`."""
    given = tuple(ctypes.c_double(value).value for value in values)
    if len(given) != count:
        raise ValueError(f"{count} numbers are needed, not {len(given)}")
    return given


def items_of(native: c.List, kind: Any) -> Iterator[Any]:
    """Yields the items of a C list as the ctypes type `kind`. They point into the library's memory, uncopied."""
    return (kind.from_address(native.items + i * native.stride) for i in range(native.count))


def integers_of(native: c.List, kind: Any = ctypes.c_uint64) -> list[int]:
    """Copies a C list of integers."""
    return [each.value for each in items_of(native, kind)]


def strings_of(native: c.List) -> list[str]:
    """Copies a C list of strings."""
    return [string(each.value) for each in items_of(native, ctypes.c_char_p)]


def bytes_of(native: c.Bytes) -> bytes:
    return ctypes.string_at(native.data, native.size)


def native_array(kind: Any, items: Iterable[Any]) -> Any:
    """Returns a C array of the ctypes type `kind`. It keeps alive whatever its items point to."""
    listed = list(items)
    return (kind * len(listed))(*listed)


def native_texts(values: Iterable[str]) -> Any:
    """Returns a C array of strings."""
    if isinstance(values, str):
        raise TypeError(f"a list of names is needed, not the str {values!r}")
    return native_array(ctypes.c_char_p, map(text, values))


def native_seconds(seconds: float) -> float:
    """Returns a time for one of the C options in which 0 asks for the default, and a negative time stands for 0."""
    if not seconds >= 0:
        raise ValueError(f"a time must be 0 or more seconds, not {seconds}")
    return seconds or -1


def slices_of(timeout: float) -> Iterator[float]:
    """Splits a wait into short ones, and yields the length of each. There is at least one."""
    if not timeout >= 0:
        raise ValueError("a timeout must be 0 or more seconds")
    deadline = time.monotonic() + timeout
    yield min(timeout, LONGEST_CALL_SECONDS)
    while (left := deadline - time.monotonic()) > 0:
        yield min(left, LONGEST_CALL_SECONDS)


@functools.cache
def _library(name: str) -> ctypes.CDLL:
    """Loads the "client", "player" or "world" library. Each is loaded when it is used, since only one needs gRPC."""
    form = {"win32": "{}.dll", "darwin": "lib{}.dylib"}.get(sys.platform, "lib{}.so")
    library = ctypes.CDLL(str(Path(__file__).parent / form.format(_LIBRARY_FILES[name])))
    for function, (result, parameters) in c.FUNCTIONS[name].items():
        getattr(library, function).restype = result
        getattr(library, function).argtypes = parameters
    return library


class Handle:
    """Owns a handle of a C library. A lock serializes the calls of different threads.

    It closes at the end of a `with`, or else when it is collected.
    """

    def __init__(self, library: str, kind: str, *arguments: Any) -> None:
        """Calls posecast_KIND_open with `arguments`. `kind` is the C handle's name, such as "stream"."""
        self._library = _library(library)
        self._error = getattr(self._library, f"posecast_{library}_error")
        self._kind = kind
        self._lock = threading.RLock()
        self._pointer = ctypes.c_void_p()
        self._check(self._function("open")(*arguments, ctypes.byref(self._pointer)))
        self._closer = weakref.finalize(self, self._function("close"), self._pointer)
        # The handle is not closed at exit, since another thread may still be in a call.
        self._closer.atexit = False

    def close(self) -> None:
        with self._lock:
            self._closer()

    def __enter__(self: AnyHandle) -> AnyHandle:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _is_open(self) -> bool:
        return self._closer.alive

    def _function(self, name: str) -> Any:
        """Returns the C function posecast_KIND_NAME for this kind of handle."""
        return getattr(self._library, f"posecast_{self._kind}_{name}")

    def _check(self, code: int) -> None:
        """Raises the library's last error, unless `code` is OK."""
        if code != 0:
            raise Error(Code(code), string(self._error()))

    def _call(self, name: str, *arguments: Any) -> None:
        """Calls the C function `name` with this handle and `arguments`, and raises Error if it fails."""
        with self._lock:
            if not self._is_open():
                raise ValueError(f"this {type(self).__name__} is closed")
            self._check(self._function(name)(self._pointer, *arguments))

    def _fetch(self, name: str, result: Any, copy: Callable[[Any], Result], *arguments: Any) -> Result:
        """Calls `name` with the output parameter `result` last, and returns `copy(result)`, all under the lock.

        The copy is needed because the next call may overwrite the library's memory.
        """
        with self._lock:
            self._call(name, *arguments, ctypes.byref(result))
            return copy(result)
