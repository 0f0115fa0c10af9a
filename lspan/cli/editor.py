"""`lspan editor`."""

import asyncio
import os
import sys

from adapter.files.unsaved import disk_text
from lsp_clients.editor import process
from lspan import folders, link


def run(words: list[str]) -> int:
    # Some editors add --stdio to every server's command.
    if unknown := [word for word in words if word != "--stdio"]:
        print(f"bad_argument: lspan editor does not take {unknown[0]!r}. See `lspan editor --help`.", file=sys.stderr)
        return 2
    try:
        asyncio.run(process.serve(folders.state_dir(dict(os.environ), link.working_folder()), disk_text))
    except SystemExit as leaving:  # how pygls obeys `exit`
        return int(leaving.code or 0)
    except ValueError:
        print("bad_argument: lspan editor is for an editor to start. See `lspan setup neovim`.", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"server_failed: lspan editor cannot listen: {error}. Check LSPAN_STATE_DIR.", file=sys.stderr)
        return 3
    return 0
