"""In Java a package's own types hide those of wildcard imports and of java.lang."""

from adapter.languages.java.dialect import JAVA
from adapter.languages.jvm.packages import PackageMover
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics.lookup import declarations_at, definitions, place_of


async def hidden_types(mover: PackageMover, file: str, neighbours: set[str]) -> set[str]:
    """The types that a file must import by name, as its package comes to have `neighbours`."""
    query, source = mover.query, mover.source(file)
    imports, package = JAVA.imports(source), mover.new_packages.get(file, mover.package(file))
    names, needed = neighbours - {each.name for each in imports}, set()
    for spelt in source.occurrences:
        if spelt.name not in names or spelt.qualified or spelt.kind in ("import", "declaration"):
            continue
        places = await definitions(query, place_of(query, file, spelt.at))
        if not places and any(each.name == "*" for each in imports):
            mover.refuse(f"{spelt.name} may come to mean something else. Import it by name first", [(file, spelt.at)])
        for home, symbol in await declarations_at(query, places[:1]):
            if home == file or not (symbol.kind in TYPE_KINDS or symbol.kind == "constructor"):
                continue
            path, old = symbol.container if symbol.kind == "constructor" else symbol.path, mover.package(home)
            new, outer = mover.new_packages.get(home, old), path.rpartition(".")[0]
            # A member type that no wildcard brings is inherited, and comes before the package's.
            hidden = any(each.code.endswith(f"{outer}.*;") for each in imports) if outer else new != package
            if hidden and new and path.rpartition(".")[2] == spelt.name:
                needed.add(f"{new}.{path}")
                names.discard(spelt.name)
    return needed
