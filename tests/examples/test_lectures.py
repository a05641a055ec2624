"""The lectures' examples against values worked out by hand, and the command that shows them."""

import json
from fractions import Fraction as F

import pytest
import sympy

from probkit import Derivation, equivalent
from probkit.cli import main
from probkit.examples import EXAMPLES
from probkit.examples.findings import statement

VALUES = {
    "three-tosses": ["1/2", "1/8"],
    "alice": ["2/3", "1/3", 1],
    "restaurant-sentence": [
        F(25 * 33 * 65 * 52 * 68, 10**12),
        F(1, 4) * F(827, 2533) * F(6, 927) * F(82, 158) * F(68, 100),
    ],
    "news-conditionals": ["3/4", "1/4", "3/7", "1/14", "1/14", "2/9", "2/9", "2/9"],
    "history": [0],
    "horses": [F(4, 28) * F(4, 4) * F(2, 4) * F(1, 2) * F(1, 1) * F(4, 4)],
    "perplexity": [1, 2, 10, 19 / 10 ** sympy.Rational(10, 19)],
    "bigram-counts": [14_494_217],
    "trigram-counts": [75_350_888],
    "possible-ngrams": [261_741**2, 261_741**3],
}


def findings(name):
    return [item for item in EXAMPLES[name]() if not isinstance(item, Derivation)]


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["examples", *arguments])
    return stop.value.code, *capsys.readouterr()


@pytest.mark.parametrize("name", VALUES)
def test_values(name):
    assert all(
        equivalent(f.value, value) for f, value in zip(findings(name), VALUES[name], strict=True)
    )


def test_the_news_scores_and_the_products_as_written():
    scores = findings("news-scores")
    assert [f.value for f in scores] == [F(81, 268912), F(8, 59049), "a", F(9, 5488), F(2, 729)]
    assert "choose class i" in scores[-1].reason


def test_the_misprints_are_these_and_no_others():
    differing = [
        (f.printed, f.verdict) for name in EXAMPLES for f in findings(name) if not f.agrees
    ]
    wrong = ["0.00092", "0.000183", "0.000183", "0.0003", "0.0001", "5.5", "75,349,888"]
    assert differing == [(text, "wrong") for text in wrong] + [
        ("6.8e10", "truncated"),
        ("1.7e16", "truncated"),
    ]


def test_a_false_statement_is_found_out():
    k, n = sympy.symbols("k N")
    assert statement("theta", k / n, "N/k", n / k, "upside down")[3:5] == ("wrong", "upside down")
    assert not statement("class", "i", "a", "a").agrees


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_working_verifies(name):
    assert {item.verify() for item in EXAMPLES[name]() if isinstance(item, Derivation)} == {True}


def test_the_table(capsys):
    code, out, _ = run(capsys)
    assert code == 0
    assert all(f"{name}: " in out for name in EXAMPLES)
    assert ["P(chinese", "|", "food)", "1/1093", "0.0009149", "0.00092", "wrong"] in map(
        str.split, out.splitlines()
    )
    assert "47 of the 48 cells agree" in out
    assert "P(want | i)" not in out
    assert "P(want | i)" in run(capsys, "restaurant-table")[1]


def test_explain_and_json(capsys):
    assert "Lagrang" in run(capsys, "die-mle", "--explain")[1]
    (report,) = json.loads(run(capsys, "Alice", "--json", "--explain")[1])["examples"]
    assert (
        report["findings"][0] | {"value": "2/3", "decimal": "0.6667", "verdict": "exact"}
        == report["findings"][0]
    )
    assert "2/27" in report["working"][0]


def test_an_unknown_name_lists_the_known_ones(capsys):
    code, out, err = run(capsys, "alise")
    assert (code, out) == (1, "")
    assert "'alice'" in err
