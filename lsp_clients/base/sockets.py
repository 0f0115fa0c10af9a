"""Unix sockets in a private folder. Every command imports this, so it imports nothing slow."""

import os

_LONGEST_ADDRESS = 100
_DESCRIPTORS = "/proc/self/fd"


def private_folder(folder: str) -> int:
    """A descriptor of the folder, if it is this user's alone."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    status = os.fstat(descriptor)
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        os.close(descriptor)
        raise PermissionError(f"{folder} is open to other users")
    return descriptor


class Address:
    """A path to a socket within the limit of about a hundred bytes, good until the `with` block ends."""

    def __init__(self, folder: str, name: str) -> None:
        self._folder, self._name = folder, name
        self._temporary: str | None = None

    def __enter__(self) -> str:
        self._descriptor = private_folder(self._folder)
        path = f"{self._folder}/{self._name}"
        if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
            return path
        if os.path.isdir(_DESCRIPTORS):
            return f"{_DESCRIPTORS}/{self._descriptor}/{self._name}"
        import tempfile

        # As on macOS. Only this side needs the link, so the other may have another TMPDIR.
        self._temporary = tempfile.mkdtemp(prefix="lspan-")
        os.symlink(self._folder, f"{self._temporary}/to")
        return f"{self._temporary}/to/{self._name}"

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)
        if self._temporary:
            os.unlink(f"{self._temporary}/to")
            os.rmdir(self._temporary)
