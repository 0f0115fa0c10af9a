"""Tells the freshness barrier where to look, by draining inotify.

The kernel queues an event before the write returns, so an empty queue proves that nothing changed. Watcher libraries
read the queue on a thread and hide its overflow, which loses that proof.
"""

import ctypes
import errno
import os
import struct
import sys

_FILE_EVENTS = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200  # modify, attrib, close_write, moves, create, delete
_SELF_EVENTS = 0x400 | 0x800  # delete_self, move_self
_LOST_TRACK = _SELF_EVENTS | 0x2000 | 0x4000  # unmount, overflow
_IS_FOLDER = 0x40000000
_EVENT = struct.Struct("iIII")
# On any other file system (NFS, FUSE, a container's shared folder) another machine may write unseen.
_LOCAL_FILE_SYSTEMS = {
    0xEF53: "ext4", 0x58465342: "xfs", 0x9123683E: "btrfs", 0x01021994: "tmpfs",
    0x794C7630: "overlay", 0x2FC12FC1: "zfs", 0xF2F52010: "f2fs", 0xCA451A4E: "bcachefs",
}  # fmt: skip
_libc = ctypes.CDLL(None, use_errno=True)


class Watcher:
    """Once `active` is false, every barrier walks the tree."""

    def __init__(self, *, wanted: bool = True) -> None:
        self._fd = _libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC) if wanted and sys.platform == "linux" else -1
        self._folders: dict[int, list[str]] = {}
        self._earlier: set[int] = set()
        self._facts = ctypes.create_string_buffer(256)

    @property
    def active(self) -> bool:
        return bool(self._fd >= 0)

    def begin_walk(self) -> None:
        self._earlier.update(self._folders)
        self._folders = {}

    def add(self, path: str, name: str) -> None:
        if not self.active:
            return
        raw, facts = os.fsencode(path), self._facts
        watch = _libc.inotify_add_watch(self._fd, raw, _FILE_EVENTS | _SELF_EVENTS)
        if watch < 0:
            if ctypes.get_errno() not in (errno.ENOENT, errno.EACCES, errno.ENOTDIR):
                self.close()
        elif _libc.statfs(raw, facts) == 0 and struct.unpack_from("I", facts)[0] not in _LOCAL_FILE_SYSTEMS:
            self.close()
        else:
            self._folders.setdefault(watch, []).append(name)

    def end_walk(self) -> None:
        if self.active:
            for watch in self._earlier - self._folders.keys():
                _libc.inotify_rm_watch(self._fd, watch)
        self._earlier = set()

    def drain(self) -> tuple[set[str], set[str], bool]:
        """The files and the folders that were touched, and whether anything else may have been."""
        files: set[str] = set()
        folders: set[str] = set()
        doubt = not self.active
        while self.active:
            try:
                events = os.read(self._fd, 1 << 16)
            except BlockingIOError:
                break
            at = 0
            while at < len(events):
                watch, mask, _, size = _EVENT.unpack_from(events, at)
                at += _EVENT.size + size
                name = os.fsdecode(events[at - size : at].rstrip(b"\0"))
                doubt = doubt or bool(mask & _LOST_TRACK)
                for folder in self._folders.get(watch, ()):
                    (folders if mask & _IS_FOLDER else files).add(os.path.join(folder, name))
        return files, folders, doubt

    def close(self) -> None:
        if self.active:
            os.close(self._fd)
        self._fd = -1
