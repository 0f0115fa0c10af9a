"""Where merge bases lie, and the locks by which a process keeps them."""

from lsp_clients.base.files import digest_of

FORMAT = 1


def home(state: str) -> str:
    return f"{state}/bases/v{FORMAT}"


def stem(state: str, root: str) -> str:
    """What the paths of a root's bases start with."""
    return f"{home(state)}/{digest_of(root)[:12]}-"


def locks_of(folder: str) -> tuple[str, str]:
    """A base's lock for writing or dropping it, and the one that its users share, taken only under the first."""
    return f"{folder}.lock", f"{folder}.use"
