"""`lspan trust [DIR]`."""

import os

from lsp_clients.config import catalog as catalogs
from lspan import link, words
from lspan.cli.upkeep import chosen_root
from lspan.settings import settings_of


def run(positionals: list[str], options: words.Options) -> int:
    settings = settings_of(dict(os.environ), link.working_folder())
    if positionals and "root" not in options:
        options["root"] = [positionals.pop()]
    root = chosen_root(options, settings)
    options.pop("no_daemon", None)
    words.nothing_left("trust", positionals, options)
    rows = catalogs.trust(root, settings)
    print(f"Trusted {root}/{catalogs.WORKSPACE_FILE} as it reads now ({', '.join(rows) or 'no rows'}).")
    return 0
