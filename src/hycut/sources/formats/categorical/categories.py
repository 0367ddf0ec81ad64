"""The edges that a table's columns make: one for each value, or for each range of numbers."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hycut.base.arrays import Array, offsets_of
from hycut.base.arrow import (
    TEXT,
    Arrow,
    joined,
    matches,
    texts,
    to_arrow,
    to_numpy,
)
from hycut.base.attributes import Attributes, Origin
from hycut.base.errors import InputError, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.base.id_sets import positions_as_text
from hycut.base.ids import Ids
from hycut.base.rows import Rows
from hycut.base.wording import listing
from hycut.sources.files.options import MISSING, AmbiguousError, Options
from hycut.sources.tables.cells import Coded, Where, encode_all
from hycut.sources.tables.numbers import (
    LEADING_ZERO,
    MAX_CODES,
    NO_NUMBER,
    are_blank,
    is_number,
    numbers_in,
)
from hycut.sources.tables.opening import open_table
from hycut.sources.tables.repeats import made_distinct

BINS = 5

# More words than this among numbers make a column categorical; fewer look like slips.
_MAX_STRAYS = 3

# How a count or a flag says that a row lacks something, and how a flag says that it has it.
_ABSENT, _PRESENT = r"(?i)^(0+([.,]0*)?|f(alse)?|no?)$", r"(?i)^(t(rue)?|y(es)?)$"

# It takes this many mostly empty columns for their zeros to drown the rest.
_MANY_SPARSE = 5

# Flags are sparse if more than this share say "no". For counts, any majority of zeros will do.
_SPARSE_FLAGS = 2 / 3

# The one edge of a sparse count is the range from here up.
_ABOVE_ZERO, _LEAST_POSITIVE = "> 0", np.array([np.finfo(float).smallest_subnormal])

_RANGE = r"(?:< |>= |in \[\S+, )([-+.e\d]+)\)?|> 0|is known"


def _row_number(row: int) -> str:
    return f"Row {row + 1:,}"


@dataclass(frozen=True)
class Feature:
    """The edges of one column: one for each of `values`, or for each range between `cuts`.

    In a sparse column, zero has no edge.
    """

    name: str
    values: Arrow
    cuts: Array | None = None
    is_sparse: bool = False

    @property
    def edge_ids(self) -> Arrow:
        """Such as "milk=1", or "age < 18" and "age in [18, 30)"."""
        return joined(self.name, "=" if self.cuts is None else " ", self.values)

    def edges_of(self, cells: Coded, where: Where, decimal: str | None) -> Array:
        """The edge of each cell, or -1."""
        if self.cuts is None:
            return np.append(self._positions(cells), -1)[cells.codes]
        numbers = numbers_in(cells, where, decimal)
        # A sparse count has no edge for its lowest range.
        ranges = self.cuts.searchsorted(numbers, "right") - (len(self.cuts) + 1 - len(self.values))
        return np.where(np.isnan(numbers), -1, ranges)

    def unseen(self, cells: Coded) -> Arrow:
        """The values that have no edge, though they say something."""
        if self.cuts is not None or self.is_sparse:
            return texts([])
        return cells.distinct.filter(to_arrow(self._positions(cells) < 0))

    def _positions(self, cells: Coded) -> Array:
        return positions_as_text(Ids(self.values), Ids(cells.distinct))


@dataclass(frozen=True)
class Categories:
    """The edges learnt from a table, onto which the rows of any like table can be mapped.

    Tables are mappings from column name to coded cells; `frame_columns` makes one.
    """

    features: tuple[Feature, ...]
    missing: tuple[str, ...] = MISSING
    decimal: str | None = None

    @classmethod
    def learn(
        cls,
        columns: Mapping[str, Coded],
        *,
        bins: int = BINS,
        missing: Iterable[str] = MISSING,
        decimal: str | None = None,
        where: Where = _row_number,
    ) -> Self:
        """One edge for each value, or for each of `bins` equally full ranges if continuous.

        Sparse counts and flags have an edge only for the rows that have something.
        """
        missing, features = tuple(missing), []
        present = {name: column.without(missing) for name, column in columns.items()}
        sparse = _sparse_columns(present) if bins else []
        for name, cells in present.items():
            if name in sparse:
                features.append(_presence(name, cells))
            elif bins and _is_continuous(name, cells, bins, missing, where):
                features.append(_binned(name, numbers_in(cells, where, decimal), bins))
            else:
                features.append(Feature(name, cells.distinct.cast(TEXT)))
        return cls(tuple(features), missing, decimal)

    @classmethod
    def of_edges(cls, edge_ids: Arrow, names: Collection[str], options: Options) -> Self:
        """The inverse of `edge_ids`, for whichever of the columns `names` those edges came from."""
        features = []
        for name in names:
            own = to_numpy(pc.starts_with(edge_ids, name))
            for longer in (other for other in names if other.startswith(f"{name}=")):
                own = own & ~to_numpy(pc.starts_with(edge_ids, longer))
            rests = pc.utf8_slice_codeunits(edge_ids.filter(to_arrow(own)), len(name))
            values, ranges = (
                pc.utf8_slice_codeunits(rests.filter(to_arrow(matches(rests, start))), 1)
                for start in ("^=", f"^ ({_RANGE})$")
            )
            if len(ranges):
                features.append(Feature(name, ranges, _cuts_of(ranges.to_pylist())))
            elif len(values):
                features.append(
                    Feature(name, values, is_sparse=matches(values, _PRESENT).all().item())
                )
        return cls(tuple(features), options.missing_marks, options.decimal)

    @property
    def edge_ids(self) -> Arrow:
        """The ids of all features' edges, no two alike."""
        named = [feature.edge_ids for feature in self.features]
        return made_distinct(pa.concat_arrays([texts([]), *named]))[0]

    def apply(self, columns: Mapping[str, Coded], where: Where = _row_number) -> Rows:
        """The edges of each row. A missing value, or one that was not learnt, joins nothing."""
        first = offsets_of(np.array([len(feature.values) for feature in self.features], int))
        n_rows = max((len(cells.codes) for cells in columns.values()), default=0)
        edges = np.empty((len(self.features), n_rows), np.int32)
        for i, feature in enumerate(self.features):
            if feature.name not in columns:
                raise InputError(f"The table has no column {quoted(feature.name)}.")
            cells = columns[feature.name].without(self.missing)
            own = feature.edges_of(cells, where, self.decimal)
            edges[i] = np.where(own < 0, -1, own + first[i])
        joins = edges.T >= 0
        return Rows(offsets_of(joins.sum(axis=1)), edges.T[joins], int(first[-1]))

    def hypergraph(
        self, edges_of_rows: Rows, vertices: Any = None, attributes: Attributes | None = None
    ) -> Hypergraph:
        """The hypergraph for the result of `apply`. By default the vertices are 0, 1, 2, ..."""
        by_edge = edges_of_rows.transposed()
        vertices = range(edges_of_rows.n_rows) if vertices is None else vertices
        arrays = by_edge.offsets, by_edge.indices
        attributes = (
            Attributes(origin=Origin(categorical=True)) if attributes is None else attributes
        )
        return Hypergraph.from_arrays(
            *arrays, vertices, self.edge_ids, attributes=attributes, copy=False
        )


