// The kinds of move after which a program may compile and still behave otherwise. Each is refused outright.
import { dirname, relative } from "node:path";

import { ts } from "./compiler.mjs";
import { computedSpecifiersIn, descendants, isMock, placeOf, resolved, specifiersIn } from "./specifiers.mjs";

const isLazy = (node) => ts.isFunctionLike(node) || (ts.isPropertyDeclaration(node) && !ts.isStatic(node));
const isCall = (node) => ts.isCallOrNewExpression(node) || ts.isTaggedTemplateExpression(node) || ts.isAwaitExpression(node);
const isChangeable = (node) => ts.isVariableStatement(node) && !ts.isVarConst(node.declarationList);

function runsCode(statement) {
  return descendants(statement, (node) => !isLazy(node)).some(isCall) || descendants(statement).some(ts.isDecorator);
}

/** A statement that is there only for what it does. */
function effectIn(source) {
  const isBareImport = (each) => ts.isImportDeclaration(each) && !each.importClause;
  const declares = (each) => ts.isDeclarationStatement(each) || ts.isVariableStatement(each) || ts.isPrologueDirective(each);
  return source?.statements.find((each) => isBareImport(each) || !declares(each));
}

/** `users` are the files that will import the declaration from its new home. */
export function hazardsOfMove(projects, move, importers, users) {
  const { name, source, project, statements, target } = move;
  const doubts = [];
  const at = (file, node) => placeOf(projects, file, node);
  const inside = statements.flatMap((each) => specifiersIn(source, each).concat(computedSpecifiersIn(each)));
  const ownPlace = statements.flatMap((each) => descendants(each)).find((node) => ts.isImportMeta(node) || /^__(dir|file)name$/.test(node.escapedText?.slice(1)));
  const bound = inside.find(({ text }) => ts.pathIsRelative(text)) ?? ownPlace;
  if (bound && dirname(target) !== dirname(source.fileName)) doubts.push(`${at(source, bound)} depends on the folder of its file`);
  if (move.isType) return doubts;

  // In TypeScript, an assignment to an import is an error.
  const variable = ts.isSourceFileJS(source) && [...statements, ...named(move)].find(isChangeable);
  if (variable) doubts.push(`the variable at ${at(source, variable)} can be assigned, which no importer may do`);
  if (statements.some(runsCode)) doubts.push(`${name} runs code when its file is loaded, which would happen at another time`);
  const existing = project.program.getSourceFile(target);
  const directives = (file) => file.statements.filter(ts.isPrologueDirective).map((each) => each.expression.text).join();
  if (existing && directives(existing) !== directives(source)) doubts.push('the two files differ in a directive such as "use client"');
  if (users.length && effectIn(existing)) doubts.push(`its users would come to run ${at(existing, effectIn(existing))}`);
  if (users.some((user) => user !== source.fileName) && effectIn(source)) doubts.push(`its users may no longer run ${at(source, effectIn(source))}`);
  const mock = importers.find(({ literal }) => isMock(literal));
  if (mock) doubts.push(`${at(mock.source, mock.literal)} mocks its file, and would no longer mock ${name}`);
  const user = firstLoaded(projects, [...needs(move), ...loadedBy(projects, target)], new Set([...users, target]));
  if (user) doubts.push(`${relative(projects.files.root, target)} would be in a circle of imports with ${relative(projects.files.root, user)}`);
  return doubts;
}

/** The other statements of its file whose values the moved code names. */
function named({ source, project, statements }) {
  const checker = project.program.getTypeChecker();
  const names = statements.flatMap((each) => descendants(each, (node) => !ts.isPartOfTypeNode(node))).filter(ts.isIdentifier);
  const symbolOf = (node) => (ts.isShorthandPropertyAssignment(node.parent) ? checker.getShorthandAssignmentValueSymbol(node.parent) : checker.getSymbolAtLocation(node));
  const declarations = names.map(symbolOf).flatMap((symbol) => (symbol && source.locals.has(symbol.escapedName) ? (symbol.declarations ?? []) : []));
  return declarations.map((each) => ts.findAncestor(each, (node) => node.parent === source)).filter((top) => top && !statements.includes(top));
}

function needs(move) {
  const { source, project, target } = move;
  const homeOf = (top) => (ts.isImportDeclaration(top) ? resolved(project, source, top.moduleSpecifier)?.resolvedFileName : source.fileName);
  return named(move).map(homeOf).filter((path) => path !== target);
}

function loadedBy(projects, path) {
  if (!projects.files.sources.has(path)) return [];
  const project = projects.of(path);
  const source = project.program.getSourceFile(path);
  const loading = source?.statements.filter((each) => each.moduleSpecifier && !each.isTypeOnly && !each.importClause?.isTypeOnly) ?? [];
  return loading.map((each) => resolved(project, source, each.moduleSpecifier)?.resolvedFileName);
}

function firstLoaded(projects, starts, wanted) {
  const seen = new Set(starts);
  for (const path of seen) {
    if (wanted.has(path)) return path;
    for (const next of loadedBy(projects, path)) seen.add(next);
  }
  return undefined;
}
