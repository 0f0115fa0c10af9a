"""Scala 3's match types are read from the index."""


async def test_a_match_type_is_shown(open_compiled):
    lspan = open_compiled(
        {"M.scala": "object M:\n  type Elem[X] = X match\n    case String => Char\n    case Int => Long\n"}
    )
    (item,) = (await lspan.whole("symbol_info", target="M.Elem"))["items"]
    assert "X match { case String => Char; case Int => Long }" in item["signature"]
