import json

from lspan.daemon.serving import offer_for


class Profiled:
    """A connection with a profile, to the engine and root of an InProcess."""

    def __init__(self, lspan, profile, read_only=False):
        options = {"profile": profile, "read_only": read_only, "format": None}
        self.root, self.offer = lspan.root, offer_for(lspan.engine, lspan.dispatcher.caller, options, timeout=600)

    async def text(self, tool, /, failed=False, **arguments):
        reply = await self.offer.call(tool, arguments, lambda _: None)
        assert reply.failed == failed, reply.text
        return reply.text

    async def __call__(self, tool, /, **arguments):
        return json.loads(await self.text(tool, **arguments))

    async def error(self, tool, /, **arguments):
        return await self.text(tool, failed=True, **arguments)


def shows(found, expected):
    """Whether a result has at least the expected fields; a list must have just the expected entries."""
    if isinstance(expected, dict):
        return isinstance(found, dict) and all(
            key in found and shows(found[key], value) for key, value in expected.items()
        )
    if isinstance(expected, list):
        return isinstance(found, list) and len(found) == len(expected) and all(map(shows, found, expected))
    return found == expected
