import sys

import numpy as np
import pytest
import sympy
from matplotlib.figure import Figure
from scipy import stats

from probkit import (
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Die,
    Dirichlet,
    Gamma,
    Gaussian,
    InputError,
    MultivariateGaussian,
    Poisson,
    UnsupportedError,
)


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.mark.parametrize(
    ("model", "kind", "oracle"),
    [
        (Binomial(10, "0.3"), None, stats.binom(10, 0.3).pmf),
        (Binomial(2000, "0.3"), "pmf", stats.binom(2000, 0.3).pmf),
        (Poisson(4), None, stats.poisson(4).pmf),
        (Gaussian(1, sd=2), None, stats.norm(1, 2).pdf),
        (Gamma(400, rate=2), None, stats.gamma(400, scale=0.5).pdf),
        (Beta("1/2", "1/2"), "pdf", stats.beta(0.5, 0.5).pdf),
        (Beta("2.5", "1.5"), "cdf", stats.beta(2.5, 1.5).cdf),
    ],
)
def test_the_points_lie_on_the_function(ax, model, kind, oracle):
    assert model.plot(ax, kind=kind) is ax
    xs, ys = ax.lines[0].get_data()
    assert np.allclose(ys, oracle(xs))
    assert min(xs) < float(model.mean()) < max(xs)


def test_a_discrete_cdf_is_a_staircase(ax):
    assert list(Die(2).plot(ax, kind="cdf").lines[0].get_ydata()) == [0, 0.5, 1]


def test_two_tables_of_labels_stand_side_by_side(ax):
    Categorical({"$a$": "3/4", "b": "1/4"}).plot(ax, label="before")
    Categorical({"b": "1/2", "c": "1/2"}).plot(ax, label="after")
    ax.figure.draw_without_rendering()
    assert [tick.get_text() for tick in ax.get_xticklabels()] == [r"\$a\$", "b", "c"]
    bars = [(round(bar.get_center()[0], 1), bar.get_height()) for bar in ax.patches]
    assert bars == [(-0.2, 0.75), (0.8, 0.25), (1.2, 0.5), (2.2, 0.5)]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["before", "after"]


def test_a_gaussian_in_the_plane(ax):
    MultivariateGaussian([1, 2], [[2, 1], [1, 2]]).plot(ax)
    assert ax.collections[0].zmax == pytest.approx(1 / (2 * np.pi * 3**0.5), rel=0.01)


def test_what_cannot_be_plotted(ax, monkeypatch):
    with pytest.raises(InputError, match="symbols"):
        Bernoulli(sympy.Symbol("p")).plot(ax)
    with pytest.raises(InputError, match="kind"):
        Die().plot(ax, kind="pdf")
    for size in (2, 3):
        with pytest.raises(UnsupportedError):
            Dirichlet([1] * size).plot(ax)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(UnsupportedError, match="extra"):
        Die().plot()


def test_a_notebook_shows_the_formula():
    assert r"P(k) = \frac{2^{k}}{e^{2} k!}, \quad k \geq 0" in Poisson(2)._repr_latex_()
