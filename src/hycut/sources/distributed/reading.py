"""`read` on many ranks: the ordinary readers on a part each, and then common numbers."""

import os
import shlex
from collections import Counter
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from hycut.base.arrays import Array
from hycut.base.arrow import Arrow, counting
from hycut.base.backends.mpi.backend import DistributedHypergraph
from hycut.base.backends.mpi.collectives import even_bounds, owned_range, pooled, together
from hycut.base.backends.mpi.layout import balanced_bounds
from hycut.base.errors import InputError
from hycut.base.progress import progress
from hycut.base.rows import Rows
from hycut.sources.distributed.assembly import assembled
from hycut.sources.distributed.binary import read_binary_part
from hycut.sources.distributed.exchange import Route, grouped, moved
from hycut.sources.distributed.files import FilePart, UnsplittableError
from hycut.sources.distributed.numbering import as_vertices, by_appearance, of_one_type
from hycut.sources.files.names import unpacked_name
from hycut.sources.files.options import Options, amended
from hycut.sources.formats.choice import check_not_empty, format_to_read, plain_columns
from hycut.sources.formats.edge_list import announce_comments, members
from hycut.sources.formats.membership.pins import Pins, announce, edge_weights
from hycut.sources.formats.membership.reading import check_not_lists, expected, load, read_pins
from hycut.sources.layout.settle import settle, settle_list
from hycut.sources.tables.cells import Coded, Where
from hycut.sources.tables.delimited import open_delimited
from hycut.sources.tables.numbers import marks_that_fit, plain_floats
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.ragged import read_lines
from hycut.sources.tables.table import by_row


def read_part(source: Any, format: str | None, options: Options, mpi: Any) -> Any:
    """This rank's part of the hypergraph in a file. Any rank's error is raised on all."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            "Only a file can be read in parts. If every rank has the whole hypergraph, read it "
            "without a back end, and give the back end to cluster or embed."
        )
    if options.name or options.edge_name or options.profile:
        raise InputError("Names and profiles are not read in parts. Leave out either those or MPI.")
    progress(f"Reading {source}")
    try:
        with together(mpi.comm):
            file = FilePart(source, options.encoding, mpi.comm)
            found = format_to_read(file, format, options)
            if found not in _READERS:
                raise UnsplittableError(f"{file.name} has the format {found!r}")
        part = _READERS[found](file, options, mpi)
    except UnsplittableError as error:
        raise InputError(
            f"{error}, so it cannot be read in parts. Convert it on one machine, and read the "
            f"result:\n    {_conversion(source, format, options, error.suffix)}"
        ) from None
    check_not_empty(file.name, found, part.n_vertices)
    return part


def _conversion(source: Any, format: str | None, options: Options, suffix: str) -> str:
    given: dict[str, Any] = {"format": format} if format else {}
    for field in fields(options):
        if (value := getattr(options, field.name)) != field.default:
            given[field.name] = list(value) if isinstance(value, tuple) else value
    name = os.fspath(source)
    stem = unpacked_name(name).stem
    target = Path(name).with_name(stem + suffix) if Path(name).is_file() else Path("input" + suffix)
    while target.exists():
        target = target.with_stem(f"{target.stem}-converted")
    return shlex.join(amended(["hycut", "convert", name, str(target)], given))


def _read_list(file: FilePart, options: Options, mpi: Any) -> DistributedHypergraph:
    with together(mpi.comm):
        if file.container != "text" or options.id is not None:
            raise UnsplittableError(f"{file.name} is a list with ids, or is not text")
        layout = file.take_lines(lambda whole: settle_list(whole, options))
        lines = read_lines(file, layout)
        offsets, vertices, _ = members(file.name, lines, layout, options)
    announce_comments(file.name, mpi.comm.allreduce(lines.n_comments))
    pins, vertex_ids, n_vertices = _numbered(mpi.comm, file.name, vertices)
    own = owned_range(mpi.comm, len(offsets) - 1)
    edges = Rows(offsets, pins, n_vertices)
    return assembled(mpi, file.name, edges, None, vertex_ids, counting(len(own), own.start))


def _read_membership(file: FilePart, options: Options, mpi: Any) -> DistributedHypergraph:
    """An edge's rows may lie anywhere, so each is sent to the rank that gets the edge."""
    comm = mpi.comm
    with together(comm), plain_columns(file.name):
        rows = _own_pins(file, options)
    negatives = [own for own in comm.allgather(rows.negative) if own[1]] or [("", 0)]
    skipped = sum(comm.allgather(rows.skipped), Counter[str]())
    announce(file.name, skipped, (negatives[0][0], sum(count for _, count in negatives)))
    numbers, edge_ids, n_edges = by_appearance(
        comm, "edges", of_one_type(comm, file.name, rows.edges.distinct)
    )
    owners = numbers.take(rows.edges.codes)
    pins, vertex_ids, n_vertices = _numbered(comm, file.name, rows.vertices)
    n_rows = comm.allreduce(len(owners))
    with together(comm):
        if comm.rank == 0:
            check_not_lists(rows, options, n_vertices, n_edges, n_rows)

    bounds = balanced_bounds(comm, owners, n_edges, comm.size, 1)
    route, edge_ids = Route.by_bounds(comm, owners, bounds), moved(comm, edge_ids, bounds)
    owners = route.there(owners) - np.uint32(bounds[comm.rank])
    weights = None
    if rows.weight is not None:
        weights, fault = edge_weights(route.there(rows.weight), owners, len(edge_ids))
        _raise_at_source(route, fault, rows.where)
    values = None if rows.pin_weight is None else route.there(rows.pin_weight)
    pins = route.there(pins)
    del rows, route, numbers
    order, offsets = grouped(owners, len(edge_ids))
    edges = Rows(offsets, pins[order], n_vertices, None if values is None else values[order])
    del owners, order, pins
    return assembled(mpi, file.name, edges, weights, vertex_ids, edge_ids)


