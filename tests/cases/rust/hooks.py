"""Finds or fetches rust-analyzer, which lspan does not install."""

import os
import subprocess
from pathlib import Path

from lspan.settings import settings_of


def environment():
    """rust-analyzer and the library's sources: the toolchain's own, else Debian's, unpacked beside the servers."""
    if subprocess.run("rust-analyzer --version", shell=True, capture_output=True).returncode == 0:
        return {}
    folder = Path(settings_of(dict(os.environ), "/").servers_dir, "debian-rust-analyzer")
    if not (folder / "whole").exists():
        folder.mkdir(parents=True, exist_ok=True)
        script = """needs() { apt-cache depends "$1" | awk -v like="$2" '$1 == "Depends:" && $2 ~ like {print $2}'; }
        std=$(needs rust-web-analyzer libstd-rust)
        apt-get download -q rust-web-analyzer rust-web-src $std $(needs $std libllvm)
        for each in *.deb; do dpkg -x "$each" .; rm "$each"; done; touch whole"""
        subprocess.run(["sh", "-ec", script], cwd=folder, check=True)
    return {
        "PATH": f"{folder}/usr/bin:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": str(next(folder.glob("usr/lib/*-linux-gnu"))),
        "RUST_SRC_PATH": str(next(folder.glob("usr/src/rustc-*/library"))),
    }
