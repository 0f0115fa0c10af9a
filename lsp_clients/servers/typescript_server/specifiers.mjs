// The strings by which one file names another.
import { basename, dirname, join, relative } from "node:path";

import { ts } from "./compiler.mjs";
import { isInside } from "./files.mjs";

const MOCK = /^(vi|vitest|jest|mock)\.(mock|doMock|unmock|doUnmock|dontMock|setMock|module|unstable_mockModule)$/;
const LOADER = /^(import|require|require\.resolve|import\.meta\.(resolve|glob)|URL|(vi|jest)\.(import|require)(Actual|Mock))$/;

export function descendants(node, enters = () => true) {
  const found = [];
  const visit = (each) => {
    found.push(each);
    if (enters(each)) ts.forEachChild(each, visit);
  };
  visit(node);
  return found;
}

function calleeOf(literal) {
  const call = literal.parent;
  if (!ts.isCallOrNewExpression(call) || call.arguments?.[0] !== literal) return "";
  const isOwnUrl = call.arguments[1]?.getText() === "import.meta.url";
  return call.expression.getText() === "URL" && !isOwnUrl ? "" : call.expression.getText();
}

export const isMock = (literal) => MOCK.test(calleeOf(literal));

/** Imports, and the calls that load or mock a file, of which the compiler knows nothing. */
export function specifiersIn(source, node = source) {
  const isSpecifier = (each) => source.imports.includes(each) || isMock(each) || LOADER.test(calleeOf(each));
  return descendants(node).filter((each) => ts.isStringLiteralLike(each) && isSpecifier(each));
}

/** The start of a path that is put together, as in import(`./pages/${name}`). */
export function computedSpecifiersIn(node) {
  const isRelative = (each) => ts.isTemplateExpression(each) && ts.pathIsRelative(each.head.text);
  return descendants(node).filter((each) => isRelative(each) && LOADER.test(calleeOf(each))).map((each) => each.head);
}

export function resolved(project, source, literal) {
  const mode = source.imports.includes(literal) ? project.program.getModeForUsageLocation(source, literal) : source.impliedNodeFormat;
  return project.resolve(literal.text, source.fileName, mode).resolvedModule;
}

/** The sources that may name a file, or one in a folder, each as its own project has it. */
export function sourcesNear(projects, path) {
  const { files } = projects;
  const held = [...files.sources].filter((each) => isInside(each, path));
  const stems = [path, ...held].map((each) => basename(each).split(".")[0]);
  const words = [...new Set([...stems, basename(dirname(path)), ...projects.aliasesFor(path)])];
  const mayName = (each) => isInside(each, dirname(path)) || words.some((word) => files.text(each)?.includes(word));
  const near = [...files.sources].filter(mayName).map((each) => ({ path: each, project: projects.of(each) }));
  return [...new Set(near.map(({ project }) => project))].flatMap((project) => {
    project.program.getTypeChecker(); // which gives each node its parent
    const own = near.filter((each) => each.project === project);
    return own.map((each) => ({ project, source: project.program.getSourceFile(each.path) })).filter(({ source }) => source);
  });
}

export function importersOf(projects, path) {
  return sourcesNear(projects, path).flatMap(({ project, source }) =>
    specifiersIn(source)
      .map((literal) => ({ project, source, literal, module: resolved(project, source, literal) }))
      .filter(({ module }) => module?.resolvedFileName === path),
  );
}

export function relativeSpecifier(importer, path) {
  return ts.ensurePathIsNonModuleName(relative(dirname(importer), path));
}

export const pathNamedBy = (source, literal) => join(dirname(source.fileName), literal.text);

/** How a file, once it lies at `importer`, names `path` in the style of an old specifier. */
export function specifierFor(project, source, importer, path, old) {
  const host = ts.createModuleSpecifierResolutionHost(project.program, project.host);
  return ts.moduleSpecifiers.updateModuleSpecifier(project.options, source, importer, path, host, old) ?? old;
}

export function replacing(source, node, newText) {
  return { span: { start: node.getStart(source), length: node.getWidth(source) }, newText };
}

/** Collects text changes. Of two that start at one place, as from two projects, the first counts. */
export class Changes {
  #byFile = new Map();

  add(fileName, change) {
    if (!this.#byFile.has(fileName)) this.#byFile.set(fileName, new Map());
    const own = this.#byFile.get(fileName);
    if (!own.has(change.span.start)) own.set(change.span.start, change);
  }

  get all() {
    return Array.from(this.#byFile, ([fileName, own]) => ({ fileName, textChanges: [...own.values()] }));
  }
}

export function placeOf({ files }, source, node) {
  const { line } = files.position(source.fileName, node.getStart(source));
  return `${relative(files.root, source.fileName)}:${line + 1}`;
}