def _own_pins(file: FilePart, options: Options) -> Pins:
    if file.container == "text":
        layout = file.take_lines(lambda whole: settle(whole, options, expected(options)))
        loaded = load(open_delimited(file, layout), options)
    else:
        loaded = load(open_table(file, options), options)
    before = sum(pooled(file.comm, len(loaded.columns["vertex"]))[: file.comm.rank])
    if file.container != "text":
        loaded = loaded._replace(table=replace(loaded.table, where=by_row(file.name, before)))
    decimals: dict[str, str | None] = {}
    for role in (role for role in ("weight", "pin_weight") if role in loaded.columns):
        cells = loaded.columns[role]
        if not all(pooled(file.comm, plain_floats(cells) is not None)):
            marks = set.intersection(*pooled(file.comm, marks_that_fit(cells)))
            decimals[role] = None if len(marks) == 2 else min(marks, default=".")
    return read_pins(loaded, options, None, before, decimals)


def _numbered(comm: Any, name: str, vertices: Coded) -> tuple[Array, Arrow, int]:
    """The cells' numbers in the whole, this rank's even share of the ids, and how many exist."""
    numbers, ids, size = as_vertices(comm, of_one_type(comm, name, vertices.distinct))
    return numbers.take(vertices.codes), moved(comm, ids, even_bounds(size, comm.size)), size


def _raise_at_source(route: Route, fault: tuple[int, str] | None, where: Where) -> None:
    """If a row that arrived is at fault, let the rank that read it name its line."""
    comm = route.comm
    faults = comm.allgather(fault)
    if not any(faults):
        return
    finders = np.full(route.arriving.sum(), -1, np.int32)
    if fault:
        finders[fault[0]] = comm.rank
    finders = route.back(finders)
    with together(comm):
        for row in np.flatnonzero(finders >= 0)[:1].tolist():
            raise InputError(f"{where(row)} {faults[finders[row]][1]}")


_READERS = {"membership": _read_membership, "list": _read_list, "binary": read_binary_part}
