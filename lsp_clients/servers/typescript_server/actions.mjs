// Fixes, refactorings, formatting and renames, as the compiler makes them.
import { isComponent } from "./files.mjs";
import { formatOf, PREFERENCES } from "./style.mjs";

const ORGANIZE = "source.organizeImports";

export const ACTION_CAPABILITIES = {
  codeActionProvider: { codeActionKinds: ["quickfix", "refactor", ORGANIZE], resolveProvider: true },
  documentFormattingProvider: true, documentRangeFormattingProvider: true, renameProvider: true,
};

export const isRefactoring = (params) => params?.data?.refactoring !== undefined;

function extentOf({ files }, path, { start, end }) {
  return { pos: files.offset(path, start), end: files.offset(path, end) };
}

function fixes(projects, params) {
  const { files } = projects;
  const { path, service } = projects.at(params);
  return params.context.diagnostics.flatMap((problem) => {
    const { pos, end } = extentOf(projects, path, problem.range);
    const found = service.getCodeFixesAtPosition(path, pos, end, [Number(problem.code)], formatOf(files.text(path)), PREFERENCES);
    const edits = found.filter(({ changes }) => changes.length);
    return edits.map(({ description, changes }) => ({ title: description, kind: "quickfix", edit: files.workspaceEdit(changes) }));
  });
}

/** Moves are left to lspan's own tool, which also follows re-exports and other projects. */
function refactorings(projects, params) {
  const { path, service } = projects.at(params);
  const { textDocument, range } = params;
  const offered = service.getApplicableRefactors(path, extentOf(projects, path, range), PREFERENCES, "invoked");
  // The compiler lists scopes from the innermost on, and a new function is wanted in the outermost.
  const inOrder = (actions) => (actions[0]?.kind === "refactor.extract.function" ? [...actions].reverse() : actions);
  return offered.flatMap(({ name, actions }) =>
    inOrder(actions)
      .filter(({ kind, notApplicableReason }) => !notApplicableReason && !kind?.startsWith("refactor.move"))
      .map((action) => ({
        title: action.description,
        kind: action.kind ?? "refactor",
        data: { textDocument, range, refactoring: name, action: action.name },
      })),
  );
}

function refuseComponent(path) {
  if (isComponent(path)) throw new Error("a component needs its framework's own formatter");
}

function organized(projects, params) {
  const { path, service } = projects.at(params);
  refuseComponent(path);
  const changes = service.organizeImports({ type: "file", fileName: path }, formatOf(projects.files.text(path)), PREFERENCES);
  return [{ title: "Organize Imports", kind: ORGANIZE, edit: projects.files.workspaceEdit(changes) }];
}

function formatted(projects, params) {
  const { files } = projects;
  const { path, service } = projects.at(params);
  refuseComponent(path);
  const { pos, end } = params.range ? extentOf(projects, path, params.range) : { pos: 0, end: files.text(path).length };
  return files.textEdits(path, service.getFormattingEditsForRange(path, pos, end, formatOf(files.text(path), params.options)));
}

export const actions = {
  "textDocument/codeAction"(projects, params) {
    const { only = ["quickfix", "refactor"] } = params.context;
    const kinds = { quickfix: fixes, refactor: refactorings, [ORGANIZE]: organized };
    const isWanted = (kind) => only.some((wanted) => kind.startsWith(wanted) || wanted.startsWith(kind));
    return Object.keys(kinds).filter(isWanted).flatMap((kind) => kinds[kind](projects, params));
  },

  "codeAction/resolve"(projects, action) {
    const { range, refactoring, action: name } = action.data;
    const { path, service } = projects.at(action.data);
    const format = formatOf(projects.files.text(path));
    const found = service.getEditsForRefactor(path, format, extentOf(projects, path, range), refactoring, name, PREFERENCES);
    return { ...action, edit: projects.files.workspaceEdit(found?.edits ?? []) };
  },

  "textDocument/formatting": formatted,
  "textDocument/rangeFormatting": formatted,

  /** Only for a name that an extraction has just made, which lies in one project. */
  "textDocument/rename"(projects, params) {
    const { path, service, offset } = projects.at(params);
    const changes = new Map();
    for (const { fileName, textSpan, prefixText = "", suffixText = "" } of service.findRenameLocations(path, offset, false, false, PREFERENCES) ?? []) {
      if (!changes.has(fileName)) changes.set(fileName, { fileName, textChanges: [] });
      changes.get(fileName).textChanges.push({ span: textSpan, newText: prefixText + params.newName + suffixText });
    }
    return projects.files.workspaceEdit([...changes.values()]);
  },
};
