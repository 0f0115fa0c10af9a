"""A server that fails and answers as if it had not."""

import os

import pytest

from lsp_clients.base.errors import ServerRefused
from lsp_clients.lsp.client import Client
from lsp_clients.servers.jdtls_faults import Faults
from tests.harness.support import GO_MOD, shop, uses


async def test_references_that_lack_even_the_declaration_are_not_believed(open_project, monkeypatch):
    locations = Client.locations

    async def without_references(client, feature, place):
        return [] if feature == "references" else await locations(client, feature, place)

    monkeypatch.setattr(Client, "locations", without_references)
    lspan = open_project({"go.mod": GO_MOD, "a.go": "package m\n\nfunc F() {}\n", "b.go": "package m\n\nvar _ = F\n"})
    assert await uses(lspan, "F") == ["b.go:3"]


async def test_an_answer_after_a_logged_fault_is_asked_for_again():
    faults, script = Faults("jdtls"), ["Find references failure", "Error computing hover"]

    async def ask():
        faults.hear(logged := script.pop(0))
        return logged

    assert await faults.avoided("textDocument/references", ask) == "Error computing hover"
    script += ["Find references failure: one", "Find references failure: two"]
    with pytest.raises(ServerRefused, match="failure: two"):
        await faults.avoided("textDocument/references", ask)


@pytest.mark.slow
async def test_jdtls_logs_the_fault_behind_an_empty_answer(open_project, tmp_path):
    lspan = open_project(shop("java", tmp_path / "shop"))
    await lspan.whole("references", target="Api")
    (session,) = lspan.engine.lifecycle.running()
    os.unlink(f"{session.tree}/src/main/java/shop/Cart.java")
    answer = await lspan.call("references", target="Cart.total")
    assert answer["error"] == "server_failed" and "Find references failure" in answer["message"], answer
