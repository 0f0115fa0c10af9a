"""A library and an application that uses it, in four languages, with each way in which the two can be linked.

A line that ends in a mark is one that a question must give: `use` for the uses of `total`, `sub` for the subtypes
of `Shape`, `over` for the overrides of `area`, and `area` for its uses.
"""

import os
import shutil
import subprocess
import zipfile

from tests.harness.support import make_environment, pom, provided, write

PYTHON_LIBRARY = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "src/shop/__init__.py": "from shop.cart import Cart, make\nfrom shop.cart import make as build\n",
    "src/shop/cart.py": """\
class Cart:
    def __init__(self, size=0):
        self.size = size

    def total(self, rounded=False):
        return self.size


def make():
    return Cart()


def checkout(cart: Cart):
    return cart.total()  # use
""",
    "src/shop/shapes.py": """\
class Shape:
    def area(self):
        return 0


class Round(Shape):  # sub
    pass


def measure(shape: Shape):
    return shape.area()  # area


def total():
    return 0
""",
}
PYTHON_APPLICATION = {
    "pyproject.toml": '[project]\nname = "app"\nversion = "1"\n',
    "app.py": """\
from shop import Cart, build
from shop.shapes import Round, total


class Bill:
    def total(self):
        return total()


class Disc(Round):  # sub
    def area(self):  # over
        return 3


class Basket(Cart):
    pass


def pay():
    return build().total(rounded=True)  # use


def main():
    Bill().total()
    Basket(1)
    Disc().area()  # area
    return pay() + Cart(2).size
""",
    "test_app.py": "from app import Bill, pay\n\n\ndef test_pay():\n    pay()\n\n\ndef test_bill():\n    Bill()\n",
}

GO_LIBRARY = {
    "go.mod": "module example.com/Shop\n\ngo 1.22\n",
    "cart/cart.go": """\
package cart

type Cart struct{}

func (Cart) Total() int { return 0 }

func Make() Cart { return Cart{} }

func Checkout(c Cart) int { return c.Total() } // use

func Total() int { return 0 }
""",
    "cart/shapes.go": """\
package cart

type Shape interface{ Area() int }

type Round struct{} // sub

func (Round) Area() int { return 0 } // over

func Measure(s Shape) int { return s.Area() } // area
""",
}
GO_APPLICATION = {
    "go.mod": "module example.com/app\n\ngo 1.22\n\nrequire example.com/Shop v1.0.0\n",
    "app.go": """\
package app

import "example.com/Shop/cart"

type Bill struct{}

func (Bill) Total() int { return cart.Total() }

type Disc struct{} // sub

func (Disc) Area() int { return 3 } // over

func Pay() int { return cart.Make().Total() } // use

func Main() int {
	Bill{}.Total()
	return Pay() + Disc{}.Area() // area
}
""",
    "app_test.go": 'package app\n\nimport "testing"\n\nfunc TestPay(t *testing.T) { Pay() }\n\nfunc TestBill(t *testing.T) {}\n',
}

JAVA_LIBRARY = {
    "pom.xml": pom("shop"),
    "src/main/java/shop/Cart.java": """\
package shop;

public class Cart {
    public int total() { return 0; }
    public int total(int tax) { return tax; }
    public static int checkout(Cart cart) { return cart.total(); } // use
}
""",
    "src/main/java/shop/Shape.java": """\
package shop;

public interface Shape {
    int area();
    static int measure(Shape shape) { return shape.area(); } // area
}
""",
    "src/main/java/shop/Round.java": "package shop;\n\npublic abstract class Round implements Shape {} // sub\n",
}
JAVA_APPLICATION = {
    "src/main/java/app/App.java": """\
package app;

import shop.Cart;
import shop.Round;

public class App {
    static class Disc extends Round { // sub
        public int area() { return 3; } // over
    }

    int total() { return new Cart().total(1); }

    int pay() { return new Cart().total(); } // use

    int main() { return pay() + total() + new Disc().area(); } // area
}
""",
}

TYPESCRIPT_LIBRARY = {
    ".gitignore": "dist\n",
    "package.json": '{"name": "@acme/shop", "version": "1.0.0", "types": "dist/index.d.ts"}',
    "tsconfig.json": '{"compilerOptions": {"strict": true}, "include": ["src"]}',
    "src/index.ts": 'export * from "./cart";\nexport * from "./shapes";\nexport { default } from "./make";\n',
    "src/make.ts": 'import { Cart } from "./cart";\n\nexport default function make() {\n  return new Cart();\n}\n',
    "src/cart.ts": """\
export class Cart {
  total() { return 0; }
}

export function checkout(cart: Cart) { return cart.total(); } // use

export function total() { return 0; }
""",
    "src/shapes.ts": """\
export class Shape {
  area() { return 0; }
}

export class Round extends Shape {} // sub

export function measure(shape: Shape) { return shape.area(); } // area
""",
}
TYPESCRIPT_BUNDLE = """\
export declare class Cart { total(): number; }
export declare function total(): number;
export declare class Shape { area(): number; }
export declare class Round extends Shape {}
export default function make(): Cart;
"""
TYPESCRIPT_APPLICATION = {
    "package.json": '{"name": "app", "dependencies": {"@acme/shop": "1.0.0"}}',
    "tsconfig.json": '{"compilerOptions": {"strict": true, "module": "esnext", "moduleResolution": "bundler"}}',
    "app.ts": """\
import build, { Round, total } from "@acme/shop";

class Bill {
  total() { return total(); }
}

class Disc extends Round { // sub
  area() { return 3; } // over
}

export function pay() { return build().total(); } // use

export function main() {
  new Bill().total();
  return pay() + new Disc().area(); // area
}
""",
}


