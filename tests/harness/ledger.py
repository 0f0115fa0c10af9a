"""Short forms of what the ledger says."""


def possible(answer):
    """Each as `file:line why`, with `!` for a likely one."""
    return sorted(
        f"{item['file']}:{item['line']} {item['why']}{'!' * item.get('likely', False)}"
        for item in answer["possible_items"]
    )


def gaps(answer):
    return sorted((gap["what"], gap["kind"]) for gap in answer.get("gaps", ()))


async def ask(lspan, target, **arguments):
    answer = await lspan.call("references", target=target, detailed=True, **arguments)
    assert "error" not in answer, answer
    return answer
