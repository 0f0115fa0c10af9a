"""The system calls that put one file in another's place and destroy neither. Python has no binding for them."""

import contextlib
import ctypes
import errno
import fcntl
import os
import signal
import struct
import sys
from types import TracebackType

_libc = ctypes.CDLL(None, use_errno=True)
_AT_FDCWD = -100
_EXCHANGE = 2  # RENAME_EXCHANGE, and RENAME_SWAP on macOS
_NO_REPLACE = 4 if sys.platform == "darwin" else 1  # RENAME_EXCL, RENAME_NOREPLACE
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EPERM)
# NFS and SMB refuse a lease that their server has not granted in the same way as one on a file that is being written.
_REMOTE_LEASES = (0x6969, 0xFF534D42, 0xFE534D42)


def _renamed(old: str, new: str, flag: int) -> bool:
    """Renames with a flag. False where the system or the file system lacks the flag."""
    if hasattr(_libc, "renameat2"):
        result = _libc.renameat2(_AT_FDCWD, os.fsencode(old), _AT_FDCWD, os.fsencode(new), flag)
    elif hasattr(_libc, "renamex_np"):
        result = _libc.renamex_np(os.fsencode(old), os.fsencode(new), flag)
    else:
        return False
    code = ctypes.get_errno()
    if result and code not in _UNSUPPORTED:
        raise OSError(code, os.strerror(code), new)
    return not result


def move_to_vacant(old: str, new: str) -> None:
    """Moves a file that no other program knows. Raises FileExistsError rather than replace."""
    if _renamed(old, new, _NO_REPLACE):
        return
    try:
        os.link(old, new)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
        if os.path.lexists(new):  # a file system with neither has no atomic way
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), new) from None
        os.replace(old, new)
    else:
        os.unlink(old)


def exchange(spare: str, path: str, aside: str) -> None:
    """Without an atomic exchange the old file steps aside first, and stays there if another takes its place."""
    if _renamed(spare, path, _EXCHANGE):
        return
    os.replace(path, aside)
    move_to_vacant(spare, path)
    os.replace(aside, spare)


class Lease:
    """While it lasts, a program that opens the file for writing waits. Only Linux grants one, on a user's own files."""

    def __init__(self, path: str) -> None:
        self.granted = False
        self.has_writer = False  # a program has the file open for writing already
        self._fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        if sys.platform != "linux":
            return
        try:
            fcntl.fcntl(self._fd, fcntl.F_SETSIG, signal.SIGURG)  # it is ignored; the default, SIGIO, would kill lspan
            fcntl.fcntl(self._fd, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            self.granted = True
        except BlockingIOError:
            facts = ctypes.create_string_buffer(256)
            _libc.fstatfs(self._fd, facts)
            self.has_writer = struct.unpack_from("I", facts)[0] not in _REMOTE_LEASES
        except OSError:
            pass

    @property
    def is_contested(self) -> bool:
        """Whether a writer is waiting for this very file, whatever its name is by now."""
        return sys.platform == "linux" and self.granted and fcntl.fcntl(self._fd, fcntl.F_GETLEASE) != fcntl.F_RDLCK

    def is_on(self, path: str) -> bool:
        # FUSE may number a file by its name, so only a system that grants leases is asked.
        return not self.granted or os.path.samestat(os.fstat(self._fd), os.lstat(path))

    def close(self) -> None:
        if sys.platform == "linux" and self.granted:
            with contextlib.suppress(OSError):  # it has run out
                fcntl.fcntl(self._fd, fcntl.F_SETLEASE, fcntl.F_UNLCK)  # a forked child may share the descriptor
        os.close(self._fd)

    def __enter__(self) -> "Lease":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
