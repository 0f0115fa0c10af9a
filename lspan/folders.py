"""Where lspan keeps things. platformdirs would double the time of a cached command."""

import os
import sys

import lsp_clients


def _platform_folder(env: dict[str, str], variable: str, fallback: str) -> str:
    home = env.get("HOME") or os.path.expanduser("~")
    if os.path.isabs(env.get(variable, "")):
        return f"{env[variable]}/lspan"
    return f"{home}/Library/Application Support/lspan" if sys.platform == "darwin" else f"{home}/{fallback}/lspan"


def _chosen(env: dict[str, str], variable: str, cwd: str, default: str) -> str:
    return os.path.realpath(os.path.join(cwd, env.get(variable) or default))


def state_dir(env: dict[str, str], cwd: str) -> str:
    return _chosen(env, "LSPAN_STATE_DIR", cwd, _platform_folder(env, "XDG_STATE_HOME", ".local/state"))


def servers_dir(env: dict[str, str], cwd: str) -> str:
    return _chosen(env, "LSPAN_SERVERS_DIR", cwd, _platform_folder(env, "XDG_DATA_HOME", ".local/share") + "/servers")


def config_dir(env: dict[str, str], cwd: str) -> str:
    return _chosen(env, "LSPAN_CONFIG_DIR", cwd, _platform_folder(env, "XDG_CONFIG_HOME", ".config"))


def daemon_dir(state: str) -> str:
    """A new installation of the same version gets a new daemon too, as its code may differ."""
    installed = os.stat(lsp_clients.__file__)
    installation = (installed.st_ino ^ installed.st_mtime_ns) & 0xFFFFFFFF
    return f"{state}/daemon/{os.getuid()}-{lsp_clients.VERSION}-{installation:08x}"


def daemon_dirs(state: str) -> list[str]:
    """This user's daemon folders, of every installation that has used the state folder."""
    try:
        names = sorted(os.listdir(f"{state}/daemon"))
    except OSError:
        return []
    return [f"{state}/daemon/{name}" for name in names if name.startswith(f"{os.getuid()}-")]


def can_write(folder: str) -> bool:
    import tempfile

    try:
        os.makedirs(folder, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
