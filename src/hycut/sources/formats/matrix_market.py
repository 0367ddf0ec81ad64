"""Matrix Market files as incidence matrices. SciPy parses them."""

import io
import re
from typing import Any

import numpy as np

from hycut.base.arrow import counting, to_arrow
from hycut.base.errors import InputError
from hycut.base.hypergraph import Hypergraph
from hycut.base.incidence import unpack_matrix
from hycut.base.wording import counted
from hycut.sources.files.limits import check_declared
from hycut.sources.files.options import Options
from hycut.sources.files.streams import File, intact
from hycut.sources.files.text import first_mismatch, unix_lines
from hycut.sources.formats.batches import pin_batches
from hycut.sources.formats.matrices import ignores_values, not_weights, vertices_are_rows
from hycut.sources.tables.writing import delimited_lines

_OWN_COMMENT = b"% The rows are the vertices and the columns are the edges.\n"


def read(file: File, options: Options) -> Hypergraph:
    """Vertices and edges are numbered from "1". Values other than 0 and 1 are pin weights."""
    from scipy import sparse
    from scipy.io import mminfo, mmread

    data = re.sub(rb"(?i)\A\s*%%MatrixMarket", b"%%MatrixMarket", unix_lines(file.text()), count=1)
    with intact(file.name, "in Matrix Market format"):
        n_rows, n_columns, n_entries, layout, field, symmetry = mminfo(io.BytesIO(data))
    check_declared(file.name, "rows or columns", max(n_rows, n_columns), len(data))
    # A symmetric array stores under half of its entries, in two bytes or more each.
    if n_entries > len(data) + n_rows:
        raise InputError(f"{file.name} declares {n_entries:,} entries in {len(data):,} bytes.")
    if options.vertex is None and _OWN_COMMENT in data[:200]:
        by_row = True
    else:
        by_row = vertices_are_rows(
            options, f"{file.name} has {n_rows:,} rows, {n_columns:,} columns"
        )
    _check_lines(file.name, data, layout, field)
    if layout == "array" and symmetry != "general":
        _check_triangle(file.name, data, n_rows - (symmetry == "skew-symmetric"))
    # SciPy refuses a plus sign, which C's own reader takes.
    data = data.replace(b"+", b"")
    with intact(file.name, "in Matrix Market format"):
        matrix = sparse.coo_array(mmread(io.BytesIO(data), spmatrix=False))
    if ignores_values(options) or (matrix.data == 1).all():
        matrix.data = matrix.data != 0
    elif field == "complex":
        raise not_weights(f"{file.name} has complex values, which cannot be weights.")
    elif (wrong := ~((matrix.data >= 0) & (matrix.data < np.inf))).any():
        i = int(wrong.argmax())
        raise not_weights(
            f"{file.name} has {matrix.data[i]:g} in row {matrix.row[i] + 1}, column "
            f"{matrix.col[i] + 1}; weights must be finite and not negative."
        )
    edges, _ = unpack_matrix((matrix.T if by_row else matrix).tocsr())
    ids = counting(edges.n_columns), counting(edges.n_rows)
    arrays = edges.offsets, edges.indices
    return Hypergraph.from_arrays(*arrays, *ids, pin_weights=edges.values, copy=False)


def _check_lines(name: str, data: bytes, layout: str, field: str) -> None:
    """SciPy drops whatever follows the numbers that it expects, and so reads "2,5" as 2."""
    index = rb"\+?\d+"
    number = rb"(?i:[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?))"
    value = {"pattern": [], "complex": [number] * 2, "real": [number], "double": [number]}
    cells = [index] * 2 * (layout == "coordinate") + value.get(field, [rb"[-+]?\d+"])
    line = rb"[ \t]*(?:%b[ \t]*)?\n" % rb"[ \t]+".join(b"(?:%b)" % cell for cell in cells)
    header = re.match(rb"(?:[ \t]*(?:%[^\n]*)?\n)*[^\n]*\n", data)
    if (wrong := first_mismatch(data, line, header.end() if header else 0)) is not None:
        raise InputError(
            f"{name}, line {wrong:,}: expected an entry of a {field} matrix, "
            f"{counted(len(cells), 'number')} with spaces between."
        )


def _check_triangle(name: str, data: bytes, side: int) -> None:
    """SciPy fills a symmetric array that ends early with zeros."""
    found, needed = len(re.findall(rb"(?m)^[ \t]*[^%\s]", data)) - 1, side * (side + 1) // 2
    if found != needed:
        raise InputError(f"{name} has {found:,} of its {needed:,} entries. Is it cut off?")


def write(hypergraph: Hypergraph, stream: Any) -> None:
    """Write vertices x edges, with pin weights as the values."""
    field = "pattern" if hypergraph.pin_weights is None else "real"
    stream.write(f"%%MatrixMarket matrix coordinate {field} general\n".encode() + _OWN_COMMENT)
    stream.write(f"{hypergraph.n_vertices} {hypergraph.n_edges} {hypergraph.n_pins}\n".encode())
    for span, owners in pin_batches(hypergraph):
        columns = [hypergraph.pins[span] + np.uint32(1), owners + 1]
        columns += [] if hypergraph.pin_weights is None else [hypergraph.pin_weights[span]]
        stream.write(delimited_lines(list(map(to_arrow, columns)), " "))
