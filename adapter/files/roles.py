"""What kind of text a file is, as far as its name tells. An unknown file counts as code."""

import re
from typing import Literal

Role = Literal["code", "notebook", "markup", "config", "data", "prose", "unread"]

_ENDINGS: dict[Role, str] = {
    "notebook": "ipynb",
    "markup": """html htm xhtml jsp jspx ftl ftlh vm mustache hbs handlebars j2 jinja jinja2 djhtml mako twig liquid njk
        ejs erb pug tmpl tpl gotmpl gohtml gotxt pt""",
    "config": """toml cfg ini conf properties env yaml yml json jsonc json5 xml fxml xsd wsdl plist mf factories imports
        hcl tf service desktop spec""",
    "data": """csv tsv jsonl ndjson geojson har snap golden sql dat out
        css scss sass less styl pcss patch diff sarif svg""",
    "prose": "md markdown rst adoc asciidoc org tex txt text rtf",
    # Written by a machine for a machine, translated for people, or no text at all.
    "unread": """lock lockb sum map log po pot mo xlf xliff pem crt png jpg jpeg gif ico webp pdf woff woff2 ttf otf
        eot zip gz bz2 xz tar jar war class pyc so o a dll exe wasm mp3 mp4 sqlite3 db""",
}
BY_ENDING = {ending: role for role, endings in _ENDINGS.items() for ending in endings.split()}

_UNREAD_NAME = re.compile(
    r"(?:[-.]lock\.(?:json|ya?ml)|npm-shrinkwrap\.json|[.-]min\.\w+)$"
    r"|^(?:\.(?:git|docker|npm|prettier)(?:ignore|attributes|modules)|\.mailmap)$"
)
_TRANSLATION_FOLDERS = frozenset({"locale", "locales", "translations", "i18n", "l10n"})
_TRANSLATION_ENDINGS = (".json", ".yml", ".yaml", ".properties")
_PROSE = re.compile(
    r"(?:^|/)(?:LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CODEOWNERS|README|CONTRIBUTING|CHANGE(?:S|LOG)|NEWS|PKG-INFO|METADATA|HISTORY|TODO)"
    r"(?:[-_][^/.]*)?$"
)
_DATA_FOLDER = re.compile(r"(?:^|/)(?:testdata|fixtures|__fixtures__|__snapshots__|snapshots|cassettes)/")
_TEMPLATE_FOLDER = re.compile(r"(?:^|/)(?:templates?|jinja2|layouts)/")
_CONFIG = re.compile(r"(?:^|/)(?:META-INF/.*|entry_points\.txt|Procfile)$")
_ENVIRONMENT = re.compile(r"(?:^|/)\.env[^/]*$")


def _is_unread(file: str) -> bool:
    """Most files of a large tree may be translations, so those are told without a pattern."""
    *folders, base = file.split("/")
    if base.endswith(_TRANSLATION_ENDINGS) and not _TRANSLATION_FOLDERS.isdisjoint(folders):
        return True
    return ".lspan" in folders or bool(_UNREAD_NAME.search(base))


def role_of(file: str) -> Role:
    if _is_unread(file):
        return "unread"
    if _CONFIG.search(file):
        return "config"
    if _PROSE.search(file):
        return "prose"
    if _ENVIRONMENT.search(file):
        return "data"
    role = BY_ENDING.get(ending_of(file), "code")
    if role == "config" and _DATA_FOLDER.search(file):
        return "data"
    if role == "prose" and _TEMPLATE_FOLDER.search(file) and not is_manual(file):
        return "markup"
    return role


def is_manual(file: str) -> bool:
    """Whether what looks like a template in it is only an example."""
    return file.startswith(("docs/", "doc/")) or bool(_PROSE.search(file.rpartition(".")[0] or file))


def ending_of(file: str) -> str:
    """A file's ending, in lower case and without its dot; empty where there is none."""
    _, dot, ending = file.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def is_minified(data: bytes) -> bool:
    """Code of some size with hardly a line end."""
    return len(data) > 5000 and len(data) > 1000 * (data.count(b"\n") + 1)


_REPORT = re.compile(rb'# lspan baseline|\A\{\s*"complete":|"name": "lspan",\s*"rules"|"check_name":|\A\[\]\s*\Z')


def is_report(data: bytes) -> bool:
    """lspan's own output, which a pipeline leaves in the tree. It is no change, and no use of what it names."""
    return bool(_REPORT.search(data, 0, 600)) or b" warning unused: " in data
