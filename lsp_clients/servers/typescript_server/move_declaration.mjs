// The compiler's "Move to file", with what it leaves out: re-exports, other projects, and the code's own layout.
import { dirname } from "node:path";

import { ts } from "./compiler.mjs";
import { hazardsOfMove } from "./move_hazards.mjs";
import { Changes, importersOf, relativeSpecifier, replacing, specifierFor } from "./specifiers.mjs";
import { formatOf, PREFERENCES } from "./style.mjs";

const MOVE = "Move to file";

function namesOf(statement) {
  const declarations = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement];
  return declarations.map(({ name }) => name?.text);
}

const isExported = (statement) => ts.hasSyntacticModifier(statement, ts.ModifierFlags.Export);
const isType = (statement) => ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement);

/** With the comments right above it, and the one that ends its line. */
function extentOf(source, statements) {
  let pos = statements[0].getStart(source);
  for (const comment of (ts.getLeadingCommentRanges(source.text, statements[0].pos) ?? []).reverse()) {
    if (/\n\s*\n/.test(source.text.slice(comment.end, pos))) break;
    pos = comment.pos;
  }
  const { end } = statements.at(-1);
  return { pos, end: ts.getTrailingCommentRanges(source.text, end)?.at(-1).end ?? end };
}

export function moveDeclaration(projects, params, target) {
  const { files } = projects;
  const { path, project, service, offset } = projects.at(params);
  project.program.getTypeChecker();
  const source = project.program.getSourceFile(path);
  const { text: name } = ts.getTouchingPropertyName(source, offset);
  const statements = source.statements.filter((each) => namesOf(each).includes(name));
  const impossible = (why) => ({ changes: [], doubts: [why] });
  if (!statements.length || !source.externalModuleIndicator) return impossible("only a declaration of an ECMAScript module can move");
  if (statements.some((each) => namesOf(each).length > 1)) return impossible(`${name} is declared together with other names`);
  if (statements.some((each) => ts.hasSyntacticModifier(each, ts.ModifierFlags.Default))) return impossible(`${name} is the default export`);
  if (source.statements.indexOf(statements.at(-1)) - source.statements.indexOf(statements[0]) >= statements.length) {
    return impossible(`other code stands between the declarations of ${name}`);
  }

  const range = { pos: statements[0].getStart(source), end: statements.at(-1).end };
  const format = { ...formatOf(source.text), semicolons: ts.probablyUsesSemicolons(source) ? "ignore" : "remove" };
  const made = service.getEditsForRefactor(path, format, range, MOVE, MOVE, PREFERENCES, { targetFile: target });
  if (!made?.edits.length) return impossible(made?.notApplicableReason?.replace(/\.$/, "") ?? "the compiler offers no such move");
  const after = (file) => ts.textChanges.applyChanges(files.text(file) ?? "", sorted(made.edits.find((each) => each.fileName === file)));

  const move = { name, source, project, statements, target, isType: statements.every(isType) };
  const importers = importersOf(projects, path).filter((each) => each.source.fileName !== path);
  const isEntry = projects.packages.entriesOf(projects.packages.homeOf(path)).includes(path);
  const changes = new Changes();
  const users = [];
  let rest = withHeader(move, after(path));
  if (statements.some(isExported)) {
    const followed = importers.filter(({ module, source: { fileName } }) => fileName !== target && !module.isExternalLibraryImport);
    for (const importer of followed) {
      const change = redirected(importer, move);
      if (change) changes.add(importer.source.fileName, change);
      if (change) users.push(importer.source.fileName);
    }
    if (isEntry) rest = `${rest.trimEnd()}\n\n${reexport(move)}\n`.trimStart();
  }
  if (new RegExp(`(?<![\\w$])${name.replaceAll("$", "\\$")}(?![\\w$])`).test(rest)) users.push(path);

  const whole = (fileName, newText) => ({
    fileName,
    isNewFile: !files.exists(fileName),
    textChanges: [{ span: { start: 0, length: files.text(fileName)?.length ?? 0 }, newText }],
  });
  const listed = made.edits.filter(({ fileName }) => fileName === project.configPath && !project.isRest);
  return {
    changes: [whole(path, rest), whole(target, asWritten(move, after(target))), ...changes.all, ...listed],
    doubts: hazardsOfMove(projects, move, importers, users),
  };
}

