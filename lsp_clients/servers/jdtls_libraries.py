"""The classes of libraries, which jdtls names by `jdt:` URIs."""

import re
from urllib.parse import unquote, urlsplit

from lsp_clients.lsp.driver import RunningServer


def name_of(uri: str) -> str | None:
    # jdt://contents/JAR/PACKAGE/Name.class?...
    parts = unquote(urlsplit(uri).path).split("/")
    if not uri.startswith("jdt:") or len(parts) != 4:
        return None
    folders = "/".join(filter(None, [parts[1], *parts[2].split(".")]))
    return f"jar:{folders}/{re.split(r'[$.]', parts[3])[0]}.java"


async def source_of(session: RunningServer, uri: str) -> tuple[str, bool]:
    """The text, and whether it is final. Decompiled text gives way to the real source once Maven has fetched it."""
    content = await session.server.request("java/classFileContents", {"uri": uri}) or ""
    return content, not content.startswith("// Source code is decompiled")
