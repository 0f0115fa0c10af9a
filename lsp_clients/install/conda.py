"""Installs conda-forge packages: conda.py PREFIX CACHE all|named PACKAGE...

py-rattler and PyYAML enter here. It runs as a process of its own, so it sees the client's proxy settings.
"""

import asyncio
import os
import sys
from pathlib import Path
from typing import Any

import rattler
import yaml

CHANNEL = "conda-forge"


def conda_settings() -> dict[str, Any]:
    """What conda and mamba would read; a later file wins."""
    files = ["/etc/conda/.condarc", "~/.config/conda/.condarc", "~/.conda/.condarc", "~/.condarc", "~/.mambarc"]
    settings: dict[str, Any] = {}
    for path in map(os.path.expanduser, [*files, os.environ.get("CONDARC", "")]):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                settings.update(yaml.safe_load(file) or {})
    return settings


def channel(settings: dict[str, Any]) -> str:
    if mirrors := (settings.get("mirrored_channels") or {}).get(CHANNEL):
        return str(mirrors[0])
    base = (
        (settings.get("custom_channels") or {}).get(CHANNEL)
        or os.environ.get("CONDA_CHANNEL_ALIAS")
        or settings.get("channel_alias")
    )
    return f"{base.rstrip('/')}/{CHANNEL}" if base else CHANNEL


async def install(prefix: str, cache: str, which: str, *packages: str) -> None:
    settings = conda_settings()
    for scheme, proxy in (settings.get("proxy_servers") or {}).items():
        os.environ.setdefault(f"{scheme}_proxy", proxy)
    if isinstance(certificates := settings.get("ssl_verify"), str) and os.path.isfile(certificates):
        os.environ["SSL_CERT_FILE"] = certificates
    client = rattler.Client.from_config(rattler.Config.load_from_default_locations("pixi"))
    gateway = rattler.Gateway(Path(cache, "repodata"), client=client)
    print("progress: reading the package index", flush=True)
    records = await rattler.solve(
        [channel(settings)], packages, gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
    )
    if which == "named":
        names = {package.split()[0] for package in packages}
        records = [record for record in records if record.name.normalized in names]
    size = sum(record.size or 0 for record in records) >> 20
    print(f"progress: fetching {len(records)} packages, {size} MiB", flush=True)
    await rattler.install(records, prefix, Path(cache, "packages"), show_progress=False, client=client)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(install(*sys.argv[1:]))
    except Exception as error:  # noqa: BLE001 - rattler's errors share no base class
        print(f"{type(error).__name__}: {error}.", flush=True)
        status = 1
    # rattler's threads can abort the interpreter while it shuts down.
    os._exit(status)
