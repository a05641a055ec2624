"""The worked examples of two lectures, computed live and set beside what the slides print.

- Yue Zhang, Natural Language Processing, chapter 2: Counting Relative Frequencies.
- Kim Bruce, CS 181, lecture 5: Probability & N-Grams.

An example is a function that yields findings and derivations. Its docstring is its title.
"""

from probkit.examples import coins, estimates, language, news, restaurant, sparsity
from probkit.examples.findings import Example

EXAMPLES: dict[str, Example] = {
    example.__name__.replace("_", "-"): example
    for example in (
        estimates.coin_mle,
        estimates.die_mle,
        coins.three_tosses,
        language.alice,
        restaurant.restaurant_table,
        restaurant.restaurant_sentence,
        news.news_conditionals,
        news.news_scores,
        coins.history,
        language.horses,
        language.perplexity,
        sparsity.bigram_counts,
        sparsity.trigram_counts,
        sparsity.possible_ngrams,
    )
}
