// A file's top-level statements as text.
import { ts } from "./compiler.mjs";

export const isExported = (statement) => ts.hasSyntacticModifier(statement, ts.ModifierFlags.Export);

export function namesOf(statement) {
  const declarations = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement];
  return declarations.map(({ name }) => name?.text);
}

/** With the comments right above them, and the one that ends their line. */
export function extentOf(source, statements) {
  let pos = statements[0].getStart(source);
  for (const comment of (ts.getLeadingCommentRanges(source.text, statements[0].pos) ?? []).reverse()) {
    if (/\n\s*\n/.test(source.text.slice(comment.end, pos))) break;
    pos = comment.pos;
  }
  const { end } = statements.at(-1);
  return { pos, end: ts.getTrailingCommentRanges(source.text, end)?.at(-1).end ?? end };
}

/** The parts of an import or a re-export that each have a `name`. */
export function bindingsOf({ importClause, exportClause }) {
  const list = importClause?.namedBindings ?? exportClause;
  return [importClause?.name && importClause, ...(list?.elements ?? [list])].filter(Boolean);
}

/** An import or a re-export without some of its bindings, in its own layout. It is empty if none is left. */
export function without(source, statement, dropped) {
  const text = statement.getText(source);
  const kept = bindingsOf(statement).filter((each) => !dropped.includes(each));
  if (!dropped.length || !kept.length) return dropped.length ? "" : text;
  const list = statement.importClause?.namedBindings ?? statement.exportClause;
  const first = statement.importClause?.name ?? list;
  const parts = kept.filter((each) => !list.elements?.includes(each)).map((each) => (each === list ? list : each.name).getText(source));
  const named = kept.filter((each) => list.elements?.includes(each)).map((each) => each.getText(source));
  if (named.length) {
    const [, opening, closing] = /^(\{\s*)[^]*?(,?\s*\})$/.exec(list.getText(source));
    parts.push(opening + named.join(opening.includes("\n") ? `,${opening.slice(1)}` : ", ") + closing);
  }
  const start = statement.getStart(source);
  return text.slice(0, first.getStart(source) - start) + parts.join(", ") + text.slice(list.end - start);
}
