// The compiler's edits for a moved file or folder, from every project, and those for the strings that it passes over.
import { dirname, relative } from "node:path";

import { ts } from "./compiler.mjs";
import { isInside } from "./files.mjs";
import {
  Changes, computedSpecifiersIn, pathNamedBy, placeOf, relativeSpecifier, resolved, sourcesNear, specifierFor, specifiersIn,
} from "./specifiers.mjs";
import { formatOf, PREFERENCES } from "./style.mjs";

export function moveFiles(projects, oldPath, newPath) {
  const { files } = projects;
  const moved = (path) => (isInside(path, oldPath) ? newPath + path.slice(oldPath.length) : path);
  const near = sourcesNear(projects, oldPath);
  const changes = new Changes();
  const doubts = [];
  const byPackageName = new Set();
  const others = [];

  for (const { project, source } of near) {
    const importer = moved(source.fileName);
    for (const literal of specifiersIn(source)) {
      const module = resolved(project, source, literal);
      const span = { start: literal.getStart(source) + 1, length: literal.getWidth(source) - 2 };
      let newText = literal.text;
      if (module?.isExternalLibraryImport && !ts.pathIsRelative(literal.text)) {
        byPackageName.add(`${source.fileName}:${span.start}`);
      } else if (ts.pathIsRelative(literal.text) && (!module || module.resolvedFileName === pathNamedBy(source, literal))) {
        newText = literalPath(source, literal, moved);
        changes.add(source.fileName, { span, newText });
      } else if (module && (moved(module.resolvedFileName) !== module.resolvedFileName || importer !== source.fileName)) {
        const path = moved(module.resolvedFileName);
        const stays = path === module.resolvedFileName && !ts.pathIsRelative(literal.text);
        if (!stays) others.push([source.fileName, { span, newText: specifierFor(project, source, importer, path, literal.text) }]);
      }
      if (literal.text.includes("*") && losesMatch(source, literal, oldPath, moved)) {
        doubts.push(`the pattern at ${placeOf(projects, source, literal)} may match other files afterwards`);
      }
    }
    for (const head of computedSpecifiersIn(source)) {
      if (losesMatch(source, head, oldPath, moved) || literalPath(source, head, moved) !== head.text) {
        doubts.push(`${placeOf(projects, source, head)} puts a path together, which may lead elsewhere afterwards`);
      }
    }
  }

  for (const project of new Set(near.map((each) => each.project))) {
    for (const { fileName, textChanges } of project.service.getEditsForFileRename(oldPath, newPath, formatOf(""), PREFERENCES)) {
      const isOwn = files.sources.has(fileName) ? projects.of(fileName) === project : fileName === project.configPath && !project.isRest;
      const wanted = textChanges.filter(({ span }) => isOwn && !byPackageName.has(`${fileName}:${span.start}`));
      for (const change of wanted) changes.add(fileName, change);
    }
  }
  for (const [fileName, change] of others) changes.add(fileName, change);

  const home = projects.packages.homeOf(oldPath);
  for (const entry of projects.packages.entriesOf(home).filter((path) => moved(path) !== path)) {
    doubts.push(`${relative(files.root, `${home}/package.json`)} offers ${relative(files.root, entry)}, or what is built from it`);
  }
  const differs = (fileName, { span, newText }) => files.text(fileName).substr(span.start, span.length) !== newText;
  const real = changes.all.map(({ fileName, textChanges }) => ({ fileName, textChanges: textChanges.filter((each) => differs(fileName, each)) }));
  return { changes: real, doubts };
}

/** For a string that is a whole path, such as a style sheet's, or that leads to no file. */
function literalPath(source, literal, moved) {
  const [path, suffix = ""] = literal.text.split(/(?=[?#])/, 2);
  const named = pathNamedBy(source, { text: path });
  const [before, after] = [relativeSpecifier(source.fileName, named), relativeSpecifier(moved(source.fileName), moved(named))];
  return before === after ? literal.text : after + (path.endsWith("/") ? "/" : "") + suffix;
}

/** Whether something moves within, or out of, the folder in which a pattern looks. */
function losesMatch(source, literal, oldPath, moved) {
  const folder = dirname(pathNamedBy(source, { text: `${literal.text.split("*")[0]}_` }));
  return isInside(oldPath, folder) && moved(folder) === folder && oldPath !== source.fileName;
}
