"""`hycut.write_report`."""

import base64
import hashlib
import html
from importlib.resources import files

import numpy as np

from hycut.base.errors import InputError
from hycut.base.names import display_names
from hycut.base.output import FilePath, check_output
from hycut.base.progress import progress
from hycut.base.wording import counted
from hycut.report import pictures
from hycut.report.comparison import comparison
from hycut.report.index import MOST_VERTICES, index, within
from hycut.report.marks import Tile
from hycut.report.method import captioned, method
from hycut.report.svg import svg
from hycut.report.treemap import tiles
from hycut.sources.files.streams import writing
from hycut.tasks.clustering.result import Clustering, check_clustering
from hycut.tasks.explanation.figures import highest
from hycut.tasks.explanation.layout import MOST_CLUSTERS, layout
from hycut.tasks.explanation.markup import Groups, cell, chips, escaped, percent, table
from hycut.tasks.explanation.memberships import by_value
from hycut.tasks.explanation.profile import Profile
from hycut.tasks.explanation.tree import Tree, tree_of

# With the budgets of `index`, these keep the page to a few MB whatever the data.
_GROUP_BYTES, _PROFILE_BYTES = 1_500_000, 300_000
_MOST_MEMBERS, _MOST_COMPARED = 5000, 500

# A table shows so many rows until it is unfolded. The style sheet has the same number.
_FIRST_ROWS = 12
_N_EXAMPLES = 8

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}
<script id="index" type="application/json">{index}</script>
<script>{script}</script>
</body>
</html>
"""


def write_report(
    result: Clustering, path: FilePath, *, title: str | None = None, profile: Profile | None = None
) -> None:
    """Write one HTML page that presents a clustering. It needs no network.

    It says what each cluster holds and how distinct it is, and has a treemap, a map and the method.
    All of that can be read without scripts. With them, readers can search, sort and drill down.

    Parameters
    ----------
    result : Clustering
    path : str or path
    title : str, optional
        A name for the data, which starts the heading.
    profile : the result of `Clustering.profile`, optional
        By default, that of any columns which `hycut.read` set aside.

    Examples
    --------
    >>> import hycut, tempfile
    >>> result = hycut.cluster(hycut.planted(clusters=3, vertices=100).hypergraph)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_report(result, f"{folder}/report.html", title="Planted")
    """
    check_clustering(result)
    check_output(path)
    if profile is None and result.hypergraph.attributes.origin.profile is not None:
        profile = result.profile()
    if profile is not None and not (isinstance(profile, Profile) and profile.k == result.k):
        raise InputError("profile must be what this result's method profile returns.")
    groups = Groups(result)
    # Finer levels take longer than the clustering, and are of use only with their members.
    tree = tree_of(result, finer=result.hypergraph.n_vertices <= MOST_VERTICES)
    progress("Writing the report")
    compared = "" if profile is None else _profile(groups, profile)
    # A short table leaves room for the profile beside the pictures.
    beside, below = (compared, "") if result.k < _FIRST_ROWS else ("", compared)
    body = [
        _lead(groups),
        f"<main><section>{_groups(groups)}{beside}</section>",
        f"<aside>{_treemap(groups, tree)}{_map(groups)}</aside></main>",
        below,
        _between(groups) + _unplaced(groups),
        method(groups),
    ]
    style, script = (
        files(__package__).joinpath(f"page.{x}").read_text("utf-8") for x in ("css", "js")
    )
    page = _PAGE.format(
        title=("" if title is None else f"{escaped(title, 100)}: ") + groups.headline(),
        style=style,
        body="\n".join(body),
        index=index(groups, tree),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with writing(path) as stream:
        stream.write(page.encode())


def _lead(groups: Groups) -> str:
    result, text = groups.result, groups.verdict()
    # Where k was chosen, the clusters have passed this test already.
    if result.k > 1 and not result.candidates and groups.explanation.saving <= 0:
        text += " <strong>Take care:</strong> random data could be divided about as well."
    if n_unplaced := sum(result.unplaced.values()):
        text += f" Another {n_unplaced:,} could not be placed."
    prompt = f"Search the {groups.vertices}"
    search = f'<input type="search" aria-label="{prompt}" placeholder="{prompt}">'
    found = '<div id="matches"></div><div id="found" aria-live="polite"></div>'
    return f'<p class="lead">{text}</p><div id="search" hidden>{search}{found}</div>'


def _groups(groups: Groups) -> str:
    words, vertices = groups.words, groups.vertices
    rows = list(within(_GROUP_BYTES, groups.rows(_MOST_MEMBERS), lambda row: len(row.encode())))
    note = (
        f"Against chance: how many times as often a group's {vertices} {groups.keep_company} as "
        "they would in a random group. Below it, a figure like 40% vs 10% means that 40% of a "
        "member's companions are from its own group, where chance would give 10%."
    )
    if words.edges_describe:
        note += f" Beside each {words.edge} are its shares of the group and of all the {vertices}."
    else:
        note += f" Each {words.edge} is led by the group that has the most of it."
    if groups.result.features is not None:
        note += f" Beside each feature are its shares of the group and of all the {vertices}."
    content = _folded(groups, groups.headings(), rows, len(rows), "groups")
    return f'<h2>The groups</h2>{content}<p class="note">{note}</p>'


def _folded(groups: Groups, headings: list[str], rows: list[str], count: int, name: str) -> str:
    """A table of the `count` largest groups, which a check box unfolds without a script."""
    k = groups.result.k
    which = f"all {k:,}" if count == k else f"the largest {count:,} of the {k:,}"
    box = f'<label><input type="checkbox"> Show {which} groups</label>'
    content = f'<div class="scroll">{table(headings, rows, name)}</div>'
    return f'<div class="folded">{content}{box * (k > min(count, _FIRST_ROWS))}</div>'


def _treemap(groups: Groups, tree: Tree) -> str:
    def tile(own: Tile) -> str:
        place = zip(("left", "top", "width", "height"), own.box, strict=True)
        style = "".join(f"{name}:{value:.1%};" for name, value in place) + f"--color:{own.color}"
        heading = html.escape(own.heading, quote=False)
        return f'<div style="{style}"><p><b>{heading}</b> <small>{own.detail}</small></p></div>'

    content = "".join(map(tile, tiles(groups, tree, tree.roots[-1])))
    content = f'<nav id="trail"></nav><div id="tiles">{content}</div><div id="members"></div>'
    caption = f"Areas are in proportion to the number of {groups.vertices}."
    if (k := tree.levels[len(tree.roots) - 1].k) < groups.result.k:
        caption = f"The {groups.result.k:,} groups, gathered into {k:,} families. {caption}"
    return captioned("Overview", content, caption)


def _map(groups: Groups) -> str:
    result, places = groups.result, layout(groups.explanation.of_all)
    caption = (
        f"Each dot is one {groups.words.vertex}, placed by the groups of those that it shares "
        f"{groups.edges} with. Distinct groups form islands; distances between them mean little."
    )
    if len(places.vertices) < result.sizes.sum():
        largest = f" from the {MOST_CLUSTERS} largest groups" * (result.k > MOST_CLUSTERS)
        caption += f" It shows {len(places.vertices):,}{largest}."
    return captioned(
        "Map", f'<div id="map">{svg(pictures.embedding(groups, places))}</div>', caption
    )


def _profile(groups: Groups, profile: Profile) -> str:
    headings, rows = comparison(groups, profile, groups.order[:_MOST_COMPARED])
    rows = list(within(_PROFILE_BYTES, rows, lambda row: len(row.encode())))
    note = "Arrows mark figures well above or below those of the whole."
    lead = f"Over {counted(profile.n_rows, 'row')} of data"
    if profile.n_rows > groups.result.hypergraph.n_vertices:
        lead += f", so {groups.vertices} with more rows count for more"
    content = _folded(groups, headings, rows, len(rows) - 1, "profile")
    return f'<h2>How the groups differ</h2><p>{lead}:</p>{content}<p class="note">{note}</p>'


def _between(groups: Groups) -> str:
    """The commonest vertices among those that go nearly as much with a second group."""
    if not groups.words.vertices_describe:
        return ""
    hypergraph, shares = groups.result.hypergraph, groups.explanation.shares.of_vertices
    mixed = np.flatnonzero(shares.sizes > 1)
    shares = shares.take(mixed)
    top = by_value(shares, shares.values_or_empty)[shares.offsets[:-1, None] + np.arange(2)]
    clusters, parts = shares.indices[top], shares.values_or_empty[top]
    is_torn = (clusters == groups.result.labels[mixed, None]).any(axis=1) & (parts[:, 1] > 0.25)
    best = highest(is_torn * parts[:, 1] * np.log1p(hypergraph.by_vertex.sizes[mixed]), _N_EXAMPLES)
    best = best[is_torn[best]]

    def row(name: object, place: int) -> str:
        cells = (
            cell(f"{percent(part)} group {c}", note=escaped(groups.short_name(c)))
            for c, part in zip(clusters[place].tolist(), parts[place], strict=True)
        )
        return f"<tr>{cell(chips([name]))}{''.join(cells)}</tr>"

    rows = list(map(row, display_names(hypergraph, "vertex", mixed[best]), best))
    headings = groups.words.vertex.capitalize(), "Goes most with", "And with"
    return f"<h2>Between two groups</h2>{table(headings, rows, 'between')}" * bool(rows)


def _unplaced(groups: Groups) -> str:
    result = groups.result
    if not len(unplaced := np.flatnonzero(result.labels < 0)):
        return ""
    reasons = "; ".join(
        f"{counted(count, groups.words.vertex)} {reason}".replace(
            " vertex", f" {groups.words.vertex}"
        ).replace("an edge that", f"the one {groups.words.edge} that")
        for reason, count in result.unplaced.items()
    )
    names = chips(display_names(result.hypergraph, "vertex", unplaced[:_N_EXAMPLES]))
    return f"<h2>In no group</h2><p>{reasons}: {names}{' …' * (len(unplaced) > _N_EXAMPLES)}</p>"
