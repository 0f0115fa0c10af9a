"""Invariants of positions, paths, encodings, edits and paging."""

import codecs
import re
from pathlib import PurePosixPath, PureWindowsPath

import pytest
import toon_format
from hypothesis import given
from hypothesis import strategies as st

from adapter.core.filters import glob_pattern
from adapter.edits.plan import Change, Plan, Replacement, edited
from adapter.files.encoding import decode
from adapter.model.answers import Answer
from adapter.model.tools.search import SearchTextResult
from adapter.semantics.targets.ranking import MATCHES, Names
from adapter.syntax.grammar import first_error
from adapter.syntax.language import grammar_named, languages
from lsp_clients.base.positions import Text, path_to_uri, uri_to_path
from tests.harness.support import write
from toon.views import render

PIECES = ["a", "é", "漢", "😀", "\t", " ", "\n", "\r\n", "\r", "\x0c", "\u2028", "\x85"]
texts = st.lists(st.sampled_from(PIECES)).map("".join)
segments = st.lists(st.text("aZ é#%?+&;@:[]~😀 ", min_size=1).map("x{}x".format), min_size=1, max_size=4)


@given(texts, st.data())
def test_positions_round_trip_and_count_utf16_units(content, data):
    text, lines = Text(content), re.split("\r\n|\r|\n", content)
    line = data.draw(st.integers(1, len(lines)))
    col = data.draw(st.integers(1, len(lines[line - 1]) + 1))
    wire = text.to_wire(line, col)
    assert wire == {"line": line - 1, "character": sum(1 + (ord(each) > 0xFFFF) for each in lines[line - 1][: col - 1])}
    assert text.from_wire(wire) == text.position(text.offset(line, col)) == (line, col)
    assert text.line(line) == Text(text.portable).line(line) == lines[line - 1]


@given(segments)
def test_paths_round_trip_through_uris(parts):
    posix = str(PurePosixPath("/", *parts))
    assert uri_to_path(path_to_uri(posix, windows=False), windows=False) == posix
    assert path_to_uri(posix, windows=False) == PurePosixPath(posix).as_uri()
    for anchor in ("C:\\", "\\\\host\\share\\"):
        windows = str(PureWindowsPath(anchor, *(part.replace(":", "") for part in parts)))
        assert uri_to_path(path_to_uri(windows, windows=True), windows=True) == windows


@pytest.mark.parametrize("uri", ["file:///c%3A/a%20b/x.py", "file:///C:/a b/x.py", "file:/c:/a%20b/x.py"])
def test_servers_spell_a_windows_uri_in_many_ways(uri):
    assert uri_to_path(uri, windows=True) == "C:\\a b\\x.py"


@given(
    st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, b"# coding: shift_jis\n", b"# coding: rot13\n"]),
    st.binary(),
)
def test_decoding_loses_no_byte(head, body):
    decoded = decode(head + body)
    assert decoded.encode(decoded.content) == head + body


@given(st.lists(texts, min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]))
def test_an_edit_keeps_every_other_byte(parts, encoding):
    parts[0] = f"# coding: {encoding}\n{parts[0]}"
    spans = [Replacement(*found.span(), "new漢") for found in re.finditer("OLD", "OLD".join(parts))]
    assert edited("f", decode("OLD".join(parts).encode(encoding)), spans[::-1]) == "new漢".join(parts).encode(encoding)


@given(st.lists(st.builds(Change, st.text(), st.none() | st.binary(), st.none() | st.binary())))
def test_a_plan_is_stored_whole_and_its_inverse_undoes_it(changes):
    plan = Plan("title", changes)
    assert Plan.load(plan.dump(), "") == plan
    assert plan.inverse().inverse().changes == changes


def test_a_plan_of_format_1_still_opens():
    stored = b'{"format": 1, "title": "t", "changes": [["a.py", "eA==", null, 420]], "moves": {}, "renamed": {"x": "y"}, "basis": "", "keep_on_errors": true, "undoes": ""}'
    assert Plan.load(stored, "") == Plan("t", [Change("a.py", b"x", None)], renamed={"x": "y"})


@given(st.text(), st.text(min_size=1))
def test_users_text_stays_text_in_every_view(source, file):
    item = {"file": file, "line": 1, "col": 2, "in": "f", "text": source}
    assert toon_format.decode(render(Answer({"items": [item]}, SearchTextResult), "toon")) == {
        "items": {file: [f"1:2 f: {source}" if source else "1:2 f"]}
    }
    assert not re.search("[\x00-\x08\x0b-\x1f]", render(Answer({"items": [item]}, SearchTextResult), "text"))


