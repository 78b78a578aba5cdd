"""NumPy's linear algebra and quantiles, fast over whole stacks, on NumPy, PyTorch, JAX and Dask arrays.

>>> import sheaf
>>> sheaf.linalg.det([[[2, 0], [0, 3]], [[1, 2], [2, 4]]])
array([6., 0.])
>>> sheaf.median([[1, 5, 2], [8, 6, 7]], axis=1)
array([2., 7.])
"""

from . import _native, linalg
from ._call import options, runtime_info
from ._quantile.along_axis import grouped_quantile, rolling_quantile
from ._quantile.reductions import median, nanmedian, nanpercentile, nanquantile, percentile, quantile

__version__ = f"{_native.VERSION // 10000}.{_native.VERSION // 100 % 100}.{_native.VERSION % 100}"
__all__ = [
    "grouped_quantile",
    "linalg",
    "median",
    "nanmedian",
    "nanpercentile",
    "nanquantile",
    "options",
    "percentile",
    "quantile",
    "rolling_quantile",
    "runtime_info",
]