def frame_columns(frame: Any) -> dict[str, Coded]:
    """The columns of a pandas, Polars or Arrow table, or of a dict, as `Categories` takes them."""
    table = open_table(frame, Options())
    everything = range(len(table.names))
    return by_name(list(map(table.label, everything)), encode_all(table.load(everything)))


def by_name(names: list[str], columns: Sequence[Coded]) -> dict[str, Coded]:
    """The columns under their names, made distinct."""
    return dict(zip(made_distinct(texts(names))[0].to_pylist(), columns, strict=True))


def _sparse_columns(columns: Mapping[str, Coded]) -> list[str]:
    """The counts and flags that are mostly zero, if the table's counts and flags are sparse.

    Rows are then alike for what they have: any two of them lack nearly all the same things. In a
    dense table, such as a questionnaire, a shared "no" says as much as a shared "yes".
    """
    mostly_zero, surplus = [], 0.0
    for name, cells in columns.items():
        values = cells.distinct.cast(TEXT)
        if not (absent := matches(values, _ABSENT)).any():
            continue
        is_count = is_number(values) & ~matches(values, f"^[-\u2212]|{LEADING_ZERO}")
        is_flag = absent | matches(values, _PRESENT)
        if any((kind | matches(values, NO_NUMBER)).all() for kind in (is_count, is_flag)):
            counts = np.bincount(cells.codes + 1)[1:]
            share = 0.5 if np.count_nonzero(is_count & ~absent) > 1 else _SPARSE_FLAGS
            surplus += counts[absent].sum() - share * counts.sum()
            mostly_zero += [name] * bool(2 * counts[absent].sum() > counts.sum())
    return mostly_zero if surplus > 0 and len(mostly_zero) >= _MANY_SPARSE else []


