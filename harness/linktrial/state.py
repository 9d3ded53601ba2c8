"""A fitted method's attributes on disk, in formats that cannot run code."""

from pathlib import Path
from typing import Any

import numpy as np

from linktrial.errors import InputError, MethodError

_ARRAYS, _OBJECTS = "arrays.npz", "objects.skops"
_TRUSTED = ("sklearn.", "lightgbm.", "collections.OrderedDict", "collections.defaultdict", "numpy.dtype")


class UnsavableError(MethodError):
    """The state holds something that only a pickle could store."""


def save_state(state: dict[str, Any], folder: Path) -> None:
    arrays = {k: v for k, v in state.items() if isinstance(v, np.ndarray) and not v.dtype.hasobject}
    if arrays:
        np.savez(folder / _ARRAYS, allow_pickle=False, **arrays)
    if objects := {name: value for name, value in state.items() if name not in arrays}:
        from skops import io

        try:
            io.dump(objects, folder / _OBJECTS)
            foreign = _foreign_types(folder)
        except OSError:
            raise
        except Exception as error:
            foreign = [str(error)]
        if foreign:
            raise UnsavableError(f"it holds {', '.join(foreign)}; define save(folder) and load(folder)")


def load_state(folder: Path) -> dict[str, Any]:
    state: dict[str, Any] = {}
    if (folder / _ARRAYS).exists():
        with np.load(folder / _ARRAYS) as arrays:
            state.update(arrays)
    if (folder / _OBJECTS).exists():
        from skops import io

        if foreign := _foreign_types(folder):
            raise InputError(f"{folder / _OBJECTS} names {foreign[0]}, which a saved model may not.")
        state.update(io.load(folder / _OBJECTS, trusted=io.get_untrusted_types(file=folder / _OBJECTS)))
    return state


def _foreign_types(folder: Path) -> list[str]:
    from skops import io

    return [name for name in io.get_untrusted_types(file=folder / _OBJECTS) if not name.startswith(_TRUSTED)]
