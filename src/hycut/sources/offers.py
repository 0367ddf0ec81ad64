"""The answers that a question about the input offers. Each is first tried on a sample of it."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from hycut.base.errors import HycutError, InputError, quoted
from hycut.base.hypergraph import Hypergraph
from hycut.base.progress import on_trial
from hycut.base.wording import extent, listing
from hycut.sources.files.options import AmbiguousError, Choices, Options, UnknownShapeError
from hycut.sources.files.parts import Share
from hycut.sources.files.streams import File, Parts, opened
from hycut.sources.formats.choice import read_opened
from hycut.sources.formats.readings import readings
from hycut.sources.layout.sample import top_of

_TRIAL_BYTES, _TRIAL_ROWS = 2**20, 20_000

# One answer may bring another question, but only so often.
_DEPTH = 3


@contextlib.contextmanager
def offering(attempt: Callable[[Mapping[str, Any]], str]) -> Iterator[None]:
    """Ask any question again, with the answers that work and what `attempt` says that they give."""
    choices, outcomes, failures = {}, {}, []

    def follow(ways: Choices, start: str, earlier: Mapping[str, Any], depth: int) -> None:
        for way, own in ways.items():
            way = f"{start}, and {way[0].lower()}{way[1:]}" if start and way else start or way
            answers = {**earlier, **own}
            try:
                outcomes[way], choices[way] = attempt(answers), answers
            except HycutError as failure:
                failures.append(getattr(failure, "problem", str(failure)))
                if isinstance(failure, AmbiguousError) and depth < _DEPTH:
                    follow(failure.choices, way, answers, depth + 1)

    try:
        yield
    except AmbiguousError as error:
        token = on_trial.set(True)
        try:
            # The attempt with no answers finds the choices of a question that has none yet.
            follow(error.choices or {"": {}}, "", {}, int(bool(error.choices)))
        finally:
            on_trial.reset(token)
        besides = [] if choices else [own for own in failures[-1:] if own != error.problem]
        raise AmbiguousError(" ".join([error.problem, *besides]), choices, outcomes) from None


def trial_of(
    source: Any, format: str | None, options: Options
) -> Callable[[Mapping[str, Any]], str]:
    """The `attempt` for `hycut.read`."""
    sampled = cache(lambda: _sample(opened(source, options.encoding)))

    def attempt(answers: Mapping[str, Any]) -> str:
        sample, is_whole = sampled()
        own = {**answers, "ignore": (*options.ignore, *answers.get("ignore", ()))}
        named = own.pop("format", format)
        try:
            found = read_opened(sample, named, replace(options, **own))
        except UnknownShapeError as error:
            raise AmbiguousError(error.problem, readings(sample, replace(options, **own))) from None
        if not found.n_pins:
            raise InputError("No reading of it gives an edge.")
        return f"{'This gives' if is_whole else 'The first rows give'} {described(found)}"

    return attempt


def described(hypergraph: Hypergraph) -> str:
    """Its counts, and the first edge that joins anything."""
    edge = int(hypergraph.sizes.clip(max=2).argmax())
    members = hypergraph.pins[hypergraph.offsets[edge] : hypergraph.offsets[edge + 1]]
    names = listing(hypergraph.vertex_ids.take(members).array, 3)
    return f"{extent(hypergraph)}. Edge {quoted(hypergraph.edge_ids[edge])} holds {names}."


def _sample(source: Any) -> tuple[Any, bool]:
    """The start of a large table, or all of anything else; and whether it is all."""
    if isinstance(source, Parts):
        is_small = sum(file.size for file in source.files) <= _TRIAL_BYTES
        return (source, True) if is_small else (_sample(source.files[0])[0], False)
    if not isinstance(source, File):
        head = source.head(_TRIAL_ROWS) if hasattr(source, "head") else source
        return head, head is source or (hasattr(head, "__len__") and len(head) < _TRIAL_ROWS)
    if source.container == "parquet":
        source.share = Share(0, source.size // _TRIAL_BYTES + 1)
    if source.container not in ("text", "jsonl") or b"%%matrixmarket" in source.start.lower():
        return source, source.share.total == 1
    top = top_of(source, (_TRIAL_BYTES, 8 * _TRIAL_BYTES))
    if top == top_of(source, (2 * len(top) + _TRIAL_BYTES,)):
        return source, True
    if top.count(b'"') % 2:  # the last line may end inside a quoted cell
        top = top[: top.rfind(b"\n", 0, top.rfind(b'"')) + 1] or top
    return File(source.inner_name, data=top), False
