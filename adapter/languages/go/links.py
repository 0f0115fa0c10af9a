"""Go code reaches another repository by an import path: through `replace`, `go.work`, `vendor` or the module cache."""

import os
import re

from adapter.semantics.across.links import Links, Origin

_MODULE = re.compile(rb'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_CACHED = re.compile(r".*/pkg/mod/([^@]+)@[^/]+(.*)")


class GoLinks(Links):
    def _module_and_package(self, file: str) -> tuple[str, str]:
        """A vendored package stands for its module too."""
        folder = os.path.dirname(self.query.view.path(file))
        top, manifest = self.manifest_of(file, "go.mod")
        if not self.query.snapshot.in_project(file) and "/vendor/" in folder[len(top) :]:
            package = folder.rpartition("/vendor/")[2]
            return package, package
        cached = _CACHED.fullmatch(folder)
        if cached and "@" not in top:  # a module from before go.mod
            module = re.sub("!(.)", lambda letter: letter[1].upper(), cached[1])
            return module, module + cached[2]
        named = _MODULE.search(manifest)
        module = named[1].decode(errors="replace") if named else ""
        return module, module and module + folder[len(top) :]

    def origins(self, file: str) -> list[Origin]:
        package = self._module_and_package(file)[1]
        return [Origin(package)] if package else []

    def requirements(self, file: str) -> list[str]:
        module = self._module_and_package(file)[0]
        return [module] if module and module != "std" else []
