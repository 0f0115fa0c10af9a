// Moves of files and declarations. Each answer has an `edit`, and the `doubts` for which lspan refuses it.
import { moveDeclaration } from "./move_declaration.mjs";
import { moveFiles } from "./move_files.mjs";
import { pathOf } from "./files.mjs";
import { importersOf } from "./specifiers.mjs";

function reply({ files }, { changes, doubts }) {
  return { edit: files.workspaceEdit(changes), doubts };
}

export const moves = {
  "lspan/moveFiles": (projects, { oldUri, newUri }) => reply(projects, moveFiles(projects, pathOf(oldUri), pathOf(newUri))),

  "lspan/moveDeclaration": (projects, params) => reply(projects, moveDeclaration(projects, params, pathOf(params.targetUri))),

  /** The strings that name a file. */
  "lspan/importers": (projects, { textDocument }) =>
    importersOf(projects, pathOf(textDocument.uri)).map(({ source, literal }) => ({
      path: source.fileName,
      position: projects.files.position(source.fileName, literal.getStart(source)),
    })),
};
