import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, cast, overload

from numpy.typing import DTypeLike

from spbench import _native
from spbench._cp import PreparedCp, PreparedCpApr
from spbench._decomposition import PreparedDecomposition
from spbench._errors import InputError
from spbench._kernels import Kernels, Prepared, Ranks, Request, ranks_for
from spbench._matrix import PreparedMatrix
from spbench._mttkrp import PreparedMttkrp
from spbench._tensor import to_native, value_type
from spbench._ttmc import PreparedTtmc
from spbench._tucker import PreparedTucker

DECOMPOSITIONS: dict[str, type[PreparedDecomposition]] = {
    "cp": PreparedCp,
    "cp-apr": PreparedCpApr,
    "tucker": PreparedTucker,
}
TENSOR_OPS = ("mttkrp", "ttmc", *DECOMPOSITIONS)


@overload
def prepare(
    matrix: Any,
    k: int = 1,
    format: str = "auto",
    threads: int | None = None,
    *,
    op: Literal["spmv", "spmm"] | None = None,
    dtype: DTypeLike | None = None,
    format_parameters: Mapping[str, object] | None = None,
    col_modes: Sequence[int] = (),
    transpose: bool = False,
    compact: str = "auto",
) -> PreparedMatrix: ...
@overload
def prepare(
    matrix: Any,
    k: int = 1,
    format: str = "auto",
    threads: int | None = None,
    *,
    op: Literal["mttkrp"],
    dtype: DTypeLike | None = None,
    format_parameters: Mapping[str, object] | None = None,
) -> PreparedMttkrp: ...
@overload
def prepare(
    matrix: Any,
    k: int = 1,
    format: str = "auto",
    threads: int | None = None,
    *,
    op: Literal["cp"],
    dtype: DTypeLike | None = None,
    format_parameters: Mapping[str, object] | None = None,
) -> PreparedCp: ...
@overload
def prepare(
    matrix: Any,
    k: int = 1,
    format: str = "auto",
    threads: int | None = None,
    *,
    op: Literal["cp-apr"],
    dtype: DTypeLike | None = None,
    format_parameters: Mapping[str, object] | None = None,
) -> PreparedCpApr: ...
@overload
def prepare(
    matrix: Any,
    k: int | Sequence[int] = 1,
    format: str = "auto",
    threads: int | None = None,
    *,
    op: Literal["ttmc"],
    dtype: DTypeLike | None = None,
    format_parameters: Mapping[str, object] | None = None,
) -> PreparedTtmc: ...
@overload
def prepare(
    matrix: Any,
    k: int | Sequence[int] = 1,
    format: str = "auto",
    threads: int | None = None,
    *,
    op: Literal["tucker"],
    dtype: DTypeLike | None = None,
    format_parameters: Mapping[str, object] | None = None,
) -> PreparedTucker: ...
def prepare(
    matrix: Any,
    k: int | Sequence[int] = 1,
    format: str = "auto",
    threads: int | None = None,
    *,
    op: str | None = None,
    dtype: DTypeLike | None = None,
    format_parameters: Mapping[str, object] | None = None,
    col_modes: Sequence[int] = (),
    transpose: bool = False,
    compact: str = "auto",
) -> Prepared:
    """Packs a sparse matrix or tensor, compiles its kernel and checks it, for many calls.

    k: the columns of the dense operand, or of each factor. A matrix takes any other number too,
        and then prepares a further kernel. "ttmc" and "tucker" also take a rank for each mode.
    format: a format such as "slim", or a variant such as "merge". "auto" times the usual formats
        briefly, and takes the fastest.
    threads: by default one for each physical core.
    dtype: by default that of the values, or float64 if they are integers. An operand of a wider
        type gets a further kernel, and is never rounded.
    format_parameters: the format's own options, as in {"bsr-block": "4x4"}.
    col_modes: the tensor's modes that form the column; by default the last.
    transpose: multiply by the conjugate transpose.
    compact: "always" or "never" drop or keep a tensor's empty rows and columns. "auto" drops them
        on a side that is longer than the number of entries, unless the tensor has order 2.
    """
    if op not in (None, "spmv", "spmm", *TENSOR_OPS):
        raise InputError(f"op must be one of spmv, spmm, {', '.join(TENSOR_OPS)}, not {op!r}")
    if op == "spmv" and k != 1:
        raise InputError("spmv has k=1; spmm takes more columns")
    tensor = to_native(matrix)
    ranks: Ranks
    if op == "ttmc" and isinstance(k, Iterable):
        ranks = tuple(k)
    else:
        ranks = (
            ranks_for(tensor.shape, k) if op in ("ttmc", "tucker") else operator.index(cast(int, k))
        )
    parameters = dict(format_parameters or {})
    request = Request(
        ranks, format, threads, dtype, parameters, list(col_modes), bool(transpose), compact
    )
    values = value_type(matrix, tensor)
    if op in TENSOR_OPS and (request.col_modes or transpose or compact != "auto"):
        raise InputError(f"col_modes, transpose and compact do not apply to {op}")
    if op in DECOMPOSITIONS:
        return DECOMPOSITIONS[op](tensor, request)
    if op == "ttmc":
        return PreparedTtmc(Kernels(_native.prepare_ttmc, tensor, values, request))
    if op == "mttkrp":
        return PreparedMttkrp(Kernels(_native.prepare_mttkrp, tensor, values, request))
    return PreparedMatrix(Kernels(_native.prepare, tensor, values, request), request.transpose)
