"""Past states of a language's sources, in the cache. One is a list of buckets, so an edit stores a single bucket."""

from adapter.core.cache import Cache
from adapter.core.difference import ABSENT, UNKNOWN
from adapter.files.manifest import OUTSIDE
from adapter.files.snapshot import Share
from lsp_clients.base.files import digest_of


def _key(digest: str) -> str:
    return digest_of("manifest", digest)


def store(cache: Cache, share: Share) -> None:
    """Reading the parts that are there already keeps them from being trimmed."""
    parts: dict[str, object] = {_key(bucket.digest): bucket.files for bucket in share.buckets if bucket.files}
    parts[_key(share.digest)] = [bucket.digest if bucket.files else "" for bucket in share.buckets]
    stored = cache.get_many(parts)
    cache.put_many({key: part for key, part in parts.items() if key not in stored})


def digests_before(cache: Cache, earlier: str, share: Share) -> dict[str, str] | None:
    """The sources that differ from the share with the digest `earlier`. None if its manifest is lost."""
    listed = cache.get(_key(earlier))
    if listed is None:
        return None
    pairs = zip(listed, share.buckets, strict=True)
    differing = [(old, bucket) for old, bucket in pairs if old != bucket.digest and (old or bucket.files)]
    stored = cache.get_many(_key(old) for old, _ in differing if old)
    before = {}
    for old, bucket in differing:
        files = stored.get(_key(old)) if old else {}
        if files is None:
            return None
        before.update({name: ABSENT for name in bucket.files if name not in files})
        for name, version in files.items():
            now = bucket.files.get(name)
            if now != version:
                has_crossed = now and now.endswith(OUTSIDE) != version.endswith(OUTSIDE)
                before[name] = UNKNOWN if has_crossed else version.removesuffix(OUTSIDE)
    return before
