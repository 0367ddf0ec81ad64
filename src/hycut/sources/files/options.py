"""The options that readers take, and the error that asks for one."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from hycut.base.errors import InputError, quoted, whole_number

# A column's name, or its position from 1.
Column = str | int

Choices = Mapping[str, Mapping[str, Any]]

# What stands for a missing value by default, besides an empty cell.
MISSING = ("?",)

_ESCAPES: dict[str | None, str] = {"\\t": "\t", "tab": "\t", "\\n": "\n", "space": " "}


@dataclass(frozen=True)
class Options:
    """The keyword arguments of `hycut.read`, which documents them."""

    vertex: Column | None = None
    edge: Column | None = None
    weight: Column | None = None
    pin_weight: Column | None = None
    skip_negative: bool = False
    name: Column | None = None
    edge_name: Column | None = None
    profile: tuple[Column, ...] = ()
    split: str | None = None
    edge_split: str | None = None
    id: Column | None = None
    ignore: tuple[Column, ...] = ()
    missing: tuple[str, ...] | None = None
    bins: int | None = None
    like: Any = None
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        tidied = {name: several(getattr(self, name)) for name in ("ignore", "profile")}
        if self.missing is not None:
            tidied["missing"] = tuple(map(str, several(self.missing)))
        marks = {name: getattr(self, name) for name in ("split", "edge_split", "separator")}
        vars(self).update(tidied, **{name: _ESCAPES.get(own, own) for name, own in marks.items()})
        if self.bins is not None:
            whole_number("bins", self.bins, least=0)
        if self.separator is not None and not re.fullmatch(r'[^"\r\n\0]+', self.separator):
            raise InputError(
                f"The separator must be like ';' or '::', not {quoted(self.separator)}."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {quoted(self.decimal)}.")

    @property
    def missing_marks(self) -> tuple[str, ...]:
        return MISSING if self.missing is None else self.missing


def is_position(column: Column) -> bool:
    """Whether `column` may be a position rather than a name."""
    return str(column).isdecimal() and len(str(column)) < 10


def several(values: Any) -> tuple[Any, ...]:
    """An option that may be given once or many times."""
    if values is None:
        return ()
    return (values,) if isinstance(values, str | int) else tuple(values)


class AmbiguousError(InputError):
    """The input can be read in several ways. `choices` maps each way to the options for it.

    The message spells the options as Python's keywords; `as_commands` spells them for a shell.
    `outcomes` says what each way gave when it was tried.
    """

    def __init__(self, problem: str, choices: Choices, outcomes: Mapping[str, str] = {}) -> None:
        super().__init__(problem, choices, outcomes)
        self.problem, self.choices, self.outcomes = problem, choices, outcomes

    def __str__(self) -> str:
        return self._listed(lambda own: ", pass " + ", ".join(f"{k}={own[k]!r}" for k in own))

    def as_commands(self, command: list[str]) -> str:
        """The message, with each choice added to the words of the `command` that failed."""
        return self._listed(lambda own: f":\n    {shlex.join(amended(command, own))}")

    def _listed(self, spelt: Callable[[Mapping[str, Any]], str]) -> str:
        lines = [self.problem]
        for way, options in self.choices.items():
            lines += [f"  {way}{spelt(options)}"]
            lines += [f"      {self.outcomes[way]}"] if way in self.outcomes else []
        return "\n".join(lines)


class UnknownShapeError(AmbiguousError):
    """Nothing says what a table's rows and columns stand for. Its choices are still to be found."""


def amended(command: list[str], options: Mapping[str, Any]) -> list[str]:
    """The words of `command`, with these options of `hycut.read` set."""
    words = list(command)
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
            continue
        if not isinstance(value, list):
            words = [word for word in words if not word.startswith(f"--{flag}=")]
            if f"--{flag}" in words:
                start = words.index(f"--{flag}")
                del words[start : start + 2]
        for item in map(str, value if isinstance(value, list) else [value]):
            words += [f"--{flag}={item}"] if item.startswith("-") else [f"--{flag}", item]
    return words
