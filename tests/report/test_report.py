"""The page, the plots and what they show."""

import dataclasses
import io
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from scipy.spatial import KDTree

import hycut
from hycut import Hypergraph
from hycut.report import pictures
from hycut.report.page import write_report
from hycut.report.treemap import boxes
from hycut.tasks.explanation.grid import grid
from hycut.tasks.explanation.layout import layout
from hycut.tasks.explanation.neighbors import neighbors
from hycut.tasks.explanation.tree import tree_of

AWKWARD = ["<script>x</script>", '"><b>', r"$\frac$", "a&amp;b", "{title}", "\x1b[2J", "\ud800"]


class Page(HTMLParser):
    def __init__(self, result, folder, **options):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        write_report(result, folder / "report.html", **options)
        self.source = (folder / "report.html").read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)
        for name, value in attributes:
            assert name == "title" or "nan" not in (value or "")

    def handle_data(self, text):
        self.texts.append(text)


def awkward():
    edges = {name: [name, f"{name} 2", f"{name} 3"] for name in AWKWARD}
    return hycut.cluster(Hypergraph(edges), len(AWKWARD))


def planted(k, vertices=40, **options):
    return hycut.planted("P1", clusters=k, vertices=vertices, **options).hypergraph


CASES = {
    "one pair": lambda: hycut.cluster(Hypergraph([[0, 1]]), 2),
    "one edge": lambda: hycut.cluster(Hypergraph([range(6)]), 4),
    "noise": lambda: hycut.cluster(planted(1, 200)),
    "chosen k": lambda: hycut.cluster(planted(5)),
    "strays": lambda: hycut.cluster(planted(2).add([[], [0], ["a", "b"]], vertices=["c"]), 2),
    "many components": lambda: hycut.cluster(Hypergraph(np.arange(600).reshape(-1, 2)), 2),
    "single vertices": lambda: hycut.cluster(Hypergraph([[i, 40] for i in range(40)]), 41),
    "cost": lambda: hycut.cluster(planted(2), 2, cost="star"),
    "textbook": lambda: hycut.cluster(planted(2).add([["a", "b"]]), 3, method="textbook"),
    "no eigenvalues": lambda: dataclasses.replace(
        hycut.cluster(planted(40, 10), 40), eigenvalues=np.empty(0)
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_page_stands_alone_and_lists_each_cluster(case, tmp_path):
    result = CASES[case]()
    page = Page(result, tmp_path)
    assert page.tags.count("svg") >= 2 and "nan" not in page.source.partition("<script")[0].replace(
        "dominant", ""
    )
    assert page.source.count('<span class="name">') == result.k
    assert ("The choice of k" in page.texts) == bool(result.candidates)
    assert not page.attributes & {"src", "href"} and "url(" not in page.source


def test_page_names_the_unplaced(tmp_path):
    assert {"a", "b", "c"} <= set(Page(CASES["strays"](), tmp_path).texts)


def test_ids_stay_text(tmp_path):
    page = Page(awkward(), tmp_path, title="</title><b>")
    assert page.tags.count("script") == 2 and page.tags.count("b") == len(AWKWARD)
    assert {*AWKWARD[:5], r"\x1b[2J", r"\ud800"} <= set(page.texts)
    assert "</title><b>: 21 items in 7 groups" in page.texts


def test_page_is_small_with_many_clusters_and_long_ids(tmp_path):
    long = "&<" * 150
    edges = {
        f"{long}{c} {e}": [f"{c} {v}{long}" for v in range(6) if v != e]
        for c in range(2000)
        for e in range(2)
    }
    page = Page(hycut.cluster(Hypergraph(edges), 2000), tmp_path)
    assert len(page.source.encode()) < 5e6 and "of the 2,000 groups" in page.source


def test_clusters_forced_on_noise_come_with_a_warning(tmp_path):
    assert "Take care" in Page(hycut.cluster(planted(1, 300), 3), tmp_path).source
    assert "Take care" not in Page(hycut.cluster(planted(3, 100), 3), tmp_path).source


def agreement(places, labels):
    return (labels[KDTree(places).query(places, 6)[1][:, 1:]] == labels[:, None]).mean()


def test_the_map_draws_a_mislabelled_vertex_among_its_true_cluster():
    hg, truth = hycut.planted("P1", clusters=25, vertices=20)
    result = hycut.cluster(hg, 25)
    labels = result.labels.copy()
    labels[::20] = np.roll(labels[::20], 1)
    vertices, places = layout(dataclasses.replace(result, labels=labels).explanation)
    assert agreement(places, truth[vertices]) > 0.98
    assert places.min() >= 0 and places.max() <= 1


def test_of_very_many_clusters_the_largest_are_laid_out():
    result = hycut.cluster(planted(40, 20), 40)
    vertices, places = layout(result.explanation)
    assert set(result.labels[vertices]) == set(range(30))
    assert agreement(places, result.labels[vertices]) > 0.97


def test_the_map_of_online_retail_has_islands(data):
    hg = hycut.read(data / "exports/online-retail.csv.gz", vertex="StockCode", edge="InvoiceNo")
    result = hycut.cluster(hg, 20)
    vertices, places = layout(result.explanation)
    assert agreement(places, result.labels[vertices]) > 0.75


def test_page_lists_every_member_or_says_how_many(tmp_path):
    small = Page(hycut.cluster(planted(2, 8), 2), tmp_path)
    assert small.texts.count("All 8 items") == 2 and set(map(str, range(16))) <= set(small.texts)
    large = Page(hycut.cluster(planted(2, 3000), 2), tmp_path)
    assert large.texts.count("The most typical 2,500 of 3,000 items") == 2


@pytest.mark.parametrize("seed", range(3))
def test_tiles_cover_the_square_once_in_proportion(seed):
    sizes = np.sort(np.random.default_rng(seed).geometric(0.02, 1 + 15 * seed))[::-1]
    left, top, width, height = np.array(boxes(sizes.tolist())).T
    assert width * height == pytest.approx(sizes / sizes.sum())
    x, y = np.random.default_rng(0).random((2, 500, 1))
    assert (((left < x) & (x < left + width) & (top < y) & (y < top + height)).sum(1) == 1).all()


@pytest.mark.parametrize("across_edges", [0, 400])
def test_the_tree_leads_to_every_cluster_and_loses_no_vertex(across_edges):
    result = hycut.cluster(planted(120, 10, across_edges=across_edges), 120)
    tree = tree_of(result, finer=True)
    steps = dict(tree.walk())
    assert all(sum(map(tree.size, root)) == result.sizes.sum() for root in tree.roots)
    assert all(sum(map(tree.size, own)) == tree.size(node) for node, own in steps.items() if own)
    assert {(tree.main, (cluster,)) for cluster in range(120)} <= set(steps)


def test_neighbors_are_nearest_by_cosine():
    hg = planted(3, 20)
    H = hg.incidence().toarray() * hg.sizes**-0.25
    H /= np.linalg.norm(H, axis=1, keepdims=True)
    cosines = H @ H.T - np.eye(60)
    found = np.take_along_axis(cosines, neighbors(hg, np.arange(60), 3), axis=1)
    assert found == pytest.approx(np.sort(cosines)[:, :-4:-1])


def test_small_grid_is_the_incidence_matrix_in_order():
    result = hycut.cluster(planted(3, 10).add([["a", "b"]]), 3)
    cells, H = grid(result.explanation), result.hypergraph.incidence().toarray()
    assert (cells.shades == H[cells.vertices][:, cells.edges].T).all()
    assert (cells.clusters == result.labels[cells.vertices]).all()
    assert (np.diff(cells.clusters % 4) >= 0).all()


def test_large_grid_shows_blocks():
    cells = grid(hycut.cluster(planted(4, 200, across_edges=0), 4).explanation)
    blocks = cells.shades.reshape(4, 40, 4, 40).sum(axis=(1, 3))
    assert ((blocks > 0) == np.eye(4)).all() and cells.mixed_from == 1


@pytest.fixture
def axes():
    return pytest.importorskip("matplotlib.figure").Figure().subplots(1, 4)


def draw(result, axes):
    plots = hycut.plots.spectrum, hycut.plots.embedding, hycut.plots.incidence, hycut.plots.treemap
    for plot, ax in zip(plots, axes, strict=True):
        assert plot(result, ax) is ax
    axes[0].figure.savefig(io.BytesIO(), dpi=30)


def test_plots_show_the_result_and_leave_the_settings(axes):
    from matplotlib import rcParams

    before, result = dict(dict.items(rcParams)), CASES["chosen k"]()
    draw(result, axes)
    assert dict(dict.items(rcParams)) == before
    assert axes[0].collections[0].get_offsets()[:, 1].tolist() == result.eigenvalues.tolist()
    assert axes[0].lines[0].get_xdata()[0] == 5.5
    assert len(np.unique(axes[1].collections[0].get_facecolors(), axis=0)) == 5
    assert sum(tile.get_width() * tile.get_height() for tile in axes[3].patches) == pytest.approx(1)


def test_plots_keep_ids_as_text(axes):
    draw(awkward(), axes)  # as mathematics, one of them would not parse
    assert r"$\frac$" in [text.get_text() for text in axes[2].texts]


def test_a_missing_spectrum_is_computed():
    result = dataclasses.replace(hycut.cluster(planted(3), 3), eigenvalues=np.empty(0))
    exact = np.linalg.eigvalsh(hycut.laplacian(result.hypergraph).toarray())
    assert pictures.eigenvalues(result)[:5] == pytest.approx(exact[:5], abs=0.05)


def test_only_a_clustering_is_taken(tmp_path):
    with pytest.raises(hycut.InputError, match=r"result of hycut\.cluster, not Hypergraph"):
        write_report(planted(2), tmp_path / "report.html")


def test_command_loads_no_extra_and_no_explanation_unless_asked(tmp_path):
    (tmp_path / "in.txt").write_text("a,b,c\na,b\nc,d\nd,e,f\ne,f\n")
    script = """
import sys
from hycut.cli.app import run
command = "cluster in.txt --format list -k 2 -o out.csv".split()
assert run(command) == 0
assert not {"hycut.report", "hycut.tasks.explanation.figures"} & set(sys.modules)
assert run([*command, "--report", "r.html", "--table", "t.csv", "--confidence"]) == 0
assert not {"matplotlib", "pandas", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert "in.txt: 6 items in 2 groups" in (tmp_path / "r.html").read_text("utf-8")


def test_plots_are_reached_from_the_top_without_matplotlib():
    script = "import sys, hycut; hycut.plots.spectrum; assert 'matplotlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
