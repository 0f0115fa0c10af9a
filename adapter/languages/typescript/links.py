"""TypeScript code reaches another repository by a package's name. What it finds there is mostly build output."""

import json
import os

from adapter.semantics.across.links import Links, Origin


class TypeScriptLinks(Links):
    def _package(self, file: str) -> tuple[str, str]:
        """Its name and its folder. A `package.json` in the output may only say what kind of modules are there."""
        while (found := self.manifest_of(file, "package.json"))[1]:
            folder, manifest = found
            try:
                name = json.loads(manifest).get("name")
            except (ValueError, AttributeError):
                name = None
            if isinstance(name, str) and name:
                return name, folder
            if folder == "/":
                break
            file = folder
        return "", ""

    def origins(self, file: str) -> list[Origin]:
        """A compiler keeps a file's name and a bundler does not, so the name only decides between namesakes."""
        package, _ = self._package(file)
        folder, name = os.path.split(file)
        module = name.partition(".")[0]
        if module == "index":
            module = f"{os.path.basename(folder)}/index"
        return [Origin(package), Origin(package, module)] if package else []

    def requirements(self, file: str) -> list[str]:
        package, folder = self._package(file)
        return [package, f"../{os.path.basename(folder)}"] if package else []

    async def depends_on(self, requirement: str) -> bool:
        installed = f"{self.query.view.root}/node_modules/{requirement}"
        is_installed = not requirement.startswith(".") and os.path.exists(installed)
        return is_installed or await super().depends_on(requirement)
