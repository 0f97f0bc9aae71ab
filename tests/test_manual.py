"""What the manual links to and names must exist, and what users can type must be in it."""

import pkgutil
import re
from pathlib import Path

import pytest
import yaml

from accentlab.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md"))
}
MANUAL = "\n".join(text for page, text in PAGES.items() if page.name != "CHANGELOG.md")
EACH_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"^```.*?^```", "", PAGES[page], flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@EACH_PAGE
def test_links_lead_to_a_file_and_a_heading(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (page.parent / file).resolve() if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []


@EACH_PAGE
def test_named_modules_and_classes_exist(page):
    files = re.findall(r"`(\w+/[\w/]+\.pyi?)`", PAGES[page])
    assert [file for file in files if not any((home / file).exists() for home in (ROOT, ROOT / "src/accentlab"))] == []
    for name in re.findall(r"`(accentlab(?:\.\w+)+)", PAGES[page]):
        pkgutil.resolve_name(name)


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/(\S+\.md)\)", PAGES[ROOT / "README.md"].partition("## Manual")[2]))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_the_architecture_page_lists_every_package():
    packages = {file.parent.name for file in ROOT.glob("src/accentlab/*/__init__.py")}
    assert set(re.findall(r"^\| `(\w+)/`", PAGES[ROOT / "docs/architecture.md"], re.MULTILINE)) == packages


def test_every_command_and_key_is_in_the_manual():
    assert [name for name in COMMANDS if name != "stage" and f"accentlab {name}" not in MANUAL] == []
    keys = yaml.safe_load((ROOT / "conf/defaults.yaml").read_bytes())
    assert [key for key in keys if not re.search(rf"(`|^){key}[`:]", MANUAL, re.MULTILINE)] == []