@given(st.text("ab/*?{},[]!-^\\("))
def test_any_glob_compiles(glob):
    re.compile(glob_pattern(glob))


WORDS = (
    "class def func type struct interface enum record new import as self.x A b = ( ) { } : ; , @ # * < > [ ] extends"
)


@given(
    st.lists(st.sampled_from([*WORDS.split(), "\n", "\n  "])).map(" ".join),
    st.sampled_from(sorted(name for language in languages() for name in language.grammars)),
)
def test_broken_code_is_data(source, language):
    grammar, text = grammar_named(language), Text(source)
    root = grammar.parse(text)
    for symbol in grammar.outline(root, text).symbols:
        assert text.offset(symbol.line, symbol.col) == symbol.at
        if language != "markdown" and not symbol.name.startswith("$"):
            assert source.startswith(symbol.name, symbol.at)
    for each in grammar.occurrences(root, None) if grammar.identifiers else ():
        assert source.startswith(each.name, each.at)


@pytest.mark.parametrize(
    ("language", "source", "error"),
    [("go", 'package a\nvar s, t = ``, ""\n', None), ("python", "", None), ("java", "class A { int x = 1 }", 19)],
)
def test_only_real_syntax_errors_count(language, source, error):
    assert first_error(grammar_named(language).parse(Text(source))) == error


def test_names_are_ranked():
    names = Names(["UserService", "user_service", "User", "user", "Superuser", "Usre", "Other"])

    def ranked(query):
        return [(name, MATCHES[rank]) for name, rank in sorted(names.ranked(query).items(), key=lambda each: each[1])]

    assert ranked("User") == [("User", "exact"), ("user", "exact"), ("UserService", "prefix"), ("user_service", "prefix"), ("Superuser", "substring")]  # fmt: skip
    assert ranked("USvc") == [("UserService", "camel"), ("user_service", "camel")]
    assert ranked("rserv") == ranked("r_serv") == [("UserService", "substring"), ("user_service", "substring")]
    assert Names(["HTTPResponse2Code"]).ranked("hrc") == {"HTTPResponse2Code": 3}
    assert ranked("Ohter") == [("Other", "typo")]
    assert [name for name, _ in ranked("U*ice")] == ["UserService", "user_service"]


@pytest.mark.parametrize("limit", [None, 1, 7, 249, 250, 5000])
async def test_pages_hold_every_item_once_and_a_cursor_goes_stale(open_project, limit):
    lspan = open_project({f"{number}.py": f"x = 'needle {'y' * 200}'\r\n" * 50 for number in range(5)})
    question = {"query": r"needle y+'$", "regex": True}
    everything = (await lspan.whole("search_text", **question, limit=5000))["items"]
    assert [(item["line"], item["col"]) for item in everything] == [(line, 6) for line in range(1, 51)] * 5
    pages = [await lspan.whole("search_text", **question, limit=limit)]
    while "next" in pages[-1]:
        pages.append(await lspan.whole("search_text", **question, limit=limit, cursor=pages[-1]["next"]))
    assert [item for page in pages for item in page["items"]] == everything
    if len(pages) > 1:
        assert (await lspan.call("search_text", query="x", cursor=pages[0]["next"]))["error"] == "bad_argument"
        write(lspan.root, {"4.py": ""})
        assert "stale" in (await lspan.call("search_text", **question, cursor=pages[0]["next"]))["message"]


async def test_production_ranks_before_tests(open_project):
    lspan = open_project({"tests/a.py": "def work(): ...\n", "z.py": "def work(): ...\n"})
    assert [item["file"] for item in (await lspan.whole("find_symbol", query="work"))["items"]] == [
        "z.py",
        "tests/a.py",
    ]


async def test_the_fields_of_a_go_struct_that_has_no_name(open_project):
    lspan = open_project({"a.go": "package a\ntype Item struct{ Opt struct{ Deep int } }\n"})
    assert (await lspan.whole("find_symbol", query="Deep"))["items"][0]["symbol"] == "a.Item.Opt.Deep"


async def test_markdown_headings(open_project):
    lspan = open_project({"a.md": "# One\n\n```\n# no\n```\n## Two & a.b\ntext\n\nThree\n=====\n### Last"})
    one, three = (await lspan.whole("outline", path="a.md"))["items"]
    assert [(each["name"], each["start_line"], each["end_line"]) for each in (one, *one["children"], three)] == [
        ("One", 1, 7), ("Two & a.b", 6, 7), ("Three", 9, 11),
    ]  # fmt: skip
    assert (await lspan.whole("read", target=one["children"][0]["symbol"]))["items"][0]["text"] == "## Two & a.b\ntext"
    assert not lspan.engine.lifecycle.running()
