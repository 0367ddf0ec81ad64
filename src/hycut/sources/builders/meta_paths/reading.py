"""Networks with several types of node, from tables, pairs and matrices."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hycut.base.arrays import Array
from hycut.base.errors import InputError, choose, quoted
from hycut.base.id_sets import positions_in, union
from hycut.base.ids import Ids
from hycut.base.progress import notice
from hycut.base.validation import checked_weights
from hycut.sources.builders.inputs import numbered
from hycut.sources.builders.meta_paths.chains import Network, product
from hycut.sources.builders.meta_paths.syntax import Link, type_key

_TABLE_OPTIONS = "header", "split", "separator", "decimal", "sheet", "encoding"


class _Part(NamedTuple):
    """Links from one source, between the ids that it knows."""

    link: Link
    ids: tuple[Ids, Ids]
    matrix: Any
    weighted: bool


class _Named(NamedTuple):
    """The ids that a column names, as codes or -1, and the row of each if cells hold lists."""

    ids: Ids
    codes: Array
    rows: Array | None
    n_rows: int

    def matrix(self) -> Any:
        """Which row names which id."""
        named = np.flatnonzero(self.codes >= 0)
        places = named if self.rows is None else self.rows[named], self.codes[named]
        return sparse.csr_array((np.ones(len(named)), places), (self.n_rows, len(self.ids))).sign()


def load_network(network: Any, links: Iterable[Link], **options: Any) -> Network:
    """The `links` of a network as `hycut.builders.meta_path` takes it."""
    for name in options:
        choose("option", name, dict.fromkeys(_TABLE_OPTIONS))
    wanted = dict.fromkeys(links)
    wanted |= dict.fromkeys(Link(*link[::-1]) for link in list(wanted))
    if isinstance(network, Mapping) and all(isinstance(key, tuple) for key in network):
        if options := {name: value for name, value in options.items() if value is not None}:
            raise InputError(f"The option {next(iter(options))} is for tables only.")
        parts, offered = list(_from_mapping(network, wanted)), list(network)
    else:
        single = isinstance(network, str | os.PathLike) or not isinstance(network, Sequence)
        parts, offered = _from_tables([network] if single else network, wanted, options)
    given = {frozenset(part.link) for part in parts}
    for link in wanted:
        if frozenset(link) not in given:
            sources = "; ".join(", ".join(map(quoted, names[:12])) for names in offered[:12])
            raise InputError(
                f"Nothing links {quoted(link.source)} to {quoted(link.target)}. "
                f"The network's types are: {sources or 'none'}."
            )
    return _merged(parts)


def _from_mapping(network: Mapping[Any, Any], wanted: Mapping[Link, None]) -> Iterator[_Part]:
    for key, given in network.items():
        if len(key) != 2:
            raise InputError(f"A key is two types, like ('paper', 'author'), not {quoted(key)}.")
        if (link := Link(*map(type_key, key))) not in wanted:
            continue

        def name(_: int, key: Any = key) -> str:
            return f"A link of {quoted(key)}"

        if sparse.issparse(given) and given.ndim == 2:
            matrix = sparse.coo_array(given, copy=True)
            matrix.data = checked_weights(matrix.data, matrix.nnz, "link", name).copy()
            yield _Part(
                link, (Ids(range(given.shape[0])), Ids(range(given.shape[1]))), matrix, True
            )
            continue
        sources, targets, *weights = _columns_of_rows(key, given)
        (row_ids, rows), (column_ids, columns) = numbered(sources), numbered(targets)
        values = checked_weights(weights[0], len(rows), "link", name) if weights else None
        entries = np.ones(len(rows)) if values is None else values, (rows, columns)
        matrix = sparse.coo_array(entries, shape=(len(row_ids), len(column_ids)))
        yield _Part(link, (row_ids, column_ids), matrix, bool(weights))


def _columns_of_rows(key: Any, rows: Any) -> list[Any]:
    if isinstance(rows, np.ndarray):
        # Anything else may be a dense matrix.
        pairs = rows.shape[1:] == (2,) and rows.dtype.kind not in "bf"
        if pairs and not (rows.dtype.kind in "iu" and ((rows == 0) | (rows == 1)).all()):
            return list(rows.T)
    elif isinstance(rows, Iterable) and not isinstance(rows, Mapping):
        rows = list(rows)
        if set(map(type, rows)) <= {tuple, list} and set(map(len, rows)) in ({2}, {3}):
            return [list(map(itemgetter(place), rows)) for place in range(len(rows[0]))]
    raise InputError(
        f"The links of {quoted(key)} must be a list of pairs of ids, each perhaps with a weight, "
        "or a SciPy sparse matrix."
    )


def _from_tables(
    sources: Sequence[Any], wanted: Mapping[Link, None], options: dict[str, Any]
) -> tuple[list[_Part], list[Any]]:
    from hycut.sources.files.options import Options
    from hycut.sources.tables.opening import open_table

    parts, offered, settings = [], [], replace(Options(**options), header=True)
    for source in sources:
        table = open_table(source, settings)
        offered.append([name for name in table.names if name])
        # pandas calls the second of two like columns "paper.1".
        keys = [type_key(name.removesuffix(".1")) for name in table.names]
        pairs = [
            (i, j)
            for (i, a), (j, b) in combinations(enumerate(keys[:1000]), 2)
            if Link(a, b) in wanted
        ]
        if not pairs:
            notice(f"{table.name} has no two columns that the path links, and is left out.")
            continue
        if twice := [keys[i] for p in pairs for i in p if keys.count(keys[i]) > 1 < len(pairs)]:
            raise InputError(
                f"{table.name} has several columns of {quoted(twice[0])}. Give links within one "
                "type a table of their own, with two such columns."
            )
        used = sorted({position for pair in pairs for position in pair})
        weighing = [keys.index("weight")] if "weight" in keys else []
        cells = dict(zip(used + weighing, table.load(used + weighing), strict=True))
        columns = {i: _named(table, cells[i], settings.split) for i in used}
        weights = None
        if weighing and weighing[0] not in used:
            weights = _row_weights(table, cells[weighing[0]], columns.values(), settings.decimal)
        for i, j in pairs:
            left, right = columns[i], columns[j]
            matrix = _links(left, right, np.ones(left.n_rows) if weights is None else weights)
            link = Link(keys[i], keys[j])
            parts.append(_Part(link, (left.ids, right.ids), matrix, weights is not None))
    return parts, offered


def _named(table: Any, cells: Any, split: str | None) -> _Named:
    from hycut.sources.tables.cells import encode
    from hycut.sources.tables.lists import exploded, holds_lists

    items, rows = exploded(cells, split, table) if split or holds_lists(cells) else (cells, None)
    coded = encode(items).ascending_if_whole()
    return _Named(Ids(coded.distinct), coded.codes, rows, len(cells))


def _links(left: _Named, right: _Named, weights: Array) -> Any:
    """Each row's weight for every id that it names on the left with every one on the right."""
    if left.rows is not None or right.rows is not None:
        weighted = sparse.diags_array(weights) @ right.matrix()
        return product(left.matrix().T.tocsr(), weighted, "Shorten the lists in the cells.").tocoo()
    both = (left.codes >= 0) & (right.codes >= 0)
    kept = slice(None) if both.all() else both
    entries = weights[kept], (left.codes[kept], right.codes[kept])
    return sparse.coo_array(entries, shape=(len(left.ids), len(right.ids)))


