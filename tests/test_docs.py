"""The manual's links, paths and tables."""

import re
from pathlib import Path

import pytest

from lspan import language_table

REPOSITORY = Path(__file__).parent.parent
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
SAMPLE_PROJECT = REPOSITORY / "tests/projects/python"
PACKAGES = "adapter|bench|lsp_clients|lspan|mcp_front|toon"
LONGEST_CELL = 165

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def exists(path):
    """A word in capitals or in angle brackets stands for any name. Examples may name the sample project's files."""
    pattern = re.sub(r"<\w+>|\b(?!README)[A-Z]{3,}\b", "*", path.rstrip("./"))
    return any(REPOSITORY.glob(pattern)) or any(SAMPLE_PROJECT.glob(pattern))


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@every_page
def test_paths_and_modules_exist(page):
    text = page.read_text()
    paths = re.findall(rf"(?<![\w./$~-])(?:{PACKAGES}|docs|tests|\.ci)/[\w./*<>-]*", text)
    assert [path for path in paths if not exists(path)] == []
    modules = [name.replace(".", "/") for name in re.findall(rf"-m ((?:{PACKAGES}|tests)(?:\.\w+)+)", text)]
    assert [name for name in modules if not exists(f"{name}.py") and not exists(f"{name}/__main__.py")] == []


@every_page
def test_no_table_cell_is_a_paragraph(page):
    shown = re.sub(r"\]\([^)]*\)|[`\[]", "", prose(page))
    cells = [cell.strip() for row in re.findall(r"(?m)^\|.*", shown) for cell in row.split("|")]
    assert [cell for cell in cells if len(cell) > LONGEST_CELL] == []


def test_the_table_of_languages_is_current():
    page = language_table.PAGE.read_text()
    assert page == language_table.with_current_table(page), "run: python -m lspan.language_table"
