"""The versions of many files in two levels, so that a few changes cost a few hashes and two lists are soon compared."""

import os
import zlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lsp_clients.base.files import Entry, digest

BUCKETS = 128
OUTSIDE = "!"  # ends the version of a file that is not in the project


class Bucket(NamedTuple):
    digest: str
    files: dict[str, str]  # each one's version, in order of name


def version_of(entry: Entry) -> str:
    return entry.digest if entry.in_project else entry.digest + OUTSIDE


def bucket_of(name: str) -> int:
    return zlib.crc32(name.encode(errors="surrogateescape")) % BUCKETS


def digest_of_versions(versions: Mapping[str, str]) -> str:
    return digest(os.fsencode("\0".join(map("\0".join, versions.items()))))


def digest_of_buckets(buckets: tuple[Bucket, ...]) -> str:
    return digest("".join([bucket.digest for bucket in buckets]).encode())


EMPTY = (Bucket(digest_of_versions({}), {}),) * BUCKETS


def updated(buckets: tuple[Bucket, ...], entries: Mapping[str, Entry], names: Iterable[str]) -> tuple[Bucket, ...]:
    """The buckets with these names as `entries` has or lacks them. What stays the same is the same object."""
    changed: dict[int, dict[str, str]] = {}
    for name in names:
        number, entry = bucket_of(name), entries.get(name)
        version = version_of(entry) if entry else None
        if buckets[number].files.get(name) == version:
            continue
        if number not in changed:
            changed[number] = buckets[number].files.copy()
        if version is None:
            del changed[number][name]
        else:
            changed[number][name] = version
    if not changed:
        return buckets
    result = list(buckets)
    for number, files in changed.items():
        in_order = dict(sorted(files.items()))
        result[number] = Bucket(digest_of_versions(in_order), in_order)
    return tuple(result)
