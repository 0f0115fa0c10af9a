"""One client's environment and the folders that follow from it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of, inside


@dataclass(frozen=True)
class Settings:
    env: Mapping[str, str]
    state_dir: str
    servers_dir: str
    config_dir: str
    import_folders: tuple[str, ...] = ()  # of other roots, whose packages the environment lacks

    @cached_property
    def digest(self) -> str:
        """A hash of the settings, without what a shell changes from one command to the next."""
        steady = {name: value for name, value in self.env.items() if name not in ("_", "PWD", "OLDPWD", "SHLVL")}
        return digest_of(steady, self.servers_dir, self.config_dir, *self.import_folders)

    @property
    def may_install(self) -> bool:
        choice = self.env.get("LSPAN_INSTALL") or "auto"
        if choice not in ("auto", "never"):
            raise Failure("bad_argument", f"LSPAN_INSTALL is {choice!r}. Set it to auto or never.")
        return choice == "auto"

    @property
    def home(self) -> str:
        return self.env.get("HOME") or os.path.expanduser("~")

    def refused(self, error: OSError) -> Failure:
        """An error of the system as a failure. If it concerns one of lspan's folders, the advice is to move that."""
        path = os.fsdecode(error.filename) if isinstance(error.filename, (str, bytes)) else ""
        own = {
            "LSPAN_STATE_DIR": self.state_dir,
            "LSPAN_SERVERS_DIR": self.servers_dir,
            "LSPAN_CONFIG_DIR": self.config_dir,
        }
        variables = [name for name, folder in own.items() if path and (inside(path, folder) or inside(folder, path))]
        step = (
            f"Fix that, or set {' and '.join(variables)} to a folder that you can write."
            if variables
            else "Fix that and ask again."
        )
        return Failure("server_failed", f"The system refused lspan something: {error}. {step}")

    def number(self, variable: str, default: float) -> float:
        try:
            return float(self.env.get(variable) or default)
        except ValueError:
            raise Failure("bad_argument", f"{variable} is {self.env[variable]!r}. Set it to a number.") from None
