import json
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import hycut

GLYCOLYSIS = Path(__file__).parents[3] / "examples" / "glycolysis.txt"
SBML = """<?xml version="1.0"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core"><model><listOfReactions>
<reaction id="R_r"><annotation><reaction id="note"/></annotation>
<listOfReactants><speciesReference species="M_A"/><speciesReference species="M_NAD+"/>
</listOfReactants><listOfProducts><speciesReference species="M_3PG"/></listOfProducts>
<listOfModifiers><modifierSpeciesReference species="M_enzyme"/></listOfModifiers>
</reaction></listOfReactions></model></sbml>"""
EXPECTED = {"r": {"A", "NAD+", "3PG"}, "r substrates": {"A", "NAD+"}}


def edges_of(network, **options):
    hg = hycut.builders.reactions(network, **options).hypergraph
    return {edge: set(hg.members(edge)) for edge in hg.edges}


@pytest.mark.parametrize("parting", [0, 0.3, 1])
@pytest.mark.parametrize("sides", [("ab", "c"), ("abc", "de"), ("abc", ""), ("a", "b")])
def test_every_split_costs_what_is_promised(parting, sides):
    built = hycut.builders.reactions([tuple(map(list, sides))], parting=parting)
    members = "".join(sides)
    for size in range(1, len(members)):
        for inside in map(set, combinations(members, size)):
            n_split = sum(0 < len(inside & set(side)) < len(side) for side in sides)
            found = hycut.cut(built.hypergraph, list(inside), cost=built.cost)
            assert found == pytest.approx([parting, 1, 2 - parting][n_split])


def test_a_huge_reaction_stays_cheap_in_every_solver():
    built = hycut.builders.reactions({"biomass": (range(3000), range(3000, 5000))}, parting=0.1)
    hg, cost = built.hypergraph, built.cost
    assert hg.n_pins == 10_000
    assert hycut.min_cut(hg, [0], [4999], cost=cost).value == pytest.approx(0.1)
    assert len(hycut.bisect(hg, cost=cost).members) in (2000, 3000)
    assert (hycut.cluster(hg, 2, cost=cost).labels == (np.arange(5000) >= 3000)).all()
    ranks = hycut.pagerank(hg, [0], cost=cost).values
    assert ranks[1:3000].min() > ranks[3000:].max()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "r: 2 A + NAD+ -> 3PG"),
        ("a.txt", "\ufeff# note\r\n\r\n r:  0.5 A  +  NAD+ <=> (2) 3PG  # note\r\n"),
        ("a.txt", "r\tA + NAD+\t→\t1e-3 3PG"),
        ("a.txt", "r: A + NAD+ = 1/2 3PG"),
        ("a.txt", "r: A + NAD+-->3PG"),
        ("a.csv", "Model\n\nID;Name;Equation\nr;first;A + NAD+ -> 3PG\n;;\n"),
        ("a.csv", "r,A + NAD+ -> 3PG\n"),
        ("a.xml", SBML),
        ("a.json", {"id": "r", "substrates": {"A": 1, "NAD+": 2}, "products": ["3PG"]}),
        ("a.json", {"id": "r", "metabolites": {"A": -1, "3PG": 1, "NAD+": -2}}),
    ],
)
def test_files(tmp_path, name, text):
    text = text if isinstance(text, str) else json.dumps({"reactions": [text]})
    (path := tmp_path / name).write_bytes(text.encode())
    assert edges_of(path) == EXPECTED


def test_objects():
    a, nad, pg = (SimpleNamespace(id=name) for name in ("A", "NAD+", "3PG"))
    model = SimpleNamespace(reactions=[SimpleNamespace(id="r", reactants=[a, nad], products=[pg])])
    assert edges_of(model) == EXPECTED
    assert edges_of({"r": ({"A": 1, "NAD+": 1}, ("3PG",))}) == EXPECTED
    assert edges_of(["r: A + NAD+ -> 3PG"]) == EXPECTED
    assert edges_of({"r": "A + NAD+ + H2O -> 3PG + H2O"}, ignore="H2O") == EXPECTED
    assert edges_of(["(1->4)-glucan\t-> PC(16:0)"]) == {"1": {"(1->4)-glucan", "PC(16:0)"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A -> B\nA + B", "line 2: 'A + B' needs one arrow"),
        ("A -> B -> C", "needs one arrow"),
        ("A+B -> C", "may be one name or two"),
        ("A + -> C", "nothing beside it"),
        ("r: A -> B\nr: B -> C", "two reactions named 'r'"),
        ("r: A + B -> C\nr products: B -> C", "Two edges would be named"),
        ("# only a note", "no reactions"),
        ("<html></html>", "not SBML"),
        (SBML[:-20], "not well-formed"),
        ('<!DOCTYPE sbml [<!ENTITY a "b">]><sbml/>', "DOCTYPE"),
        ('{"reactions": [', "not JSON"),
        ('{"reactions": [{"substrates": "AB", "products": []}]}', "needs a list"),
    ],
)
def test_bad_files(cli, tmp_path, text, message):
    (path := tmp_path / "network.txt").write_text(text)
    outcome = cli("reactions", path)
    assert outcome.status == 2
    assert message in outcome.err


def test_bad_arguments():
    with pytest.raises(hycut.InputError, match="at most 1"):
        hycut.builders.reactions(["A -> B"], parting=2)
    with pytest.raises(hycut.InputError, match="Unknown metabolite 'water'"):
        hycut.builders.reactions(["A -> B"], ignore=["water"])
    with pytest.raises(hycut.InputError, match="Reaction 1 must be like"):
        hycut.builders.reactions([("AB", "C")])


def test_e_coli(data):
    folder = data / "e-coli-core"
    edges = edges_of(folder / "e_coli_core.xml")
    assert edges == edges_of(folder / "reactions.json")
    assert max(map(len, edges.values())) == 23
    whole = hycut.builders.reactions(folder / "e_coli_core.xml", parting=1).hypergraph
    assert (whole.n_vertices, whole.n_edges, whole.n_pins) == (72, 95 - 20, 360 - 20)


def test_command(cli, tmp_path):
    assert cli("reactions", GLYCOLYSIS, "--parting", 0.25, "-o", tmp_path / "a.csv").status == 0
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
    assert hycut.cut(hycut.read(tmp_path / "a.csv"), ["glucose"]) == 1
    outcome = cli("reactions", GLYCOLYSIS, "--ignore", "ATP", "--ignore", "ADP", "-k", 2)
    labels = dict(line.split(",") for line in outcome.out.splitlines())
    assert "ATP" not in labels
    assert labels["glucose"] == labels["F6P"] != labels["PEP"] == labels["pyruvate"]


def test_a_coefficient_without_its_space_is_not_taken_for_a_name():
    with pytest.raises(hycut.InputError, match="Write '2 H2O' if"):
        hycut.builders.reactions(["2 H2 + O2 -> 2H2O", "CO2 + H2O -> H2CO3"])
    built = hycut.builders.reactions(["3PG -> 2PG", "1 2PG -> PG", "1 3PG -> 4X"])
    names = built.hypergraph.vertices.tolist()
    assert names == ["3PG", "2PG", "PG", "4X"] and set(map(type, names)) == {str}
