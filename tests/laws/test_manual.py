import re
from pathlib import Path

HERE = Path(__file__)


def test_the_manual_lists_each_law_and_no_other():
    sources = [path.read_text("utf-8") for path in HERE.parent.glob("test_*.py") if path != HERE]
    manual = (HERE.parents[2] / "docs" / "laws.md").read_text("utf-8")
    tests = re.findall(r"^def (test_\w+)", "\n".join(sources), re.MULTILINE)
    assert sorted(re.findall(r"`(test_\w+)`", manual)) == sorted(tests)