function sorted(change) {
  return [...(change?.textChanges ?? [])].sort((one, other) => one.span.start - other.span.start);
}

/** The compiler takes every comment above a declaration along, even a licence at the top of the file. */
function withHeader({ source, statements }, text) {
  const header = statements[0].pos ? "" : source.text.slice(0, extentOf(source, statements).pos);
  return (text.includes(header.trim()) ? text : header + text).replace(/^\s*\n/, "").replace(/(\r?\n)\s*$/, "$1");
}

/** The compiler prints what it moves anew, without blank lines and in its own style. */
function asWritten({ name, source, statements, target }, text) {
  const made = ts.createSourceFile(target, text, ts.ScriptTarget.Latest, true);
  const printed = made.statements.filter((each) => namesOf(each).includes(name));
  const { pos, end } = extentOf(source, statements);
  const exports = printed.some(isExported) ? statements.filter((each) => !isExported(each)) : [];
  const keywords = exports.map((each) => {
    const start = ts.getDecorators(each)?.length ? ts.skipTrivia(source.text, ts.getDecorators(each).at(-1).end) : each.getStart(source);
    return { span: { start: start - pos, length: 0 }, newText: "export " };
  });
  const code = ts.textChanges.applyChanges(source.text.slice(pos, end), keywords);
  const previous = made.statements[made.statements.indexOf(printed[0]) - 1];
  const before = text.slice(0, previous ? extentOf(made, [previous]).end : 0);
  const parts = [before, code, text.slice(extentOf(made, printed).end)].map((part) => part.trim());
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function reexport({ name, source, project, target, isType }) {
  const model = source.imports.find(({ text }) => ts.pathIsRelative(text))?.text ?? relativeSpecifier(source.fileName, dirname(target));
  const specifier = specifierFor(project, source, source.fileName, target, model);
  const quote = ts.getQuoteFromPreference(ts.getQuotePreference(source, PREFERENCES));
  return `export ${isType ? "type " : ""}{ ${name} } from ${quote}${specifier}${quote}${ts.probablyUsesSemicolons(source) ? ";" : ""}`;
}

/** The change to one import or re-export of the old file, if it takes the name. */
function redirected({ project, source, literal }, { name, target, isType }) {
  const statement = literal.parent;
  if (!ts.isImportDeclaration(statement) && !ts.isExportDeclaration(statement)) return undefined;
  const quote = literal.getText(source)[0];
  const from = quote + specifierFor(project, source, source.fileName, target, literal.text) + quote;
  const text = statement.getText(source);
  const ending = text.endsWith(";") ? ";" : "";
  const indent = /[ \t]*$/.exec(source.text.slice(0, statement.getStart(source)))[0];
  if (ts.isExportDeclaration(statement) && !statement.exportClause) {
    const keyword = isType || statement.isTypeOnly ? "export type" : "export";
    return replacing(source, statement, `${text}\n${indent}${keyword} { ${name} } from ${from}${ending}`);
  }
  const list = statement.importClause?.namedBindings ?? statement.exportClause;
  const taking = list?.elements?.filter((each) => (each.propertyName ?? each.name).text === name) ?? [];
  if (!taking.length) return undefined;
  const kept = list.elements.filter((each) => !taking.includes(each));
  if (!kept.length && !statement.importClause?.name) return replacing(source, literal, from);
  const start = statement.getStart(source);
  const [, opening, closing] = /^(\{\s*)[^]*?(,?\s*\})$/.exec(list.getText(source));
  const gap = opening.includes("\n") ? `,${opening.slice(1)}` : ", ";
  const before = text.slice(0, list.getStart(source) - start);
  const shorter = kept.length ? before + opening + kept.map((each) => each.getText(source)).join(gap) + closing : before.replace(/,\s*$/, "");
  const keyword = /^\w+(\s+type(?=\s*\{))?/.exec(text)[0];
  const added = `${keyword} { ${taking.map((each) => each.getText(source)).join(", ")} } from ${from}${ending}`;
  return replacing(source, statement, `${shorter}${text.slice(list.end - start)}\n${indent}${added}`);
}
