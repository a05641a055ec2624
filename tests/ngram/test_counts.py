import pickle
from collections import Counter
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probkit import InputError
from probkit.ngram import KneserNey, NGramCounts, NGramModel, good_turing
from tests.ngram.reference import SAM, Reference

corpora = st.lists(st.lists(st.sampled_from("abcd"), max_size=6), max_size=6)
COUNTS = NGramCounts(SAM, order=3)


@given(corpora, st.integers(1, 5), st.booleans(), st.booleans())
def test_counts_equal_those_of_a_dictionary(corpus, order, start, end):
    counts = NGramCounts(corpus, order, start=start, end=end)
    expected = Reference(corpus, order, None, start, end).plain
    assert all(counts[ngram] == n for ngram, n in expected.items())
    for n in range(1, order + 1):
        table = {ngram: count for ngram, count in expected.items() if len(ngram) == n}
        assert dict(counts.items(n)) == table
        assert counts.count_of_counts(n) == Counter(table.values())
        assert (counts.total(n), counts.distinct(n)) == (sum(table.values()), len(table))


@given(st.lists(corpora, min_size=1, max_size=3), st.integers(1, 4))
def test_shards_add_up_to_the_whole(shards, order):
    shards = [*shards, [["a", "e"]]]
    corpus = [sentence for shard in shards for sentence in shard]
    merged = sum(pickle.loads(pickle.dumps(NGramCounts(shard, order))) for shard in shards[::-1])
    assert merged == NGramCounts(corpus, order) != NGramCounts(corpus * 2, order)
    one, other = (
        NGramModel.from_counts(merged, KneserNey()),
        NGramModel.fit(corpus, order, KneserNey()),
    )
    assert list(map(one.sentence_probability, corpus)) == list(
        map(other.sentence_probability, corpus)
    )


def test_dask_counts_shards():
    bag = pytest.importorskip("dask.bag").from_sequence(SAM * 4, npartitions=3)
    counts = bag.reduction(partial(NGramCounts, order=3), sum).compute(scheduler="threads")
    assert counts == NGramCounts(SAM * 4, order=3)


def test_looking_up_counts():
    assert (COUNTS["<s>"], COUNTS["<s>", "<s>", "I"], COUNTS[()]) == (3, 2, 17)
    assert COUNTS["Bob"] == COUNTS["Bob", "I"] == COUNTS["am", "I", "am"] == 0
    assert ("I", "am") in COUNTS and "Bob" not in COUNTS
    assert COUNTS.most_common(2, order=2) == [(("<s>", "I"), 2), (("I", "am"), 2)]
    assert len(list(COUNTS)) == len(COUNTS.most_common(99)) == 14
    assert good_turing(COUNTS).unseen_mass == 1


def test_counts_are_shown_briefly_and_as_text():
    counts = NGramCounts([[f"<b>{n}" for n in range(1000)]], order=2)
    assert "1,001 distinct 2-grams" in repr(counts)
    assert "&lt;b&gt;0" in counts._repr_html_() and counts._repr_html_().count("<tr>") == 22
    assert len(repr(NGramModel.from_counts(counts).vocabulary)) < 300


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        (lambda: COUNTS["a", "b", "c", "d"], "order=4"),
        (lambda: COUNTS.count_of_counts(4), "no 4-grams"),
        (lambda: COUNTS + NGramCounts(SAM, 3, lowercase=True), "same options"),
        (lambda: 1 + COUNTS, "model.counts"),
    ],
)
def test_mistakes(mistake, remedy):
    with pytest.raises(InputError, match=remedy):
        mistake()
