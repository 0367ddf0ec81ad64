"""The last part of the page, for readers who want to know how the groups were found."""

import html

from hycut.base.wording import extent
from hycut.report import pictures
from hycut.report.svg import svg
from hycut.tasks.clustering.result import Clustering
from hycut.tasks.explanation.grid import grid
from hycut.tasks.explanation.markup import Groups, cell, escaped, figure, table


def method(groups: Groups) -> str:
    result, words = groups.result, groups.words
    chosen = ", with k chosen from the data" * bool(result.candidates)
    terms = f" Its vertices are the {groups.vertices}."
    terms += f" Its edges are the {groups.edges}." * (words.edge != "edge")
    text = (
        f"The data is a hypergraph of {extent(result.hypergraph)}.{terms} An edge joins some "
        "vertices, as an order does products, and a pin is one vertex in one edge. The groups are "
        f"the k clusters. Method: {html.escape(result.method)}{chosen}."
    )
    if result.lower_bound:
        text += f" The split's conductance is {result.conductances.max():.4g}, and no other split"
        text += f" can go below {result.lower_bound:.4g}."
    parts = _relations(result) + _spectrum(result) + _incidence(result) + _candidates(result)
    return f'<h2>How the groups were found</h2><p>{text}</p><div class="pictures">{parts}</div>'


def captioned(heading: str, content: str, caption: str) -> str:
    return f"<figure><h3>{heading}</h3>{content}<figcaption>{caption}</figcaption></figure>"


def _relations(result: Clustering) -> str:
    if not result.relations:
        return ""
    rows = (
        f"<tr>{cell(escaped(name))}{cell(figure(weight, '.2g'), note=remark)}</tr>"
        for name, weight, remark in result.relations
    )
    caption = "How much each kind of data counted, from 1 for in full to 0 for left out."
    return captioned("What counted", table(("Data", "Weight"), rows, "relations"), caption)


def _spectrum(result: Clustering) -> str:
    if len(values := pictures.eigenvalues(result)) <= result.k:
        return ""
    caption = "Rough eigenvalues of the Laplacian; later ones may be too high. A jump after the "
    caption += "k-th suggests k clear clusters. Any runners-up are dotted."
    return captioned("Spectrum", svg(pictures.spectrum(result, values)), caption)


def _incidence(result: Clustering) -> str:
    if not result.hypergraph.connecting.any():
        return ""
    cells = grid(result.explanation)
    caption = "Edges run down, by the cluster that has most of their vertices. Strong colour means "
    caption += "many pins."
    if cells.mixed_from < 1:
        caption += " Those below the dotted line have no majority in one cluster."
    return captioned("Incidence matrix", svg(pictures.incidence(result, cells)), caption)


def _candidates(result: Clustering) -> str:
    if not result.candidates:
        return ""
    rows = (
        f"<tr>{cell(f'{k:,}' + ' (chosen)' * (k == result.k))}"
        f"{cell(figure(gap))}{cell(figure(saving))}</tr>"
        for k, gap, saving in result.candidates
    )
    caption = "The gap is from the k-th eigenvalue to the next. The saving is in describing the "
    caption += "edges; noise saves nothing, and fewer clusters win if they save more for their "
    caption += "number. "
    caption += "A dash means not computed."
    headings = "k", "Gap", "Bits saved per vertex"
    return captioned("The choice of k", table(headings, rows, "candidates"), caption)
