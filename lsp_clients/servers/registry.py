"""The values that a row's `driver` key can have."""

from typing import NamedTuple

from lsp_clients.lsp import driver as base
from lsp_clients.servers import clangd, gopls, jdtls, metals, pyright, ruff, rust_analyzer, ty, typescript


class Ways(NamedTuple):
    planner: type[base.Planner]
    driver: type[base.Driver]


DRIVERS = {
    "generic": Ways(base.Planner, base.Driver),
    "pyright": Ways(pyright.Planner, pyright.Driver),
    "ruff": Ways(ruff.Planner, ruff.Driver),
    "gopls": Ways(gopls.Planner, gopls.Driver),
    "jdtls": Ways(jdtls.Planner, jdtls.Driver),
    "metals": Ways(metals.Planner, metals.Driver),
    "typescript": Ways(typescript.Planner, typescript.Driver),
    "rust-analyzer": Ways(rust_analyzer.Planner, rust_analyzer.Driver),
    "clangd": Ways(clangd.Planner, clangd.Driver),
    "ty": Ways(pyright.Planner, ty.Driver),
}
