"""Each stage is charged for the operations that its method needs, at a price in steps.

A charge that is too low lets a query hang, and one that is too high refuses an easy one.
"""

from fractions import Fraction as F
from itertools import pairwise
from math import ceil, comb, log2, perm

import flint
import pytest
import sympy
from sympy.functions.combinatorial.numbers import partition
from sympy.utilities.iterables import partitions

import probkit as pk
from probkit import E, P, Var, draw, iid, joint, max_of, sum_of
from probkit import RandomVariable as RV
from probkit.inference.chains import _System
from probkit.inference.factors import Factor, eliminated
from probkit.inference.rings import heft
from probkit.work import Budget
from tests.oracles.effort import calls_in, steps_in
from tests.oracles.worlds import dice

p = sympy.Symbol("p")


def loaded(sides, bits):
    """A die whose weights are this long."""
    return pk.Categorical.from_counts({face: 2**bits + face for face in range(sides)})


def length(bits):
    """How many short multiplications one by a number this long counts for."""
    return 1 + bits / 2000


def assert_charged(stage, query, steps):
    """A count of whole operations is exact. Lengths of numbers are estimated, and so are near."""
    expected = steps if isinstance(steps, int) else pytest.approx(steps, rel=0.03, abs=1)
    assert steps_in(query)[stage] == expected


@pytest.mark.parametrize("count", [20, 150])
def test_reading_the_model(count):
    assert_charged("simplified", lambda: P(sum_of(dice(count, 1)) == 3), 60 * (count + 2))


