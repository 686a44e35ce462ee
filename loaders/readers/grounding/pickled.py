"""A dictionary of arrays that NumPy saved as a pickle, read without running anything that the file names.

Only NumPy's array types are allowed, and they are built as inert stand-ins, so not even NumPy sees the file's state.
"""

import io
import pickle
import pickletools
import re
from pathlib import Path
from typing import Any

import numpy as np

from ...source import BadFile

_MOST_BYTES = 1 << 20
_ALLOWED = re.compile(r"numpy (ndarray|dtype)|numpy\._?core\.multiarray (_reconstruct|scalar)")


class _StandIn:
    def __init__(self, *arguments: Any) -> None:
        self.arguments, self.state = arguments, ()

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if not _ALLOWED.fullmatch(f"{module} {name}"):
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is no NumPy array and was not loaded")
        return type(name, (_StandIn,), {})


def _numbers(value: Any) -> np.ndarray:
    if isinstance(value, list):
        return np.array([each if type(each) in (int, float) else _numbers(each).item() for each in value], float)
    kind, data = (value.state[2], value.state[4]) if value.state else value.arguments
    if not re.fullmatch(r"[<>|=][fiu][1248]", code := f"{kind.state[1]}{kind.arguments[0]}"):
        raise ValueError("an array holds other things than numbers")
    if value.state and len(value.state[1]) != 1:
        raise ValueError("an array has more than one dimension")
    return np.frombuffer(data, code).astype(float)


def pickled_arrays(path: Path, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Those of the named one-dimensional arrays that the file holds."""
    if path.stat().st_size > _MOST_BYTES:
        raise BadFile(path, "It is larger than 1 MiB, the limit for a pickled file.")
    file = io.BytesIO(path.read_bytes())
    try:
        first = np.lib.format.read_magic(file) == (1, 0)
        (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(file)
        data = file.read()
        # The unpickler reserves as many places as the highest one that a file names.
        if any("PUT" in code.name and int(place or 0) > len(data) for code, place, _ in pickletools.genops(data)):
            raise ValueError("it is damaged")
        (held,) = _Unpickler(io.BytesIO(data)).load().state[4]
        return {name: _numbers(held[name]) for name in names if name in held}
    except (pickle.UnpicklingError, ValueError, TypeError, AttributeError, LookupError, EOFError) as error:
        raise BadFile(path, f"Not a pickled dictionary of NumPy arrays: {error}.") from error
