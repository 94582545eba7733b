"""Reads the factors of a model, and the weights of a CP model, whichever library it comes from."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from spbench._arrays import Array, as_numbers, require_shape
from spbench._errors import InputError


def is_weights_and_factors(given: Any) -> bool:
    """TensorLy's functions take and return such a pair in place of a CPTensor."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        return False
    factors = given[1]
    return isinstance(factors, tuple | list) and any(np.ndim(one) == 2 for one in factors[:2])


def split_model(name: str, given: Any) -> tuple[Any, Sequence[Any]]:
    """Returns the weights, which may be None, and the factors."""
    if hasattr(given, "core"):
        raise TypeError(f"{name} takes a CP model, not a Tucker model")
    for attribute in ("factor_matrices", "factors"):
        if hasattr(given, attribute):
            return getattr(given, "weights", None), getattr(given, attribute)
    if is_weights_and_factors(given):
        return given[0], given[1]
    if isinstance(given, str) or not hasattr(given, "__len__"):
        raise TypeError(f"{name} takes a list of factors or a CP model, not {given!r}")
    return None, given


def read_model(
    name: str, given: Any, shape: Sequence[int], rank: int | None, unread_mode: int | None = None
) -> tuple[Array | None, dict[int, Array]]:
    """Returns the weights, if any, and each mode's factor. A rank of None takes the factors'."""
    weights, listed = split_model(name, given)
    factors = read_factors(listed, shape, unread_mode)
    for mode, factor in factors.items():
        rank = factor.shape[1] if rank is None else rank
        require_shape(f"factor {mode}", factor, (shape[mode], rank))
    if weights is not None and rank is not None:
        weights = as_real("weights", weights)
        require_shape("weights", weights, (rank,))
    return weights, factors


def read_tucker_factors(
    name: str, given: Any, shape: Sequence[int], unread_mode: int | None = None
) -> dict[int, Array]:
    """Each has its own number of columns. A model's core is not read."""
    listed = getattr(given, "factor_matrices", None) or getattr(given, "factors", None)
    factors = read_factors(listed or split_model(name, given)[1], shape, unread_mode)
    for mode, factor in factors.items():
        require_shape(f"factor {mode}", factor, (shape[mode], factor.shape[1]))
    return factors


def read_factors(
    listed: Sequence[Any], shape: Sequence[int], unread_mode: int | None
) -> dict[int, Array]:
    if len(listed) != len(shape):
        raise InputError(f"there are {len(listed)} factors, but the tensor has {len(shape)} modes")
    if unread_mode is not None and not 0 <= operator.index(unread_mode) < len(shape):
        raise InputError(
            f"there is no mode {unread_mode}; the tensor has modes 0 to {len(shape) - 1}"
        )
    modes = [mode for mode in range(len(shape)) if mode != unread_mode]
    factors = {mode: as_real(f"factor {mode}", listed[mode]) for mode in modes}
    for mode, factor in factors.items():
        if factor.ndim != 2:
            raise InputError(f"factor {mode} must have 2 dimensions, not {factor.ndim}")
    return factors


def as_real(name: str, given: Any) -> Array:
    array = as_numbers(name, given)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return array
