"""The CUDA back end: on a GPU if there is one, and always on a stand-in for CuPy."""

import ctypes
import shutil
import subprocess
import sys
from importlib.resources import files

import fake_cupy
import numpy as np
import pytest
from backend_checks import CHECKS, awkward
from scipy import sparse

import hycut

SOURCE = files("hycut.base.backends.cuda").joinpath("gather.cu").read_text()


def forget_backend():
    for name in [name for name in sys.modules if name.startswith("hycut.base.backends.cuda.")]:
        del sys.modules[name]


@pytest.fixture
def stand_in(monkeypatch):
    forget_backend()
    for name, module in fake_cupy.MODULES.items():
        monkeypatch.setitem(sys.modules, name, module)
    yield fake_cupy
    forget_backend()


@pytest.mark.parametrize("check", CHECKS)
def test_on_a_gpu(check):
    if not pytest.importorskip("cupy").is_available():
        pytest.skip("needs a GPU")
    check("cuda")


@pytest.mark.parametrize("check", CHECKS)
def test_on_the_stand_in(stand_in, check):
    check("cuda")


@pytest.mark.parametrize("k", [4, None])
def test_on_the_quick_path_only_samples_and_the_labels_leave_the_device(stand_in, k):
    hg = hycut.planted(clusters=4, vertices=10_000, inside_edges=15_000, across_edges=5000)[0]
    stand_in.downloads.clear()
    hycut.cluster(hg, k, backend="cuda")
    assert [caller for size, caller in stand_in.downloads if size >= 40_000] == ["cluster"]


def test_a_warm_start_and_the_users_preconditioner(stand_in):
    hg = awkward()
    expected = hycut.eigenpairs(hycut.laplacian(hg), 7)
    solver = hycut.solvers.Lobpcg(preconditioner=lambda block: 2 * block)
    laplacian = hycut.laplacian(hg, backend="cuda")
    found = hycut.eigenpairs(laplacian, 7, solver=solver, start=expected.vectors[:, :5])
    assert np.allclose(found.values, expected.values, atol=1e-9)


def test_no_cupy(monkeypatch):
    forget_backend()
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(hycut.HycutError, match=r"pip install .*\[cuda\]"):
        hycut.cluster(hycut.Hypergraph([[0, 1]]), 1, backend="cuda")


def test_no_gpu(stand_in, monkeypatch):
    def fail():
        raise stand_in.CUDARuntimeError("cudaErrorNoDevice")

    monkeypatch.setattr(stand_in.runtime, "getDeviceCount", fail)
    with pytest.raises(hycut.InputError, match=r"no GPU \(cudaErrorNoDevice\)"):
        hycut.cluster(hycut.Hypergraph([[0, 1]]), 1, backend="cuda")


def test_too_little_device_memory(stand_in, monkeypatch):
    monkeypatch.setattr(stand_in.runtime, "memGetInfo", lambda: (2**28, 2**28))
    with pytest.raises(hycut.LimitError, match=r"on the GPU needs about .* 0\.2 GiB are available"):
        hycut.embed(hycut.planted(vertices=2000)[0], 2000, backend="cuda")


def test_the_kernel_compiles_for_a_gpu(stand_in):
    nvrtc = pytest.importorskip("cuda.bindings.nvrtc")
    from hycut.base.backends.cuda.device import KERNELS

    program = nvrtc.nvrtcCreateProgram(SOURCE.encode(), b"gather.cu", 0, [], [])[1]
    for name in KERNELS.values():
        nvrtc.nvrtcAddNameExpression(program, name.encode())
    status = nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=sm_90"])[0]
    assert status == nvrtc.nvrtcResult.NVRTC_SUCCESS


# The kernel's threads do not interact, so a loop over them on the CPU does what a GPU would.
ON_THE_CPU = """
#define __global__
struct { unsigned x; } blockIdx, blockDim = {256}, threadIdx;
%s
typedef double* P;
extern "C" void launch(long long n, long long* offsets, unsigned* indices, P values, P panel,
                       P scale, P out, P abc, P diagonal, P current, P previous) {
    for (blockIdx.x = 0; blockIdx.x * 256 < n * 16; ++blockIdx.x)
        for (threadIdx.x = 0; threadIdx.x < 256; ++threadIdx.x)
            gather<double, 16>(n, offsets, indices, values, panel, scale, out,
                               abc[0], abc[1], abc[2], diagonal, current, previous);
}
"""


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_the_kernel_text_computes_the_product(tmp_path):
    compiler = ["c++", "-shared", "-fPIC", "-x", "c++", "-", "-o", tmp_path / "gather.so"]
    subprocess.run(compiler, input=ON_THE_CPU % SOURCE, text=True, check=True)
    library, rng = ctypes.CDLL(str(tmp_path / "gather.so")), np.random.default_rng(0)
    matrix = sparse.random_array((37, 50), density=0.1, format="csr", rng=rng)
    (scale, diagonal), (current, previous) = rng.random((2, 37)), rng.random((2, 37, 16))
    panel, abc = rng.random((50, 16)), np.array([2.0, 3.0, 5.0])

    def launch(*arrays):
        arrays = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), *arrays
        library.launch(ctypes.c_int64(37), *(a if a is None else a.ctypes for a in arrays))

    product = scale[:, None] * (matrix @ panel)
    expected = 2 * (product + diagonal[:, None] * current) + 3 * current + 5 * previous
    launch(matrix.data, panel, scale, previous, abc, diagonal, current, previous)
    assert np.allclose(previous, expected)
    launch(None, panel, None, previous, abc, None, None, None)
    assert np.allclose(previous, (matrix != 0) @ panel)
