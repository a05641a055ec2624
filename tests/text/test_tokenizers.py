import pytest

from probkit import InputError
from probkit.text.tokenizers import Tokenizer


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Do cats eat bats?!", "Do cats eat bats ? !"),
        ("'i'm here', she’d say", "' i'm here ' , she’d say"),
        ("<s>a<unk></s> <b>", "<s> a <unk> </s> < b >"),
        ("<s>é<unk>", "<s> é <unk>"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
        ("a\u00a0b", "a b"),
        ("cafe\u0301!", "cafe\u0301 !"),
        ("ok👍🏽❤️", "ok 👍🏽 ❤️"),
        ("well-known 3.5", "well - known 3 . 5"),
    ],
)
def test_words(text, tokens):
    assert Tokenizer()(text) == tokens.split()


def test_the_other_rules():
    assert Tokenizer("whitespace")(" a,\tb ") == ["a,", "b"]
    assert Tokenizer("characters")("<s>a <") == ["<s>", "a", " ", "<"]
    assert Tokenizer(lambda text: iter(text.split("|")), lowercase=True)("A b|C") == ["a b", "c"]
    assert Tokenizer(lowercase=True)(("New York", 1)) == ["new york", 1]
    assert repr(Tokenizer(str.split, lowercase=True)) == "tokenizer=split, lowercase=True"


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        (lambda: Tokenizer("chars"), "'characters'"),
        (lambda: Tokenizer(lowercase="no"), "True or False"),
        (lambda: Tokenizer(str.lower)("A"), "must return a list"),
        (lambda: Tokenizer()(float("nan")), "not nan"),
        (lambda: Tokenizer()(b"bytes"), "text or a list"),
        (lambda: Tokenizer()({"no", "order"}), "text or a list"),
    ],
)
def test_mistakes(mistake, remedy):
    with pytest.raises(InputError, match=remedy):
        mistake()
