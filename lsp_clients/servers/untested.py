"""A server that has a shipped row, and that lspan has never been tested with."""

from lsp_clients.servers import generic


class Driver(generic.Driver):
    def load_errors(self) -> list[tuple[str, str]]:
        name = self.session.spec.name
        why = (
            "lspan is untested with this server, and cannot tell when it has loaded the project. "
            f'To rely on it, set servers.{name}.driver = "generic" in servers.toml'
        )
        return [(name, why)]
