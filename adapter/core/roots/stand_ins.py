"""A row with `otherwise` serves only where its server is installed already."""

from adapter.files.snapshot import Snapshot
from lsp_clients.config.catalog import Catalog, with_stand_in
from lsp_clients.config.settings import Settings
from lsp_clients.install.locate import find_server, names_a_path


def with_stand_ins(catalog: Catalog, snapshot: Snapshot, settings: Settings) -> Catalog:
    chosen = catalog
    for spec in catalog.enabled:
        # A path is the user's choice, and one that leads nowhere is an error to report.
        may_give_way = spec.stand_in and not names_a_path(spec) and spec.name not in catalog.untrusted
        if may_give_way and snapshot.share(spec, catalog).sources and not find_server(spec, snapshot.root, settings):
            chosen = with_stand_in(chosen, spec.name)
    return chosen