def _row_weights(table: Any, cells: Any, columns: Iterable[_Named], decimal: str | None) -> Array:
    from hycut.sources.tables.numbers import to_floats

    linking = sum(np.diff(column.matrix().indptr).clip(max=1) for column in columns) > 1
    weights = np.where(linking, to_floats(cells, table.where, decimal), 0.0)
    return checked_weights(weights, len(weights), "link", lambda row: f"{table.where(row)}: a link")


def _merged(parts: list[_Part]) -> Network:
    """Number each type's ids once, and add up the parts of each link."""
    by_type: dict[str, dict[Ids, None]] = {}
    for part in parts:
        for kind, own in zip(part.link, part.ids, strict=True):
            by_type.setdefault(kind, {})[own] = None
    ids: dict[str, Ids] = {}
    places: dict[Ids, Array] = {}
    for kind, owns in by_type.items():
        ids[kind], positions = _united(list(owns))
        places.update(zip(owns, positions, strict=True))

    matrices: dict[Link, Any] = {}
    for part in parts:
        link, back = part.link, Link(*part.link[::-1])
        # A type that only one list names keeps its numbers.
        rows, columns = (
            at if ids[kind] is own else places[own][at]
            for kind, own, at in zip(link, part.ids, part.matrix.coords, strict=True)
        )
        shape = len(ids[link.source]), len(ids[link.target])
        matrix = sparse.csr_array((part.matrix.data, (rows, columns)), shape=shape)
        if not part.weighted:
            matrix.data.fill(1)
        matrix = matrix.maximum(matrix.T) if link == back else matrix
        if link in matrices:
            matrix = matrices[link] + matrix if part.weighted else matrices[link].maximum(matrix)
        matrix.eliminate_zeros()
        matrices[link], matrices[back] = matrix, matrix.T.tocsr()
    return Network(ids, matrices)


def _united(owns: list[Ids]) -> tuple[Ids, list[Array]]:
    """All the ids, and where each list's are among them."""
    if len(owns) == 1:
        return owns[0], [np.arange(len(owns[0]))]
    if any(not isinstance(own.source, range | np.ndarray) for own in owns):
        from hycut.sources.tables.cells import encode_all, stacked

        both = stacked(encode_all(own.to_arrow() for own in owns)).ascending_if_whole()
        return Ids(both.distinct), np.split(both.codes, np.cumsum(list(map(len, owns)))[:-1])
    whole = reduce(union, owns)
    whole = whole if whole.array.dtype == object else Ids(np.sort(whole.array))
    return whole, [positions_in(whole, own) for own in owns]
