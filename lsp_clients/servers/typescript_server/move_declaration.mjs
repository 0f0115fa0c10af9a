// The compiler's "Move to file", with what it leaves out: re-exports, other projects, and the code's own layout.
import { dirname } from "node:path";

import { ts } from "./compiler.mjs";
import { arrivalOf } from "./move_arrival.mjs";
import { hazardsOfMove } from "./move_hazards.mjs";
import { Changes, importersOf, relativeSpecifier, replacing, resolved, specifierFor } from "./specifiers.mjs";
import { extentOf, isExported, namesOf, without } from "./statements.mjs";
import { formatOf, PREFERENCES } from "./style.mjs";

const MOVE = "Move to file";

const isType = (statement) => ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement);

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

  if (files.exists(target) && !project.has(target)) return impossible("the other file belongs to another project");
  const range = { pos: statements[0].getStart(source), end: statements.at(-1).end };
  const format = { ...formatOf(source.text), semicolons: ts.probablyUsesSemicolons(source) ? "ignore" : "remove" };
  // An alias that compiles may mean nothing at run time, so one is written only where the file has no other kind.
  const own = source.imports.filter((each) => resolved(project, source, each)?.isExternalLibraryImport === false);
  const usesAliases = own.length && !own.some(({ text }) => ts.pathIsRelative(text));
  const preferences = { ...PREFERENCES, importModuleSpecifierPreference: usesAliases ? "non-relative" : "relative" };
  const refactor = () => service.getEditsForRefactor(path, format, range, MOVE, MOVE, preferences, { targetFile: target });
  const made = asIfNew(project, target, refactor);
  if (!made?.edits.length) return impossible(made?.notApplicableReason?.replace(/\.$/, "") ?? "the compiler offers no such move");
  const printed = made.edits.find((each) => each.isNewFile).textChanges[0].newText;
  const remainder = ts.textChanges.applyChanges(source.text, sorted(made.edits.find((each) => each.fileName === path)));

  const move = { name, source, project, statements, target, isType: statements.every(isType) };
  const arrival = arrivalOf(move, printed);
  if (arrival.clash) return impossible(`${arrival.clash} means something else in the other file`);
  const importers = importersOf(projects, path).filter((each) => each.source.fileName !== path);
  const isEntry = projects.packages.entriesOf(projects.packages.homeOf(path)).includes(path);
  const changes = new Changes();
  const users = [];
  let rest = withHeader(move, remainder);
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
  const listed = made.edits.filter(({ fileName }) => fileName === project.configPath && !project.isRest && !files.exists(target));
  return {
    changes: [whole(path, rest), whole(target, arrival.text), ...changes.all, ...listed],
    doubts: hazardsOfMove(projects, move, importers, users),
  };
}

/**
 * The compiler is at its soundest with a new file, and with imports whose symbols it does not know. Those it copies as
 * written, where it would fail on `import fs from "node:fs"`, or take that for a type's.
 */
function asIfNew({ host, program }, target, refactor) {
  const checker = program.getTypeChecker();
  const [{ isUnknownSymbol }, { fileExists }] = [checker, host];
  checker.isUnknownSymbol = () => true;
  host.fileExists = (path) => path !== target && fileExists(path);
  try {
    return refactor();
  } finally {
    Object.assign(checker, { isUnknownSymbol });
    Object.assign(host, { fileExists });
  }
}

function sorted(change) {
  return [...(change?.textChanges ?? [])].sort((one, other) => one.span.start - other.span.start);
}

/** The compiler takes every comment above a declaration along, even a licence at the top of the file. */
function withHeader({ source, statements }, text) {
  const header = statements[0].pos ? "" : source.text.slice(0, extentOf(source, statements).pos);
  return (text.includes(header.trim()) ? text : header + text).replace(/^\s*\n/, "").replace(/(\r?\n)\s*$/, "$1");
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
  const shorter = without(source, statement, taking);
  if (!shorter) return replacing(source, literal, from);
  const keyword = /^\w+(\s+type(?=\s*\{))?/.exec(text)[0];
  const added = `${keyword} { ${taking.map((each) => each.getText(source)).join(", ")} } from ${from}${ending}`;
  return replacing(source, statement, `${shorter}\n${indent}${added}`);
}
