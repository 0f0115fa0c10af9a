"""What `lspan install`, `lspan doctor` and `lspan trust` share."""

from adapter.core.roots.roots import checked_root, enclosing_worktree
from adapter.files.view import View
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lspan import link, words


def chosen_root(options: words.Options, settings: Settings) -> str:
    """Takes `--root` out. Without it, the root is the enclosing worktree."""
    cwd = link.working_folder()
    if named := options.pop("root", None):
        return checked_root(named[-1], cwd)
    return enclosing_worktree(cwd, settings.home)


def needed_servers(view: View) -> list[ServerSpec]:
    return [spec for spec in view.catalog.active if source_count(view, spec)]


def source_count(view: View, spec: ServerSpec) -> int:
    return len(view.snapshot.share(spec, view.catalog).project)