def _presence(name: str, cells: Coded) -> Feature:
    values = cells.distinct.cast(TEXT)
    values = values.filter(to_arrow(~matches(values, _ABSENT) & ~matches(values, NO_NUMBER)))
    if is_number(cells.distinct.cast(TEXT)).any():
        return Feature(name, texts([_ABOVE_ZERO]), _LEAST_POSITIVE, is_sparse=True)
    return Feature(name, values, is_sparse=True)


def _cuts_of(ranges: list[str]) -> Array:
    if ranges == [_ABOVE_ZERO]:
        return _LEAST_POSITIVE
    return np.unique([float(end) for one in ranges for end in re.findall(_RANGE, one) if end])


def _is_continuous(
    name: str, cells: Coded, bins: int, missing: Sequence[str], where: Where
) -> bool:
    values = cells.distinct.cast(TEXT)
    if is_number(values[:100]).sum() * 2 < len(values[:100]) - _MAX_STRAYS:
        return False
    numeric = is_number(values)
    strays = np.flatnonzero(~numeric & ~are_blank(values, ~numeric))
    numbers = values.filter(to_arrow(numeric))
    if len(numbers) <= bins or len(strays) > _MAX_STRAYS:
        return False
    if matches(numbers, LEADING_ZERO).any():
        return False
    if len(numbers) <= MAX_CODES and not matches(numbers, r"[.,]\d*[1-9]").any():
        return False
    if len(strays):
        words = values.take(to_arrow(strays)).to_pylist()
        raise AmbiguousError(
            f"{where(int((cells.codes == strays[0]).argmax()))}: column {quoted(name)} holds "
            f"numbers but also {listing(words)}.",
            {
                "If that means missing": {"missing": [*missing, *words]},
                "To take every number for a category": {"bins": 0},
            },
        )
    return True


def _binned(name: str, numbers: Array, bins: int) -> Feature:
    numbers = np.sort(numbers[~np.isnan(numbers)])
    cuts = numbers[np.arange(1, bins) * len(numbers) // bins]
    # A value so common that it spans a whole bin, often 0, gets a range to itself.
    common = cuts[cuts == np.append(numbers[0], cuts[:-1])]
    after = numbers[np.minimum(numbers.searchsorted(common, "right"), len(numbers) - 1)]
    # The cuts are what their marks say, so that the ranges can be told from the ids of their edges.
    cuts = np.unique([float(f"{cut:.15g}") for cut in np.append(cuts, after)])
    cuts = cuts[cuts > numbers[0]]
    marks = [f"{cut:.15g}" for cut in cuts]
    inner = [f"in [{low}, {high})" for low, high in pairwise(marks)]
    ranges = [f"< {marks[0]}", *inner, f">= {marks[-1]}"] if marks else ["is known"]
    return Feature(name, texts(ranges), cuts)
