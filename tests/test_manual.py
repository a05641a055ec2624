"""pytest runs the manual's examples. These check that it is complete and holds together."""

import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "section",
    (ROOT / "docs/api.md").read_text("utf-8").split("\n## ")[1:],
    ids=lambda s: s.split()[0],
)
def test_the_reference_lists_exactly_the_public_names(section):
    module, *lines = section.splitlines()
    first_cells = " ".join(line.split("|")[1] for line in lines if line.startswith("| `"))
    assert set(re.findall(r"`(\w+)", first_cells)) == set(import_module(module.strip("`")).__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*\.md)?(?:#([\w-]+))?\)", page.read_text("utf-8")):
        headings = re.findall(
            r"^#+ (.*)", (page.parent / name if name else page).read_text("utf-8"), re.M
        )
        anchors = {
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        }
        assert not anchor or anchor in anchors


def test_the_readme_leads_to_every_page():
    assert set(re.findall(r"docs/([\w-]+\.md)", PAGES[0].read_text("utf-8"))) == {
        p.name for p in PAGES[1:]
    }
