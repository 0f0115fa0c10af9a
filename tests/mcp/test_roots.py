"""The root of an MCP call is the one meant, or the answer says which it is."""

import asyncio
import json
import subprocess

import mcp_types
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_clients.base.files import inside
from mcp_front import client_roots
from mcp_front.roots import choose
from tests.daemon.test_daemon import daemon_of
from tests.harness.mcp_clients import RawClient, call, python_client
from tests.harness.node_tools import typescript_client
from tests.harness.support import answer_of, write

pytestmark = pytest.mark.xdist_group("roots")
ERAS = ["legacy", "auto"]
NAMES = ("first", "a b", "first/nested", "plain")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Each project holds a file of its own name."""
    home = tmp_path_factory.mktemp("home")
    for name in NAMES:
        write(home / name, {f"{name.rpartition('/')[2]}.txt": ""})
        if name != "plain":
            subprocess.run(["git", "init", "-q", home / name], check=True)
    return home


def connected(home, cwd, *flags, roots=None, mode="auto"):
    async def listing(context):
        return mcp_types.ListRootsResult(roots=[mcp_types.Root(uri=each) for each in roots])

    callback = None if roots is None else listing
    env = {"HOME": str(home)}
    return python_client("--format", "json", *flags, cwd=cwd, env=env, mode=mode, list_roots_callback=callback)


async def found(client, **arguments):
    answer = await call(client, "run", tool="find_file", arguments={"query": "*.txt", **arguments})
    return [item["file"] for item in answer.get("items", ())], answer


@pytest.mark.parametrize("mode", ERAS)
async def test_the_clients_roots_are_searched_or_named(home, mode):
    first, second = home / "first", home / "a b"
    roots = [first.as_uri(), second.as_uri()]
    async with connected(home, second, roots=roots, mode=mode) as client:
        files, answer = await found(client)
        assert files == ["a b.txt", f"{first}/first.txt", f"{first}/nested/nested.txt"]
        assert (answer["root"], answer["items"][1]["root"], "warning" in answer) == (str(second), str(first), False)
        assert (await call(client, "read", target=files[1]))["items"][0]["file"] == files[1]
        assert f"not searched: {first}." in (await call(client, "outline", path="first.txt"))["message"]
        files, answer = await found(client, root=str(first))
        assert (files, "warning" in answer) == (["first.txt", "nested/nested.txt"], False)

        await call(client, "set_workspace_root", path=str(home / "plain"))
        files, answer = await found(client)
        assert (files, answer["root"], "warning" in answer) == (["plain.txt"], str(home / "plain"), False)
    async with connected(home, home, roots=[second.as_uri()], mode=mode) as client:
        assert (await found(client))[1] == {"complete": True, "total": 1, "items": [{"file": "a b.txt"}]}
    async with connected(home, home, "--root", second.as_uri(), roots=roots, mode=mode) as client:
        assert (await found(client))[1] == {"complete": True, "total": 1, "items": [{"file": "a b.txt"}]}


@pytest.mark.parametrize("era", ["old", "new"])
async def test_the_typescript_client_is_asked_for_its_root(home, monkeypatch, era):
    monkeypatch.setenv("CLIENT_ROOT", (home / "a b").as_uri())
    done = await typescript_client(era, [["get_workspace_root", {}]], "--format", "json")
    assert done["results"][0]["structuredContent"]["root"] == str(home / "a b")
    assert (done.get("version", "2025") >= "2026") == (era == "new")


@pytest.mark.parametrize("start", ["", "/"])
async def test_a_start_in_the_home_folder_or_above_is_refused_until_a_root_is_chosen(home, start):
    async with connected(home, start or home, "--default-root", "${workspaceFolder}") as client:
        for answer in ((await found(client))[1], await call(client, "create_file", path="new.txt", text="")):
            assert answer["error"] == "refused" and "set_workspace_root" in answer["message"]
        assert (await call(client, "get_workspace_root"))["root"] == (start or str(home))
        assert (await found(client, root=str(home / "plain")))[0] == ["plain.txt"]
        await call(client, "set_workspace_root", path=str(home))
        assert "plain/plain.txt" in (await found(client))[0]


async def test_a_default_root_stands_for_the_working_folder_also_in_a_profile(home):
    roots = [(home / name).as_uri() for name in ("first", "plain")]
    async with connected(home, home, "--default-root", home / "plain", "--profile=ide-index", roots=roots) as client:
        answer, note = (await client.call_tool("ide_find_file", {"query": "*.txt"})).content
        assert "plain.txt" in answer.text and f"{home}/first/first.txt" in answer.text
        assert f"also cover {home / 'first'}." in note.text


def test_a_commands_root_may_be_a_uri(home):
    assert answer_of("get-workspace-root", "--root", (home / "a b").as_uri(), cwd="/")["root"] == str(home / "a b")


def test_a_bare_path_a_change_of_roots_and_a_new_daemon(home, own_daemon):
    def root_after(listed):
        client.ask(1, "get_workspace_root")
        request = client.receive()
        assert request["method"] == "roots/list"
        client.send(id=request["id"], result={"roots": [{"uri": str(home / listed)}]})
        return client.answer()["root"]

    with RawClient(cwd=home, env={**own_daemon, "HOME": str(home)}, capabilities={"roots": {}}) as client:
        assert root_after("a b") == client.call("get_workspace_root")["root"] == str(home / "a b")
        client.send(method="notifications/roots/list_changed")
        assert root_after("first") == str(home / "first")
        daemon_of(own_daemon).kill()
        assert root_after("plain") == str(home / "plain")
        client.call("set_workspace_root", path=str(home / "first"), others=["../plain"])
        daemon_of(own_daemon).kill()
        answer = client.call("find_file", query="plain.txt")
        assert (answer["root"], answer["items"][0]["root"]) == (str(home / "first"), str(home / "plain"))


def test_in_the_newer_era_each_call_has_its_own_roots(home):
    about = {"protocolVersion": "2026-07-28", "clientCapabilities": {"roots": {}}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in about.items()}

    def send(identity, **more):
        params = {"name": "find_file", "arguments": {"query": "*.txt"}, "_meta": meta, **more}
        client.send(id=identity, method="tools/call", params=params)

    with RawClient(cwd=home, env={"HOME": str(home)}, handshake=False) as client:
        send(0)
        asked = client.receive()["result"]
        (key,) = asked["inputRequests"]
        for name in ("a b", "plain"):
            send(name, inputResponses={key: {"roots": [{"uri": str(home / name)}]}})
        send("none", requestState=asked["requestState"])
        replies = [client.receive() for _ in range(3)]
    answers = {reply["id"]: json.loads(reply["result"]["content"][0]["text"]) for reply in replies}
    assert [answers[name]["items"] for name in ("a b", "plain")] == [[{"file": "a b.txt"}], [{"file": "plain.txt"}]]
    assert answers["none"]["error"] == "refused"


async def test_a_late_reply_counts_and_a_client_that_never_replies_is_asked_only_a_few_times(monkeypatch):
    replies = []

    class Slow:
        async def send_request(self, request, model):
            replies.append(asyncio.get_running_loop().create_future())
            return model.model_validate(await replies[-1])

    monkeypatch.setattr(client_roots, "WAIT_SECONDS", 0.01)
    roots = client_roots.SessionRoots()
    for _ in range(6):
        await asyncio.gather(roots.refresh(Slow()), roots.refresh(Slow()))
    assert (len(replies), roots.current) == (client_roots.TRIES, False)
    replies[0].set_result({"roots": [{"uri": "/late"}]})
    await asyncio.sleep(0)
    assert (roots.listed, roots.current) == (["/late"], True)
    roots.forget()


@given(st.data())
def test_every_listed_root_is_searched_or_named(home, data):
    folders = [str(home / name) for name in (*NAMES, "", "gone", "plain/plain.txt")]
    listed = data.draw(
        st.lists(st.sampled_from([*folders, "vscode-remote://box/src", "file://[", "relative"]), max_size=4)
    )
    start, unanswered = data.draw(st.sampled_from([*folders[:5], "/"])), data.draw(st.booleans())
    place = choose(listed, start, str(home), unanswered=unanswered)
    for each in listed:
        is_searched = each in folders[:5] and any(inside(each, root) for root in (place.root, *place.others))
        assert is_searched or each in place.warning
    assert all(each in place.for_one_root().warning for each in place.others)
    assert place.named or not (place.warning or unanswered)
    assert place.refused == (start in (str(home), "/") and not set(listed) & set(folders[:5]))
    assert place.warning or place.root != str(home)
    if start in listed and start != str(home):
        assert place.root == start
