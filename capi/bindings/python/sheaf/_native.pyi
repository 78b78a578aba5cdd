from collections.abc import Callable
from typing import TypeAlias

# Takes the settings and the C arguments; gives the status and the message of a failure.
Operation: TypeAlias = Callable[..., tuple[int, str] | None]

qr: Operation
qr_pivoted: Operation
det: Operation
slogdet: Operation
svd: Operation
solve: Operation
inverse: Operation
lstsq: Operation
pinv: Operation
polar: Operation
quantile: Operation
quantile_weighted: Operation
quantile_rolling: Operation
quantile_grouped: Operation
shards_begin: Operation
shards_scan: Operation
shards_merge: Operation
shards_advance: Operation
shards_result: Operation

def runtime_info() -> str: ...

VERSION: int
ERROR_ARGUMENT: int
ERROR_SHAPE: int
ERROR_DTYPE: int
ERROR_TOO_LARGE: int
ERROR_MEMORY: int
ERROR_CONVERGENCE: int
QR_COMPLETE: int
QR_POSITIVE: int
SVD_FULL: int
SVD_FIX_SIGNS: int
SVD_ROTATIONS: int
LSTSQ_SKIP_NAN: int
POLAR_ROTATION: int
QUANTILE_SKIP_NAN: int
QUANTILE_KEEP_DIMS: int
