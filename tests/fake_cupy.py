"""A stand-in for CuPy on NumPy and SciPy, so that the CUDA back end's own code runs with no GPU.

Like CuPy's, its arrays refuse to mix with NumPy's or to turn into them unasked, and reductions give
arrays of no dimensions. It offers only functions and arguments that CuPy has.
"""

import inspect
from types import SimpleNamespace

import numpy as np
from scipy import sparse, special

FUNCTIONS = """add arange argsort ascontiguousarray concatenate count_nonzero cumsum diff einsum
empty empty_like exp eye flatnonzero full full_like hstack isfinite log log2 maximum minimum
multiply ones ones_like searchsorted sqrt stack unique vdot where zeros zeros_like abs floor"""
METHODS = """all any argmax argmin astype clip copy cumsum diagonal fill max mean min ravel reshape
searchsorted sum swapaxes take view"""

downloads = []


class DeviceArray(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, data):
        self.data = np.asarray(data)

    def __array__(self, *args, **kwargs):
        raise TypeError("implicit conversion to a NumPy array")

    def __array_ufunc__(self, ufunc, method, *args, **kwargs):
        return on_device(getattr(ufunc, method))(*args, **kwargs)

    def __array_function__(self, function, types, args, kwargs):
        return getattr(cupy, function.__name__)(*args, **kwargs)

    def __getattr__(self, name):
        if name in ("shape", "dtype", "size", "ndim", "nbytes", "itemsize", "flags", "tolist"):
            return getattr(self.data, name)
        if name == "T":
            return DeviceArray(self.data.T)
        if name in METHODS.split():
            return on_device(getattr(self.data, name))
        raise AttributeError(name)

    def __getitem__(self, index):
        return DeviceArray(self.data[unwrapped(index, host_allowed=True)])

    def __setitem__(self, index, value):
        self.data[unwrapped(index, host_allowed=True)] = unwrapped(value)

    def __len__(self):
        return len(self.data)

    def __bool__(self):
        return bool(self.data)

    def __int__(self):
        return int(self.data)

    def __float__(self):
        return float(self.data)


def unwrapped(value, host_allowed=False):
    if isinstance(value, list | tuple):
        return type(value)(unwrapped(item, host_allowed) for item in value)
    if isinstance(value, np.ndarray) and not host_allowed:
        raise TypeError("a NumPy array was mixed with device arrays")
    return value.data if isinstance(value, DeviceArray) else value


def wrapped(value):
    if isinstance(value, tuple):
        return tuple(map(wrapped, value))
    return DeviceArray(value) if isinstance(value, np.ndarray | np.generic) else value


def on_device(function):
    def call(*args, **kwargs):
        assert not {"mode", "initial", "where"} & set(kwargs), "CuPy lacks this argument"
        return wrapped(function(*unwrapped(args), **{k: unwrapped(v) for k, v in kwargs.items()}))

    if isinstance(function, np.ufunc):
        call.at = on_device(function.at)
    return call


def asarray(array, dtype=None):
    if isinstance(array, DeviceArray):
        return DeviceArray(np.asarray(array.data, dtype))
    return DeviceArray(np.array(array, dtype))


def asnumpy(array):
    if isinstance(array, DeviceArray):
        downloads.append((array.size, inspect.stack(0)[2].function if array.size > 5000 else ""))
    return np.array(unwrapped(array, host_allowed=True))


def bincount(x, weights=None, minlength=0):
    """Without weights CuPy calls CUB, whose memory is the bins times the blocks of threads."""
    counts = np.bincount(x, weights, minlength)
    assert weights is not None or len(counts) <= 1000, "too many bins for CUB's histogram"
    return counts


def gather(
    n_rows, offsets, indices, values, panel, scale, out, a, b, c, diagonal, current, previous
):
    """What the CUDA kernel does, through SciPy. An absent array is a null pointer."""
    values = values if values.ndim else np.ones(len(indices))
    total = sparse.csr_array((values, indices, offsets), (n_rows, len(panel))) @ panel
    total = (total.T * scale).T if scale.ndim else total
    if diagonal.ndim:
        total = a * total + (a * diagonal[:, None] + b) * current + (c * previous if c else 0)
    out[:] = total


def get_function(name):
    def launch(grid, block, arguments):
        arguments = unwrapped(arguments)
        real = np.float32 if "float" in name else np.float64
        kinds = [np.int64, np.int64, np.uint32, np.float64, *[real] * 9]
        for argument, kind in zip(arguments, kinds, strict=True):
            assert argument.flags.c_contiguous
            assert argument.dtype == kind or (argument.dtype == np.uintp and argument == 0)
        n_rows, offsets, _, _, panel, _, out = arguments[:7]
        width = int(name.rstrip(">").split()[-1])
        assert out.size == n_rows * width <= grid[0] * block[0]
        assert panel.size == len(panel) * width
        assert len(offsets) == n_rows + 1
        assert not np.shares_memory(panel, out)
        gather(*arguments)

    return launch


class CUDARuntimeError(RuntimeError):
    pass


runtime = SimpleNamespace(
    getDeviceCount=lambda: 1, memGetInfo=lambda: (2**33, 2**33), CUDARuntimeError=CUDARuntimeError
)
cupy = SimpleNamespace(
    **{name: on_device(getattr(np, name)) for name in FUNCTIONS.split()},
    asarray=asarray,
    array=lambda array, dtype=None, order="K": asarray(array, dtype).copy(order),
    asnumpy=asnumpy,
    bincount=on_device(bincount),
    cuda=SimpleNamespace(runtime=runtime),
    get_default_memory_pool=lambda: SimpleNamespace(free_bytes=lambda: 0),
    RawModule=lambda code, name_expressions: SimpleNamespace(get_function=get_function),
)
MODULES = {"cupy": cupy, "cupyx.scipy.special": SimpleNamespace(gammaln=on_device(special.gammaln))}
