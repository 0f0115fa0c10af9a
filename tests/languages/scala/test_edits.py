"""Renames and extractions from SemanticDB, judged by the compiler."""

import pytest

from tests.harness.scalac import scalac
from tests.harness.support import contents, shop

pytestmark = pytest.mark.xdist_group("scala")
API = "app/src/main/scala/shop/Api.scala"

TRICKY = """package p
import p.Tools.pick
import p.Tools.{Limit => Most}
trait Sized { def size: Int }
class Box { def size: Int = 1; def width = 2; def room[T: scala.reflect.ClassTag] = new Array[T](size) }
class Both extends Box with Sized
case class V(n: Int) { def +(o: V) = V(n + o.n); def *(o: V) = V(n * o.n); def ::(o: V) = o }
class Cell { private var held = 0; def value = held; def value_=(to: Int): Unit = held = to }
object Tools {
  val Limit = 3
  def pick(n: Int) = n
  def pick(s: String) = s
  def apply(n: Int) = n
  implicit class Twice(n: Int) { def twice = n * 2 }
  def all(v: V, cell: Cell, n: Int) = {
    cell.value = cell.value + 1.twice
    val text = s"$n and ${v.n}"
    val same = n match { case Limit => 1; case _ => 0 }
    for (each <- List(1); other = each if other > 0) yield each + other + same + text.length
    v+v*v
  }
}
object User { val got = (pick(1), pick("a"), Most, Tools(1), V(1) :: V(2)); override def toString = "" }
trait Task { var done: Int; def run(): Unit }
object Tasks { val all = List(new Task { def run() = done = 1; var done = 0 }, new Task { var done = 1; def run() = done = 2 }) }
trait Emptied { def isEmpty(): Boolean; def weight: Int }
class Bag extends java.util.ArrayList[Int] with Emptied { def weight = 1 }
object Bags { val first = new java.util.ArrayList[Int] with Emptied { def weight = 2 } }
"""


def sources(root):
    return {name: data.decode() for name, data in contents(root).items() if name.endswith(".scala")}


async def edit_and_undo(lspan, version, tool, **arguments):
    """The sources as the edit left them, which must compile."""
    before = sources(lspan.root)
    answer = await lspan.call(tool, **arguments)
    assert answer.get("applied"), answer
    after = sources(lspan.root)
    assert not scalac(version).run(lspan.root.parent / "check", list(lspan.root.rglob("*.scala"))), answer["diff"]
    assert (await lspan.call("undo"))["applied"]
    assert sources(lspan.root) == before
    return "\n".join(after.values())


@pytest.mark.parametrize("version", ["3", "2.13"])
async def test_renames_in_the_shop(open_compiled, tmp_path, version):
    lspan = open_compiled(sources(shop("scala", tmp_path / "shop")), version)
    for target, new_name, expected in [
        ("Ebook.price", "cost", ["def cost: Int\n", "super.cost - 1", "item.cost"]),
        (
            "Money.cents",
            "`small change`",
            ["Money(`small change` = 1)", "copy(`small change` =", 's"${`small change`} '],
        ),
        ("Money.`in words`", "spelt", ["def spelt", "money.spelt"]),
        ("Cart", "Basket", ["class Basket", "object Basket", "= Basket()"]),
        ("render", "print", ["{print => text, toMoney}", "text(both)"]),
        (f"{API}:17:text", "say", ["{render => say, toMoney}", "say(both)", "def render"]),
        ("shop/Cart#add().(item)", "thing", ["add(thing = new", "items = thing :: items", "for (item <-"]),
        ("showMoney", "shownMoney", ["val shownMoney"]),
    ]:
        after = await edit_and_undo(lspan, version, "rename", target=target, new_name=new_name)
        assert [each for each in expected if each not in after] == []


@pytest.mark.parametrize("version", ["3", "2.13"])
async def test_tricky_renames(open_compiled, version):
    lspan = open_compiled({"T.scala": TRICKY}, version)
    for target, new_name, expected in [
        ("Sized.size", "count", ["class Box { def count"]),
        ("Tools.pick(Int)", "take", ["import p.Tools.{pick, take}", '(take(1), pick("a")']),
        ("Limit", "most", ["case `most` =>", "{most => Most}"]),
        ("Cell.value", "content", ["def content_=(", "cell.content = cell.content"]),
        ("Twice", "Doubled", ["class Doubled("]),
        ("Task.done", "ran", ["def run() = ran = 1; var ran = 0", "var ran = 1; def run() = ran = 2"]),
        ("Emptied.weight", "load", ["def load = 1", "def load = 2"]),
        ("V.*", "%", ["v+v%v"]),
        ("T.scala:19:each", "one", ["(one <- List(1); other = one if other > 0) yield one +"]),
    ]:
        after = await edit_and_undo(lspan, version, "rename", target=target, new_name=new_name)
        assert [each for each in expected if each not in after] == []
    for target, new_name, reason in [
        ("V.*", "times", "differently"),
        ("V.+", "+:", "differently"),
        ("Tools.apply", "make", "without spelling it"),
        ("User.toString", "show", "library"),
        ("Emptied.isEmpty", "isBare", "isEmpty in p.Bag: a library's supertype implements it"),
        ("Box.size", "width", "already in use"),
        ("T.scala:17:text", "same", "already in use"),
    ]:
        answer = await lspan.call("rename", target=target, new_name=new_name)
        assert (answer.get("error"), reason in answer.get("message", "")) == ("refused", True), answer
    assert (await lspan.call("rename", target="Box.size", new_name="type"))["error"] == "bad_argument"


BODIES = """package p
class Till(rate: Int):
  def bill(items: List[Int], extra: Option[Int]) =
    val sum = items.sum * rate
    val count = items.length
    var seen = 0
    seen += sum
    val tip = extra.getOrElse(sum / 10)
    sum + count + tip + seen
  def short(n: Int) = n * rate + 1
  def shown[T](value: T)(using order: Ordering[T]): Boolean = {
    if (rate == 0) return true
    order.lt(value, value) || List(1).exists(_ > rate)
  }
"""


async def test_extract(open_compiled):
    lspan = open_compiled({"B.scala": BODIES})
    for target, kind, expected in [
        ("4-5", "function", ["val (sum, count) = part(items)", "private def part(items: List[Int]) = {"]),
        ("7-7", "function", ["    def part() = {\n      seen += sum\n    }\n    part()"]),
        ("4:15-4:24", "variable", ["val part = items.sum\n    val sum = part * rate"]),
        ("10:23-10:31", "variable", ["= {\n    val part = n * rate\n    part + 1\n  }"]),
        ("13:5-13:27", "function", ["def part() = {", "part() || List"]),
    ]:
        after = await edit_and_undo(lspan, "3", "extract", target=f"B.scala:{target}", name="part", kind=kind)
        assert [each for each in expected if each not in after] == []
    for target, kind in [
        ("8:31-8:39", "variable"),
        ("6-6", "function"),
        ("12-12", "function"),
        ("13:46-13:54", "variable"),
    ]:
        answer = await lspan.call("extract", target=f"B.scala:{target}", name="part", kind=kind)
        assert answer.get("error") == "refused", answer
