// The requests that only read.
import { ts } from "./compiler.mjs";
import { HELPERS, isEcho, trueProblems } from "./components.mjs";
import { isComponent, uriOf } from "./files.mjs";

export const QUESTION_CAPABILITIES = {
  definitionProvider: true, typeDefinitionProvider: true, implementationProvider: true, referencesProvider: true,
  hoverProvider: true, inlayHintProvider: true, workspaceSymbolProvider: true, diagnosticProvider: {},
};

const SEVERITIES = { Error: 1, Warning: 2, Message: 3, Suggestion: 4 };
const SYMBOL_KINDS = { module: 3, class: 5, method: 6, property: 7, enum: 10, interface: 11, function: 12 };
const VARIABLE = 13;
const SYMBOL_LIMIT = 256;

function links({ files }, found = []) {
  return found.filter(({ fileName }) => fileName !== HELPERS && files.text(fileName) !== undefined).map(({ fileName, textSpan }) => {
    const range = files.range(fileName, textSpan);
    return { targetUri: uriOf(fileName), targetRange: range, targetSelectionRange: range };
  });
}

function locations({ files }, found) {
  const written = found.filter(({ fileName, textSpan }) => !isEcho(fileName, files.text(fileName), textSpan.start));
  const distinct = new Map(written.map((each) => [`${each.fileName}:${each.textSpan.start}`, each]));
  return Array.from(distinct.values(), ({ fileName, textSpan }) => ({ uri: uriOf(fileName), range: files.range(fileName, textSpan) }));
}

function isLocal(declaration) {
  if (ts.isParameter(declaration)) return !ts.isParameterPropertyDeclaration(declaration, declaration.parent);
  return ts.isTypeParameterDeclaration(declaration) || (ts.isVariableDeclaration(declaration) && ts.findAncestor(declaration, ts.isFunctionLike));
}

/** A service knows one project, so each other one that spells the name is asked about the declaration. */
function everywhere(projects, params, ask) {
  const { path, project, service, offset } = projects.at(params);
  const found = [...(ask(service, path, offset) ?? [])];
  const name = ts.getTouchingPropertyName(project.program.getSourceFile(path), offset);
  const declarations = project.program.getTypeChecker().getSymbolAtLocation(name)?.declarations ?? [];
  if (!name.text || declarations.every(isLocal)) return found;
  const homes = (service.getDefinitionAtPosition(path, offset) ?? []).filter(({ fileName }) => projects.files.sources.has(fileName));
  const starts = [{ fileName: path, textSpan: { start: offset } }, ...homes];
  const word = new RegExp(`(?<![\\w$])${name.text.replace(/\W/g, "\\$&")}(?![\\w$])`);
  for (const other of projects.holding((text) => text.includes(name.text) && word.test(text))) {
    const start = other !== project && starts.find(({ fileName }) => other.has(fileName));
    if (start) found.push(...(ask(other.service, start.fileName, start.textSpan.start) ?? []));
  }
  return found;
}

function diagnostic(files, path, { start = 0, length = 0, category, code, messageText }) {
  const message = ts.flattenDiagnosticMessageText(messageText, "\n");
  return { range: files.range(path, { start, length }), severity: SEVERITIES[ts.DiagnosticCategory[category]], code, source: "ts", message };
}

export const questions = {
  "textDocument/definition"(projects, params) {
    const { path, service, offset } = projects.at(params);
    return links(projects, service.getDefinitionAtPosition(path, offset));
  },

  "textDocument/typeDefinition"(projects, params) {
    const { path, service, offset } = projects.at(params);
    return links(projects, service.getTypeDefinitionAtPosition(path, offset));
  },

  "textDocument/implementation"(projects, params) {
    return locations(projects, everywhere(projects, params, (service, ...place) => service.getImplementationAtPosition(...place)));
  },

  "textDocument/references"(projects, params) {
    return locations(projects, everywhere(projects, params, (service, ...place) => service.getReferencesAtPosition(...place)));
  },

  "textDocument/hover"(projects, params) {
    const { path, service, offset } = projects.at(params);
    const info = service.getQuickInfoAtPosition(path, offset);
    if (!info) return null;
    const tags = (info.tags ?? []).map(({ name, text }) => `@${name} ${ts.displayPartsToString(text)}`);
    const signature = `\`\`\`typescript\n${ts.displayPartsToString(info.displayParts)}\n\`\`\``;
    return { contents: { kind: "markdown", value: [signature, ts.displayPartsToString(info.documentation), ...tags].join("\n\n") } };
  },

  "textDocument/inlayHint"(projects, params) {
    const { files } = projects;
    const { path, service } = projects.at(params);
    const [start, end] = [params.range.start, params.range.end].map((position) => files.offset(path, position));
    const wanted = { includeInlayVariableTypeHints: true, includeInlayFunctionLikeReturnTypeHints: true };
    const hints = service.provideInlayHints(path, { start, length: end - start }, wanted);
    return hints.map(({ position, text }) => ({ position: files.position(path, position), label: text, kind: 1 }));
  },

  "textDocument/diagnostic"(projects, params) {
    const { path, service } = projects.at(params);
    const found = [service.getSyntacticDiagnostics, service.getSemanticDiagnostics, service.getSuggestionDiagnostics].flatMap((ask) => ask(path));
    const own = isComponent(path) ? trueProblems(path, projects.files.text(path), found) : found;
    return { kind: "full", items: own.map((each) => diagnostic(projects.files, path, each)) };
  },

  "workspace/symbol"(projects, { query }) {
    const found = projects.holding((text) => text.includes(query)).flatMap(({ service }) => service.getNavigateToItems(query, SYMBOL_LIMIT));
    return found.map((each) => ({ name: each.name, kind: SYMBOL_KINDS[each.kind] ?? VARIABLE, location: locations(projects, [each])[0] }));
  },
};
