"""The editing tools on Scala, judged by the compiler."""

import pytest

from tests.languages.scala.test_edits import edit_and_undo, sources

pytestmark = pytest.mark.xdist_group("scala")
SRC = "src/main/scala"
BOTH = {
    f"{SRC}/com/shop/Cart.scala": """package com
package shop

import scala.collection.mutable
import Tax.rate

sealed trait Shape
case object Dot extends Shape

/** A cart. */
class Cart(val size: Int) extends Priced {
  def total(price: Int, off: Int = 0): Int = Tax.gross(price * size) - off + rate
  /** Unused. */
  @deprecated("old", "1")
  def spare = mutable.Buffer(1)
}

object Cart {
  def apply(size: Int, label: String): Cart = new Cart(size + label.length + implicitly[Int])
}
""",
    f"{SRC}/com/shop/Tax.scala": """package com.shop

trait Priced { def total(price: Int, off: Int = 0): Int }

object Tax {
  val rate = 2
  def gross(net: Int): Int = net * rate + implicitly[Int]
  def half(a: Int, b: Int) = a / b
  val all = List((1, 2)).map((half _).tupled)
}
""",
    f"{SRC}/com/shop/package.scala": "package com\n\npackage object shop { implicit val bonus: Int = 1 }\n",
    f"{SRC}/app/Main.scala": """package app

import com.shop.{Cart, Priced => P, Tax}
import com.shop._

object Main {
  val p: P = Cart(1, "x")
  val n = p.total(3, off = 1) + new com.shop.Cart(2).total(4, 0) + Tax.gross(1)
  val s: Shape = Dot
}
""",
}
INDENTED = """package p

class A:
  // About f.
  def f(n: Int): Int =
    val m = n
    m

  /** About g. */
  def g = 1
end A

class B:
  def only = 2

enum E:
  case X, Y
  case Z

extension (n: Int) def twice = n * 2

def top(n: Int) = n.twice + A().f(n)
"""


@pytest.mark.parametrize("version", ["3", pytest.param("2.13", marks=pytest.mark.slow)])
async def test_moves_signatures_and_deletions(open_compiled, version):
    lspan = open_compiled(BOTH, version)

    async def after(tool, **arguments):
        return await edit_and_undo(lspan, version, tool, **arguments)

    async def refusal(tool, **arguments):
        before, answer = sources(lspan.root), await lspan.call(tool, **arguments)
        assert sources(lspan.root) == before
        return answer["message"]

    assert "import money.{Priced => P, Tax}\nimport com.shop.Cart" in await after(
        "move", path=f"{SRC}/com/shop/Tax.scala", to=f"{SRC}/money/"
    )
    assert "new com.basket.Cart(2)" in await after("move", target=f"{SRC}/com/shop/Cart.scala:11", to="com.basket")
    assert "import com.shop.Tax" in await after("move", path=f"{SRC}/com/shop/Cart.scala", to="org.carts")
    assert "package web" in await after("rename", target="app", new_name="web")
    assert "sealed" in await refusal("move", target="Dot", to="com.other")
    assert "package object" in await refusal("move", path=f"{SRC}/com/shop", to=f"{SRC}/com/store")

    changed = await after(
        "change_signature", target="Priced.total", parameters='note: String := "n", price -> cost, off'
    )
    assert (
        'p.total("n", 3, off = 1)' in changed
        and "def total(note: String, cost: Int, off: Int = 0): Int = Tax.gross(cost * size)" in changed
    )
    assert 'Cart("x", 1)' in await after(
        "change_signature", target=f"{SRC}/com/shop/Cart.scala:19", parameters="label, size"
    )
    assert "as a value" in await refusal("change_signature", target="half", parameters="a, b, c: Int = 1")

    assert "Unused" not in await after("safe_delete", target="spare")
    assert "in use" in await refusal("safe_delete", target="bonus")
    assert "= {\n    val a = 1\n    a\n  }" in await after(
        "edit_member", target="gross", text="val a = 1\na", part="body"
    )
    assert "extends Shape {\n  val n = 1\n}" in await after("insert_member", target="Dot", text="val n = 1")
    assert "= Tax.gross(price * size) + 1 - off" in await after(
        "structural_replace", pattern="Tax.gross($N)", replacement="Tax.gross($N) + 1"
    )


@pytest.mark.slow
async def test_the_indentation_style(open_compiled):
    lspan = open_compiled({f"{SRC}/p/A.scala": INDENTED})
    for tool, arguments, old, new in (
        (
            "edit_member",
            {"target": "f", "text": "if n > 0 then\n  1\nelse 2", "part": "body"},
            "val m = n\n    m",
            "if n > 0 then\n      1\n    else 2",
        ),
        ("edit_member", {"target": "f", "text": "def f(n: Int) = 1"}, ": Int =\n    val m = n\n    m", " = 1"),
        ("insert_member", {"target": "f", "text": "def h =\n  3"}, "    m\n", "    m\n\n  def h =\n    3\n"),
        ("insert_member", {"target": "A", "text": "def h = 3"}, "g = 1\n", "g = 1\n\n  def h = 3\n"),
        ("safe_delete", {"target": "only"}, ":\n  def only = 2", ""),
        ("safe_delete", {"target": "g"}, "\n\n  /** About g. */\n  def g = 1", ""),
        ("safe_delete", {"target": "Z"}, "\n  case Z", ""),
    ):
        assert await edit_and_undo(lspan, "3", tool, **arguments) == INDENTED.replace(old, new), arguments
    assert "import p.A\nimport p.twice\n" in await edit_and_undo(lspan, "3", "move", target="top", to="q")
    unchecked = await lspan.call("replace_text", path=f"{SRC}/p/A.scala", old="About f", new="Of f")
    assert unchecked["applied"] and len(unchecked["gaps"]) == 1, unchecked
    await lspan.call("undo")
    assert (await lspan.call("move", target="twice", to="q"))["error"] == "unsupported"
