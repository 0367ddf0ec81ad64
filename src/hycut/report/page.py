"""`hycut.write_report`."""

from importlib.resources import files

import numpy as np

from hycut.base.output import FilePath, check_output
from hycut.base.progress import progress
from hycut.base.wording import extent
from hycut.report import marks, svg
from hycut.sources.files.streams import writing
from hycut.tasks.clustering.result import Clustering
from hycut.tasks.explanation import markup
from hycut.tasks.explanation.figures import highest
from hycut.tasks.explanation.markup import chip, escaped, figure, table
from hycut.tasks.explanation.views import grid

# With ids cut short, these keep the page under 5 MB whatever the data.
_MOST_ROWS, _MOST_MEMBERS = 500, 5000
_NAMED = 5

_DOUBTFUL = 0.9
_N_DOUBTFUL = 10

_TERMS = (
    "Vertices are the things that were clustered, such as products. An edge is a group of them, "
    "such as an order, and a pin is one vertex in one edge."
)

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""


def write_report(result: Clustering, path: FilePath, *, title: str | None = None) -> None:
    """Write one HTML page that explains a clustering. It needs no network and runs no script.

    It shows the spectrum with the evidence for k, the embedding, the incidence matrix ordered by
    cluster, a table of the clusters and the least certain vertices.

    Parameters
    ----------
    result : Clustering
    path : str or path
    title : str, optional
        A name for the data, which starts the heading.

    Examples
    --------
    >>> import hycut, tempfile
    >>> result = hycut.cluster(hycut.planted(clusters=3, vertices=100).hypergraph)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_report(result, f"{folder}/report.html", title="Planted")
    """
    marks.check_result(result)
    check_output(path)
    pictures = _spectrum(result), _embedding(result), _incidence(result)
    body = [
        _summary(result),
        f'<div class="pictures">{"".join(pictures)}</div>',
        _clusters(result),
        f'<div class="pictures">{_candidates(result)}{_doubtful(result)}</div>',
    ]
    progress("Writing the report")
    heading = ("" if title is None else f"{escaped(title, 100)}: ") + markup.headline(result)
    page = _PAGE.format(title=heading, style=_style(), body="\n".join(body))
    with writing(path) as stream:
        stream.write(page.encode())


def _style() -> str:
    swatches = "".join(
        f".clusters tr:nth-child({len(marks.PALETTE)}n + {row}) {{ --swatch: {color}; }}\n"
        for row, color in enumerate(marks.PALETTE, 1)
    )
    return files("hycut.report").joinpath("page.css").read_text("utf-8") + swatches


def _summary(result: Clustering) -> str:
    hypergraph = result.hypergraph
    text = f"The hypergraph has {extent(hypergraph)}. {markup.remarks(result)}"
    if len(unplaced := np.flatnonzero(result.labels < 0)):
        text += " " + " ".join(chip(hypergraph.vertex_ids[v]) for v in unplaced[:_NAMED].tolist())
        text += " …" * (len(unplaced) > _NAMED)
    if result.lower_bound:
        text += f" The lower bound on any split's conductance is {result.lower_bound:.4g}."
    return f'<p>{text}</p><p class="note">{_TERMS}</p>'


def _figure(heading: str, content: str, caption: str) -> str:
    return f"<figure><h2>{heading}</h2>{content}<figcaption>{caption}</figcaption></figure>"


def _spectrum(result: Clustering) -> str:
    if not len(values := marks.eigenvalues(result)):
        return ""
    caption = "Rough eigenvalues of the Laplacian; later ones may be too high. A jump after the "
    caption += "k-th suggests k clear clusters."
    if marks.runners_up(result, len(values)):
        caption += " Runners-up are dotted."
    if len(values) <= result.k:
        caption += f" Only {len(values):,} were computed, so this does not show that jump."
    return _figure("Spectrum", svg.spectrum(result, values), caption)


def _embedding(result: Clustering) -> str:
    layout = result.explanation.layout
    caption = f"{layout.description}. Vertices that share edges lie close together; the clusters "
    caption += "give only the colours."
    if len(layout.vertices) < result.sizes.sum():
        caption += f" This is a sample of {len(layout.vertices):,} that favours small clusters."
    return _figure("Embedding", svg.embedding(result), caption)


def _incidence(result: Clustering) -> str:
    cells = grid(result.explanation)
    caption = "Edges run down, by the cluster that has most of their vertices. Strong colour means "
    caption += "many pins."
    if cells.mixed_from < 1:
        caption += " Those below the dotted line have no majority in one cluster."
    return _figure("Incidence matrix", svg.incidence(result, cells), caption)


def _clusters(result: Clustering) -> str:
    return (
        f"<h2>Clusters</h2>{markup.cluster_table(result, _MOST_ROWS, _NAMED, _MOST_MEMBERS)}"
        '<p class="note">Conductance is the cost of the edges that leave a cluster over its '
        "volume, or the rest's if that is less; lower is better separated. Confidence is the mean "
        "probability that a vertex is in the right cluster. Central vertices have the most "
        "ties inside the cluster, beyond chance. Characteristic edges hold the most of it and the "
        "least else.</p>"
    )


def _candidates(result: Clustering) -> str:
    if not result.candidates:
        return ""
    rows = (
        (f"{other.k}{'' if place else ' (chosen)'}", figure(other.gap), figure(other.saving))
        for place, other in enumerate(result.candidates)
    )
    caption = "The gap is from the k-th eigenvalue to the next. The saving is in describing the "
    caption += "edges; noise saves nothing, and fewer clusters win if they save nearly as much. "
    caption += "A dash means not computed."
    headings = "k", "Gap", "Bits saved per vertex"
    return _figure("The choice of k", table(headings, rows, "candidates"), caption)


def _doubtful(result: Clustering) -> str:
    doubtful = np.flatnonzero(result.confidence < _DOUBTFUL)
    if not len(doubtful):
        return ""
    rows = (
        (
            chip(result.hypergraph.vertex_ids[vertex]),
            str(result.labels[vertex]),
            str(result.runner_up[vertex]),
            figure(result.confidence[vertex], ".2f"),
        )
        for vertex in doubtful[highest(-result.confidence[doubtful], _N_DOUBTFUL)].tolist()
    )
    headings = "Vertex", "Cluster", "Runner-up", "Confidence"
    caption = f"Confidence is below {_DOUBTFUL} for {len(doubtful):,} of the vertices."
    return _figure("Least certain vertices", table(headings, rows, "doubtful"), caption)
