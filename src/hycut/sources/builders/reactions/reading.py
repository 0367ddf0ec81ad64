"""Reading reactions: from Python objects, lines of equations, tables, SBML and JSON."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any
from xml.parsers import expat

from hycut.base.errors import InputError, quoted
from hycut.base.output import FilePath
from hycut.base.progress import notice
from hycut.sources.builders.reactions.equations import Named, Sides, has_arrow, parse_equation

if TYPE_CHECKING:
    from hycut.sources.files.streams import File


def read_reactions(network: Any, encoding: str | None) -> dict[Any, Sides]:
    """The reactions by name, from any of the forms that `reactions` takes."""
    if isinstance(network, str | os.PathLike):
        return _from_file(network, encoding)
    if hasattr(network, "reactions"):
        return {
            reaction.id: ([m.id for m in reaction.reactants], [m.id for m in reaction.products])
            for reaction in network.reactions
        }
    if not isinstance(network, Iterable) or hasattr(network, "columns"):
        raise InputError(
            f"Expected a path or a list or mapping of reactions, not {quoted(network)}."
        )
    if isinstance(network, Mapping) and network:
        return {name: _parsed(reaction, name)[1] for name, reaction in network.items()}
    return _by_name((_parsed(reaction, n) for n, reaction in enumerate(network, 1)), "The list")


def _parsed(reaction: Any, name: object) -> Named:
    where = f"Reaction {quoted(name)}"
    if isinstance(reaction, str):
        return parse_equation(reaction, where)
    pair = isinstance(reaction, tuple | list) and len(reaction) == 2
    if not pair or any(isinstance(s, str) or not isinstance(s, Iterable) for s in reaction):
        raise InputError(
            f"{where} must be like 'A + B -> C' or (['A', 'B'], ['C']), not {quoted(reaction)}."
        )
    return "", (list(reaction[0]), list(reaction[1]))


def _from_file(path: FilePath, encoding: str | None) -> dict[str, Sides]:
    from hycut.sources.files.names import suffix_of
    from hycut.sources.files.streams import File

    file = File(path, encoding)
    start = file.start.removeprefix(b"\xef\xbb\xbf").lstrip()
    if re.match(rb"<[?!a-zA-Z]", start):
        found: Iterable[Named] = _from_sbml(file)
    elif start.startswith(b"{") or suffix_of(path) == ".json":
        found = _from_json(file)
    elif file.container != "text" or suffix_of(path) in (".csv", ".tsv", ".tab"):
        found = _from_table(file)
    else:
        found = _from_lines(file)
    return _by_name(found, file.name)


def _by_name(found: Iterable[Named], source: str) -> dict[str, Sides]:
    """Reactions by their distinct names. Those without one are numbered from "1"."""
    named: dict[str, Sides] = {}
    for number, (name, sides) in enumerate(found, 1):
        if named.setdefault(name or str(number), sides) is not sides:
            raise InputError(f"{source} has two reactions named {quoted(name or str(number))}.")
    if not named:
        raise InputError(f"{source} holds no reactions.")
    return named


def _from_lines(file: "File") -> Iterator[Named]:
    for number, line in enumerate(file.text().splitlines(), 1):
        if text := re.split(r"^\s*#|\s#(?:\s|$)", line.decode())[0].strip():
            yield parse_equation(text, f"{file.name}, line {number:,}")


def _from_table(file: "File") -> Iterator[Named]:
    """The equations are the column with most arrows, and their names the first other one."""
    from hycut.sources.files.options import Options
    from hycut.sources.layout.header import Evidence
    from hycut.sources.layout.settle import Expected
    from hycut.sources.tables.side_files import read_columns

    expected = Expected((), Evidence.NONE, 1, known=lambda cells: any(map(has_arrow, cells)))
    columns = read_columns(file, Options(), expected)
    cells = [column.to_pylist() for column in columns.table.columns]
    equations = cells.pop(max(range(len(cells)), key=lambda i: sum(map(has_arrow, cells[i]))))
    names = cells[0] if cells and len(set(cells[0])) == len(equations) else None
    if skipped := equations.count(None):
        notice(f"{file.name}: skipped {skipped:,} of its rows, which have no equation.")
    for row, text in enumerate(equations):
        if text:
            name, sides = parse_equation(text, columns.where(row))
            yield name or (names and names[row]) or "", sides


def _from_json(file: "File") -> list[Named]:
    """COBRA's form, with signed coefficients under "metabolites", or one with two lists."""

    def sides(reaction: Any) -> Sides:
        if "substrates" not in reaction:
            amounts = reaction["metabolites"].items()
            return [m for m, n in amounts if n < 0], [m for m, n in amounts if n > 0]
        if not all(isinstance(reaction[side], list | dict) for side in ("substrates", "products")):
            raise TypeError
        return list(reaction["substrates"]), list(reaction["products"])

    text = file.text()
    try:
        return [(str(r.get("id", "")), sides(r)) for r in json.loads(text)["reactions"]]
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name}, line {error.lineno:,}: not JSON: {error.msg}.") from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError(
            f'{file.name} needs a list of "reactions", each with "substrates" and "products", '
            'or with coefficients under "metabolites".'
        ) from None


def _from_sbml(file: "File") -> list[Named]:
    """Modifiers, such as enzymes, are on neither side and are left out."""
    found: list[Named] = []
    within: list[str] = []
    lists = {"listOfReactants": 0, "listOfProducts": 1}

    def enter(tag: str, attributes: dict[str, str]) -> None:
        within.append(tag := tag.rpartition(":")[2])
        if within[0] != "sbml":
            raise InputError(f"{file.name} is XML but not SBML: it starts with {quoted(tag)}.")
        # Annotations may hold any tags, so only the model's own list counts.
        if within[1:4] == ["model", "listOfReactions", "reaction"]:
            if len(within) == 4:
                found.append((attributes.get("id") or attributes.get("name", ""), ([], [])))
            elif len(within) == 6 and within[4] in lists and tag.endswith("Reference"):
                if not (species := attributes.get("species") or attributes.get("specie")):
                    raise InputError(f"{file.name}, line {parser.CurrentLineNumber:,}: no species.")
                found[-1][1][lists[within[4]]].append(species)

    def refuse_doctype(*_: Any) -> None:
        raise InputError(f"{file.name} has a DOCTYPE, which SBML never needs. Remove it.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, lambda _: within.pop()
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(file.data(), True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{file.name} is not well-formed XML: {error}.") from None
    # BiGG and COBRApy add these prefixes in SBML alone, where an id may not start with a digit.
    if all(n[:2] == "R_" and all(m[:2] == "M_" for m in a + b) for n, (a, b) in found):
        return [(n[2:], ([m[2:] for m in a], [m[2:] for m in b])) for n, (a, b) in found]
    return found
