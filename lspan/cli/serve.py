"""`lspan serve`. It imports only the transport that it uses, so that it starts at once."""

import os

from lsp_clients.base.errors import Failure
from lspan import link, serve_options, words


def _others(paths: list[str], root: str | None) -> list[str]:
    """Without a root, which a client may yet give, only that they exist can be checked."""
    if not paths:
        return []
    from adapter.core.roots.others import checked_others
    from adapter.core.roots.roots import checked_root

    if root is None:
        return [checked_root(path, link.working_folder()) for path in paths]
    return list(checked_others(paths, link.working_folder(), root, os.path.realpath(os.path.expanduser("~"))))


def run(positionals: list[str], options: words.Options) -> int:
    named, default = options.pop("root", [""])[-1], options.pop("default_root", [""])[-1]
    if "${" in default:  # some of Cursor's agents pass a variable on without its value
        default = ""
    path = named or default
    if path.startswith("file:"):
        from adapter.core.as_typed import without_uri

        path = without_uri(path)
    root = os.path.realpath(os.path.join(link.working_folder(), os.path.expanduser(path)))
    if not os.path.isdir(root):
        flag = "--default-root" if default and not named else "--root"
        raise Failure("not_found", f"The root {root} is not a folder. Give a project's folder as {flag}.")
    chosen = {"root": root, "origin": "flag" if named else "start", **serve_options.take(options)}
    chosen["others"] = _others(options.pop("with", []), root if named else None)
    use_daemon, port = not words.switch(options, "no_daemon"), options.pop("http", None)
    words.nothing_left("serve", positionals, options)
    if port:
        from lspan.cli.listening import listen

        listen(port[-1], chosen)
    else:
        from lspan.cli.bridge import Bridge

        Bridge(chosen, use_daemon=use_daemon).run()
    return 0