@pytest.mark.parametrize(("count", "sides"), [(2, 30), (3, 9), (8, 2), (7, 2), (16, 1), (63, 1)])
def test_a_function_of_several_variables(count, sides):
    both, rows = joint(dice(count, sides)), sides**count
    assert_charged("applied", lambda: both.map(len).distribution(), rows)
    assert_charged("applied", both.distribution, rows * (2 + count // 8))


@pytest.mark.parametrize("sides", [3, 20])
def test_rows_with_symbols_in_them(sides):
    shifted = RV(pk.Die(sides)) + RV(pk.Uniform(0, 1))
    assert_charged("applied", shifted.map(lambda x: x).map(lambda x: 0).distribution, 1500 * sides)
    assert_charged("of", lambda: E(shifted**2), 100 * sides)


@pytest.mark.parametrize(("sides", "bits"), [(30, 3), (20, 4000), (9, 30_000)])
def test_multiplying_weights_row_by_row(sides, bits):
    last = joint(iid(loaded(sides, bits), 2)).map(max)
    pairs, results = sides**2 * length(bits) ** 1.6, sides * length(2 * bits) ** 0.8
    assert_charged("_enumerated", last.distribution, pairs + results)


@pytest.mark.parametrize(("sides", "faces"), [(40, 2), (15, 25)])
def test_a_child(sides, faces):
    child = RV(pk.Die(sides)).then(lambda _: pk.Die(faces))
    assert_charged("_child", child.distribution, sides * (10 + 2 * faces))


@pytest.mark.parametrize("sides", [10, 30])
def test_a_parent_of_few_values_stands_in_for_its_own_parents(sides):
    x, y = dice(2, sides)
    child = ((x * y) % 2).then(lambda _: pk.Die(50))
    steps = steps_in(lambda: P(child + x * y == 9))
    assert steps["_child"] == 2 * (10 + 2 * 50)
    x = RV(pk.Die(sides**2))
    child = (x % 2).then(lambda _: pk.Die(2))
    assert_charged("narrowed", lambda: P(child == 1, given=x > 1), 2 * sides**2)


@pytest.mark.parametrize(("sides", "bits"), [(12, 3), (30, 3), (12, 6000)])
def test_elimination(sides, bits):
    model = loaded(sides, bits)
    child = RV(model).then(lambda _: model)
    assert_charged("_joined", child.distribution, sides**2 * length(bits) ** 2 * (2 + 1 / 8))


@pytest.mark.parametrize("width", [4, 16])
def test_elimination_with_wide_keys(width):
    table = {(0,) * width + (n,): 1 for n in range(100)}
    factors, sizes = [Factor(tuple(range(width + 1)), table)], [1] * width + [100]
    assert_charged(
        "_joined", lambda: eliminated(factors, range(width), sizes, Budget()), 100 * (2 + width / 8)
    )


@pytest.mark.parametrize(("count", "sides", "bits"), [(100, 6, 0), (9, 200, 0), (50, 8, 90)])
@pytest.mark.parametrize("stride", [1, 7])
def test_a_sum_as_a_polynomial(count, sides, bits, stride):
    model = loaded(sides, bits).map(lambda face: 5 + stride * face)
    size = count * ceil(log2(sum(2**bits + face for face in range(sides))) + 1e-9)
    coefficients = count * (sides - 1) + 1
    query = sum_of(iid(model, count)).distribution
    assert_charged("_by_polynomials", query, coefficients * (1 + size // 1000))


@pytest.mark.parametrize(("count", "sides", "bits"), [(9, 6, 0), (3, 20, 0), (5, 6, 4000)])
def test_a_sum_pair_by_pair(count, sides, bits):
    pairs = sum((n * (sides - 1) + 1) * sides * length(n * bits) for n in range(count))
    assert_charged("_pair_by_pair", sum_of(iid(loaded(sides, bits), count)).distribution, pairs)


@pytest.mark.parametrize(("kinds", "copies", "bits"), [(9, 1, 0), (2, 300, 0), (3, 40, 6000)])
def test_an_extreme(kinds, copies, bits):
    variables = [x for kind in range(kinds) for x in iid(loaded(10, bits + kind), copies)]
    steps = 10 * (kinds + kinds * copies * length(bits) / 100)
    assert_charged("extreme", lambda: P(max_of(variables) == 0), steps)


@pytest.mark.parametrize(("cards", "size"), [(7, 4), (30, 2), (9, 3)])
def test_a_draw_place_by_place(cards, size):
    hand = draw(range(cards), size, replace=False)
    assert_charged("_every_order", hand.map(len).distribution, 2 * perm(cards, size))
    places = joint(list(hand)).distribution
    assert_charged("_table", places, 3 * cards * size)
    steps = sum((6 + 2 * taken) * perm(cards, taken) * cards for taken in range(size))
    assert_charged("_in_order", places, steps)


@pytest.mark.parametrize(("days", "people"), [(365, 40), (30, 200), (50, 999), (50, 3000)])
def test_distinct_items_by_differences(days, people):
    differences = min(days, people) ** 2 // 2
    query = draw(range(days), people, replace=True).count_distinct().distribution
    assert_charged("spreads", query, differences * (1 + people // 1000) // 2)


@pytest.mark.parametrize("people", [20, 45])
def test_the_commonest_item_and_the_patterns(people):
    pattern = draw(range(365), people, replace=True).pattern()
    assert_charged("spreads", pattern[0].distribution, people**3 // 100)
    fewer = draw(range(365), people // 3, replace=True).pattern()
    steps = sum(30 + 2 * sum(parts.values()) for parts in partitions(people // 3))
    assert_charged("spreads", fewer.distribution, steps)
    assert_charged("_moves", fewer.distribution, 9 * int(partition(people // 3)))


@pytest.mark.parametrize("size", [9, 199, 200, 700])
def test_moves_between_two_kinds_of_item(size):
    hand = draw({"a": 1000, "b": 1000}, size, replace=False)
    moves = 2 * size + 1  # any number of the first kind, and then the rest if there is one
    assert_charged("_moves", hand.count("a").distribution, 9 * moves * (1 + size // 200))


@pytest.mark.parametrize("places", [1, 2, 4])
def test_moves_with_watched_places(places):
    hand = draw({"a": 99, "b": 99}, 60, replace=False)
    query = joint(hand.count("a"), *list(hand)[:places]).distribution
    states = 2**places * (
        61 - places
    )  # after the first kind: the places it took, and how many more
    assert_charged("_moves", query, 9 * (60 + states) * (1 + places))
    assert_charged("_placed", query, 9 * (2 * states - (61 - places)))


@pytest.mark.parametrize(("top", "size"), [(50, 12), (59, 60)])
def test_moves_that_carry_a_polynomial(top, size):
    total = draw({0: 99, 1: 99, top: 99}, size, replace=False).total()
    moves = 2 * (size + 1) + comb(size + 2, 2)
    longer = 1 + top * size * (100 + size) / 100_000
    assert_charged("_moves", total.distribution, 9 * moves * longer)


def ring(states, reach, chance=None):
    def step(state):
        ahead = [(state + n) % states for n in range(1, reach + 1)]
        return {ahead[0]: chance, state: 1 - chance} if chance else pk.Categorical.uniform(ahead)

    return pk.MarkovChain(step, start=1)


@pytest.mark.parametrize(("states", "reach"), [(41, 12), (71, 20)])
def test_a_tangled_chain_goes_whole_to_the_dense_solver(states, reach):
    def query():
        return ring(states, reach).expected_steps(0)

    assert_charged("explored", query, 120 * (states - 1) * reach)
    left = states - 1 - calls_in(query)["_substitute"]
    assert left > states / 2 and steps_in(query)["_dense"] == left**3 // 60


@pytest.mark.parametrize(("states", "bits"), [(12, 2), (200, 2), (12, 9000)])
def test_a_line_of_states_is_substituted_away(states, bits):
    steps = steps_in(lambda: ring(states, 1, F(1, 2**bits)).expected_steps(0))
    fills = 1 + 2 * 1  # a state goes to itself and the next, and only it is left to come from
    assert steps["_substitute"] == pytest.approx(
        (states - 1) * fills * (4 + bits // 1000), rel=0.15
    )
    assert "_dense" not in steps


def test_substituting_formulas_costs_by_their_terms():
    steps = steps_in(lambda: ring(30, 1, p).expected_steps(0))
    assert steps["_substitute"] == pytest.approx(29 * 3 * (4 + 20 * (2 + 3)), rel=0.15)


@pytest.mark.parametrize("count", [3, 4, 8])
def test_writing_out_a_formula(count):
    events = [RV(pk.Bernoulli(chance)) == 1 for chance in sympy.symbols(f"t:{count}")]
    terms = 2 * 2**count  # of the event and of its complement, by inclusion and exclusion
    assert_charged(
        "_expression", lambda: P(pk.any_of(events)), 300 * (terms + 1) * (1 + count // 4)
    )


@pytest.mark.parametrize("count", [3, 5])
def test_the_corners_of_a_sum_of_uniforms(count):
    total = sum(RV(pk.Uniform(0, 2**n)) for n in range(count))
    assert_charged("_sum_of_uniforms", lambda: P(total < 1), 30 * count * (2**count - 1))


@pytest.mark.parametrize("count", [4, 12])
def test_pairs_of_terms(count):
    total = sum(a * b for a, b in pairwise(dice(count + 1, 2)))
    assert_charged("by_pairs", lambda: Var(total), 100 * (3 * count - 2))
    assert_charged("pairs", lambda: Var(total), 2 * count**2)


@pytest.mark.parametrize(
    ("sides", "count", "thousands"), [(2, 999, 0), (2, 1000, 1), (3, 500, 1), (4, 499, 0)]
)
def test_the_coefficients_of_a_sum_are_as_long_as_its_denominator(sides, count, thousands):
    total = draw(range(sides), count, replace=True).total()
    assert_charged(
        "_by_polynomials", total.distribution, (count * (sides - 1) + 1) * (1 + thousands)
    )


def test_a_weight_counts_by_its_length_or_its_terms():
    u, v = flint.fmpz_mpoly_ctx.get(("u", 2)).gens()
    assert [heft(weights) for weights in ([], [2**3999, 1])] == [1, 3]
    assert [heft([(u + v) ** n, 1, u]) for n in (1, 2, 8)] == [3, 4, 10]


@pytest.mark.parametrize(("goes", "comes"), [(1, 1), (3, 2), (5, 6), (0, 4)])
@pytest.mark.parametrize(("constant", "chance"), [(0, 0), (3000, 5000)])
def test_substituting_a_state_joins_each_way_in_to_each_way_out(goes, comes, constant, chance):
    rows = [dict.fromkeys(range(1, goes + 1), F(1, 2**chance * 9))]
    rows += [{0: F(1, 2)} if n < comes else {} for n in range(9)]
    system = _System(rows, [F(1, 2**constant)] * 10, Budget())
    lengths = (constant + chance * bool(goes)) // 1000
    assert_charged("_substitute", lambda: system._substitute(0), (1 + goes * comes) * (4 + lengths))
