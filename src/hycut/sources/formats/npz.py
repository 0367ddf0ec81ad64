"""The sparse matrices that SciPy's `save_npz` writes."""

import io
import zipfile

from scipy import sparse

from hycut.base.hypergraph import Hypergraph
from hycut.sources.files.limits import check_declared, check_expansion
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File, intact
from hycut.sources.formats.matrices import from_matrix


def read(file: File, options: Options) -> Hypergraph:
    """The result is that of the matrix in memory. SciPy unpickles nothing."""
    data = io.BytesIO(file.data())
    with intact(file.name, "a sparse matrix from SciPy", KeyError, TypeError, MemoryError):
        size = sum(member.file_size for member in zipfile.ZipFile(data).infolist())
        check_expansion(file.name, file.size, size)
        data.seek(0)
        matrix = sparse.load_npz(data)
        check_declared(file.name, "rows or columns", max(matrix.shape), size)
        getattr(matrix, "check_format", bool)()
    return from_matrix(matrix, options)
