"""Reads a pickle of arrays, numbers and plain containers, and nothing else.

NumPy's own functions are never called with a file's arguments: given an object dtype, they would treat
the file's bytes as pointers. The stand-ins here admit only numeric dtypes.
"""

import pickle
import re
from typing import IO, Any

import numpy as np

from linktrial import InputError


class _Dtype:
    def __init__(self, code: str, *_: Any) -> None:
        if not re.fullmatch(r"[biuf][1248]", code):
            raise pickle.UnpicklingError(f"it holds an array of type '{code}', not of numbers")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    def __init__(self, *_: Any) -> None:
        self.values = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, dtype, fortran, data = state[-4:]
        self.values = _from_buffer(data, dtype, shape, "F" if fortran else "C").values

    def __array__(self, *_: Any, **__: Any) -> Any:
        return self.values


def _from_buffer(data: bytes, dtype: _Dtype, shape: tuple[int, ...], order: Any) -> _Array:
    array = _Array()
    array.values = np.frombuffer(data, dtype.dtype).reshape(shape, order=order)
    return array


_STAND_INS: dict[str, Any] = {
    "numpy.ndarray": _Array,
    "numpy.dtype": _Dtype,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": lambda dtype, data: np.frombuffer(data, dtype.dtype).item(),
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": lambda text, _: text.encode("latin1"),  # how protocol 2 stores bytes
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if found := _STAND_INS.get(f"{module.replace('numpy._core', 'numpy.core')}.{name}"):
            # A fresh function, so that a file cannot change the attributes of what later files use.
            return lambda *arguments: found(*arguments)
        raise pickle.UnpicklingError(f"it names {module}.{name}; only arrays, numbers and lists are read")


def load(file: IO[bytes], where: object) -> Any:
    """The pickle's value. Its arrays are objects that `numpy.asarray` converts."""
    try:
        return _Unpickler(file).load()
    except Exception as error:  # a damaged pickle can raise almost anything
        raise InputError(
            f"{where}: not a readable Science4cast pickle ({error or 'it is damaged'})."
        ) from None