async def _python(library, application, link):
    if link == "editable":
        make_environment(application / ".venv", shop_pth=f"{library}/src\n")
    elif link == "copy":
        shutil.copytree(library / "src/shop", make_environment(application / ".venv") / "shop")
    return {}


async def _go(library, application, link):
    if link == "replace":
        write(application, {"go.mod": GO_APPLICATION["go.mod"] + "\nreplace example.com/Shop => ../library\n"})
    if link == "go.work":
        write(application, {"go.work": "go 1.22\n\nuse .\nuse ../library\n", "go.mod": "module app\n\ngo 1.22\n"})
    if link not in ("cache", "vendor"):
        return {}
    proxy = library.parent / "proxy"
    versions = write(
        proxy / "example.com/!shop/@v", {"v1.0.0.mod": GO_LIBRARY["go.mod"], "v1.0.0.info": '{"Version": "v1.0.0"}'}
    )
    with zipfile.ZipFile(versions / "v1.0.0.zip", "w") as archive:
        for name, content in GO_LIBRARY.items():
            archive.writestr(f"example.com/Shop@v1.0.0/{name}", content)
    env = {
        "GOPROXY": proxy.as_uri(),
        "GOSUMDB": "off",
        "GOMODCACHE": f"{library.parent}/modules",
        "GOFLAGS": "-modcacherw",
    }
    go = (await provided("gopls")).runtimes["go"]
    for step in ("tidy", "vendor") if link == "vendor" else ("tidy",):
        subprocess.run([go, "mod", step], cwd=application, env={**os.environ, **env}, check=True, capture_output=True)
    return env


async def _java(library, application, link):
    """A jar without sources, as `mvn install` leaves one. Its own path keeps it out of the user's repository."""
    tools, classes = (
        os.path.dirname(os.path.realpath((await provided("jdtls")).runtimes["java"])),
        library.parent / "classes",
    )
    subprocess.run([f"{tools}/javac", "--release", "17", "-d", classes, *library.rglob("*.java")], check=True)
    jar = shutil.move(shutil.make_archive(str(classes), "zip", classes), library.parent / "shop-1.jar")
    coordinates = "<groupId>t</groupId><artifactId>shop</artifactId><version>1</version>"
    dependency = f"<dependency>{coordinates}<scope>system</scope><systemPath>{jar}</systemPath></dependency>"
    write(application, {"pom.xml": pom("app", f"<dependencies>{dependency}</dependencies>")})
    return {}


async def _typescript(library, application, link):
    installed = application / "node_modules/@acme/shop"
    if link == "copy":
        write(installed, {"package.json": TYPESCRIPT_LIBRARY["package.json"], "dist/index.d.ts": TYPESCRIPT_BUNDLE})
    elif link == "link":
        write(library, {"package.json": TYPESCRIPT_LIBRARY["package.json"].replace("dist/index.d.ts", "src/index.ts")})
        installed.parent.mkdir(parents=True)
        installed.symlink_to(library)
    return {}


_PROJECTS = {
    "python": (PYTHON_LIBRARY, PYTHON_APPLICATION, _python),
    "go": (GO_LIBRARY, GO_APPLICATION, _go),
    "java": (JAVA_LIBRARY, JAVA_APPLICATION, _java),
    "typescript": (TYPESCRIPT_LIBRARY, TYPESCRIPT_APPLICATION, _typescript),
}


async def linked_pair(folder, language, link):
    """The library, the application, and the environment that they need."""
    library_files, application_files, connect = _PROJECTS[language]
    library, application = write(folder / "library", library_files), write(folder / "application", application_files)
    return library, application, await connect(library, application, link)


def marked(mark, *roots):
    """As absolute paths with lines."""
    files = (path for root in roots for path in root.rglob("*.*") if path.is_file() and _is_own(path.relative_to(root)))
    return {
        f"{path}:{number}"
        for path in files
        for number, line in enumerate(path.read_text().split("\n"), 1)
        if line.endswith((f"# {mark}", f"// {mark}"))
    }


def _is_own(path):
    return path.parts[0] not in (".venv", ".git", "vendor", "node_modules")


def found(answer, root, key="items"):
    """The same for an answer's items. Only those of another root are absolute, and they name it."""
    items = answer.get(key, [])
    for item in items:
        assert os.path.isabs(item["file"]) == ("root" in item), item
        assert "root" not in item or (item["file"].startswith(f"{item['root']}/") and item["root"] != str(root)), item
    return {f"{root / item['file']}:{item['line']}" for item in items}
