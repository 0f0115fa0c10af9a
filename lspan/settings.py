"""A client's settings, from its environment."""

from lsp_clients.config.settings import Settings
from lspan import folders


def settings_of(env: dict[str, str], cwd: str) -> Settings:
    return Settings(env, folders.state_dir(env, cwd), folders.servers_dir(env, cwd), folders.config_dir(env, cwd))
