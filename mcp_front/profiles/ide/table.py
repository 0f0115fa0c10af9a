"""The profile as a whole."""

from mcp_front.profiles.ide import checks, editor, navigation, projects, runs, search
from mcp_front.profiles.ide.edits import members, refactorings, signature
from mcp_front.profiles.profile import Profile

PROFILE = Profile(
    "Code navigation from real language servers, always current with the disk. Prefer it to grep for symbols. "
    "Name a symbol by file, line and column, from 1, or by language and symbol. "
    "complete:false means that gaps went unexamined. "
    "possibleCount counts same-name uses that nothing could tie to a symbol: check them before deleting. "
    "project_path: another project or worktree, for one call.",
    (
        *navigation.ROWS,
        *search.ROWS,
        *checks.ROWS,
        *runs.ROWS,
        *refactorings.ROWS,
        *signature.ROWS,
        *members.ROWS,
        *editor.ROWS,
        *projects.ROWS,
    ),
    root_argument="project_path",
    left_out={
        "ide_install_plugin": "There is no IDE to install it in.",
        "ide_convert_java_to_kotlin": "The converter is a part of the IDE.",
        "ide_set_power_save_mode": "Nothing is inspected in the background. ide_set_project_mode frees memory.",
        "ide_create_module": "Every folder under the root is indexed. ide_import_modules adds another one.",
    },
)
