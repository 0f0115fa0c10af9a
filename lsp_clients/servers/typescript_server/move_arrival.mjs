// The text of the file that a declaration moves to.
import { ts } from "./compiler.mjs";
import { pathNamedBy, relativeSpecifier, replacing } from "./specifiers.mjs";
import { bindingsOf, extentOf, isExported, namesOf, without } from "./statements.mjs";

/**
 * `printed` is the compiler's new file. Its imports are taken, but not its code, which has lost its layout.
 * A `clash` is a name that the code needs, and that the file has for something else.
 */
export function arrivalOf(move, printed) {
  const { name, source, project, target } = move;
  const made = ts.createSourceFile(target, printed, ts.ScriptTarget.Latest, true);
  const present = project.program.getSourceFile(target);
  const checker = project.program.getTypeChecker();
  const meaning = (file, word) => file?.locals?.has(word) && ts.skipAlias(file.locals.get(word).exportSymbol ?? file.locals.get(word), checker);
  const isThere = (binding) => Boolean(meaning(present, binding.name.escapedText));
  const imports = made.statements.filter(ts.isImportDeclaration);
  const differs = ({ name: { escapedText } }) => meaning(present, escapedText) !== meaning(source, escapedText);
  const clash = imports.flatMap(bindingsOf).filter(isThere).find(differs)?.name.text;
  const needed = imports.map((each) => respecified(move, each, without(made, each, bindingsOf(each).filter(isThere))));
  const code = asWritten(move, made.statements.some((each) => namesOf(each).includes(name) && isExported(each)));
  const old = present ? withoutOwnImport(move, present) : made.statements.filter(ts.isPrologueDirective).map((each) => each.getText(made)).join("\n");
  const parsed = ts.createSourceFile(target, old, ts.ScriptTarget.Latest, true);
  const header = parsed.statements.filter((each) => ts.isImportDeclaration(each) || ts.isPrologueDirective(each)).at(-1);
  const first = parsed.statements[0];
  const at = header ? extentOf(parsed, [header]).end : first ? extentOf(parsed, [first]).pos : old.length;
  const gap = header && ts.isImportDeclaration(header) ? "\n" : "\n\n";
  const top = [old.slice(0, at).trim(), needed.filter(Boolean).join("\n")].filter(Boolean).join(gap);
  return { clash, text: `${[top, old.slice(at).trim(), code].filter(Boolean).join("\n\n")}\n` };
}

/** A relative import that was copied must lead from the new file to what it did from the old. */
function respecified({ source, target }, statement, text) {
  const [binding] = bindingsOf(statement);
  const copied = binding && source.locals.get(binding.name.escapedText)?.declarations?.[0];
  const old = copied && ts.findAncestor(copied, ts.isImportDeclaration)?.moduleSpecifier;
  if (!old || old.text !== statement.moduleSpecifier.text || !ts.pathIsRelative(old.text)) return text;
  const written = statement.moduleSpecifier.getText();
  return text.replace(written, () => written[0] + relativeSpecifier(target, pathNamedBy(source, old)) + written[0]);
}

function withoutOwnImport({ name }, present) {
  const changes = present.statements.filter(ts.isImportDeclaration).flatMap((statement) => {
    const own = bindingsOf(statement).filter((each) => each.name.text === name && !each.propertyName);
    const change = replacing(present, statement, without(present, statement, own));
    if (!change.newText) change.span.length += /^[ \t]*\r?\n?/.exec(present.text.slice(statement.end))[0].length;
    return own.length ? [change] : [];
  });
  return ts.textChanges.applyChanges(present.text, changes);
}

function asWritten({ source, statements }, mustExport) {
  const { pos, end } = extentOf(source, statements);
  const keywords = statements.filter((each) => mustExport && !isExported(each)).map((each) => {
    const decorator = ts.getDecorators(each)?.at(-1);
    const start = decorator ? ts.skipTrivia(source.text, decorator.end) : each.getStart(source);
    return { span: { start: start - pos, length: 0 }, newText: "export " };
  });
  return ts.textChanges.applyChanges(source.text.slice(pos, end), keywords);
}
