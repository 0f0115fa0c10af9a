"""The .NET projects in a mirror, and the restoring of their packages."""

import os
import re
from collections.abc import Mapping
from xml.sax.saxutils import quoteattr

from lsp_clients.base import process
from lsp_clients.base.files import read_or_empty, write_atomically

# MSBuild and NuGet look for these in every folder above a project.
_INHERITED = (
    "Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props", "global.json",
    "nuget.config", "NuGet.config", "NuGet.Config",
)  # fmt: skip
_ERROR = re.compile(r"^\s*(.+?)(?:\([\d,]+\))? ?: error (\w*: .*?)(?: \[(.+)\])?$", re.MULTILINE)
_FOLLOWS_ANOTHER = "MSB4181"
_DEFAULT = b"""<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <Nullable>annotations</Nullable>
  </PropertyGroup>
</Project>
"""


def above(root: str) -> list[str]:
    """The build files in the folders above a root, by their paths from it."""
    names = ("../" * levels + name for levels in range(1, root.count("/") + 1) for name in _INHERITED)
    return [name for name in names if os.path.isfile(f"{root}/{name}")]


def unpin_sdk(tree: str, names: list[str]) -> None:
    """lspan has one SDK, which builds for the frameworks of all earlier ones."""
    for path in (f"{tree}/{name}" for name in names if os.path.basename(name) == "global.json"):
        write_atomically(path, re.sub(rb'"sdk"\s*:\s*\{[^{}]*\}', b'"sdk": {}', read_or_empty(path)))


def write_default(tree: str) -> str:
    """A project for sources that have none."""
    write_atomically(f"{tree}/sources.csproj", _DEFAULT)
    return "sources.csproj"


async def restore(dotnet: str, tree: str, projects: list[str], env: Mapping[str, str]) -> dict[str, str]:
    """Why each project that failed did so. A solution of the user's need not have them all, so none is used."""
    listed = "".join(f"<Project Include={quoteattr(_escaped(name))} />" for name in projects)
    target = '<MSBuild Projects="@(Project)" Targets="Restore" />'
    script = f'<Project><ItemGroup>{listed}</ItemGroup><Target Name="All">{target}</Target></Project>'
    write_atomically(f"{tree}/.lspan-restore.proj", script.encode())
    options = ["-nologo", "-verbosity:quiet", "-nodeReuse:false", "-property:NuGetAudit=false"]
    code, output = await process.run([dotnet, "msbuild", ".lspan-restore.proj", *options], tree, env)
    failures: dict[str, str] = {}
    for origin, message, project in _ERROR.findall(output.replace(tree + "/", "")):
        if message.startswith(_FOLLOWS_ANOTHER):
            continue
        name = origin if origin in projects else project.partition("::")[0] or origin
        failures.setdefault(name, f"its restore failed: {message[:300]}")
    if code and not failures:
        return {"dotnet restore": " ".join(output.split())[-400:]}
    return failures


def _escaped(name: str) -> str:
    return re.sub(r"[%$@;?*']", lambda found: f"%{ord(found[0]):02X}", name)
