"""The options that readers take, and the error that asks for one."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hycut.base.errors import InputError

# A column's name, or its position from 1.
Column = str | int

# What stands for a missing value by default, besides an empty cell.
MISSING = ("?",)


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

    @property
    def missing_marks(self) -> tuple[str, ...]:
        return MISSING if self.missing is None else self.missing


def several(values: Any) -> tuple[Any, ...]:
    """An option that may be given once or many times."""
    if values is None:
        return ()
    return (values,) if isinstance(values, str | int) else tuple(values)


class AmbiguousError(InputError):
    """The input can be read in several ways. `choices` maps each way to the options for it.

    The message spells the options as Python's keywords; `as_commands` spells them for a shell.
    """

    def __init__(self, problem: str, choices: Mapping[str, Mapping[str, Any]]) -> None:
        super().__init__(problem, choices)
        self.problem, self.choices = problem, choices

    def __str__(self) -> str:
        ways = (
            f"  {way}, pass {', '.join(f'{name}={value!r}' for name, value in options.items())}"
            for way, options in self.choices.items()
        )
        return "\n".join([self.problem, *ways])

    def as_commands(self, command: list[str]) -> str:
        """The message, with each choice added to the words of the `command` that failed."""
        ways = (
            f"  {way}:\n    {shlex.join(amended(command, options))}"
            for way, options in self.choices.items()
        )
        return "\n".join([self.problem, *ways])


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
