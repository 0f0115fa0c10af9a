// What the compiler must be told about the code that lspan makes of a Vue or Svelte component.
import { fileURLToPath } from "node:url";

import { ts } from "./compiler.mjs";
import { isComponent } from "./files.mjs";

export const HELPERS = fileURLToPath(new URL("component.d.ts", import.meta.url));

const MARKUP = /\/\*<markup>\*\/[^]*?\/\*<\/markup>\*\//g;
const MACRO = /^(\$.*|define[A-Z]\w*|withDefaults)$/;
const UNKNOWN_NAME = [2304, 2552, 2581, 2582, 2591, 2592];
const UNUSED = [6133, 6192, 6196, 6198, 6199, 7028];
// Svelte's props are assigned from outside, and `$:` runs after all other code.
const ASSIGNED_LATER = [2448, 2454, 7005, 7034, 2695];

/** The code ends with the language of its scripts. */
export function componentKind(text = "") {
  return ts.getScriptKindFromFileName(`_.${/\/\/ (\w+)\n$/.exec(text.slice(-20))?.[1] ?? "ts"}`);
}

/** A name that lspan has repeated from the script starts with an escape. */
export const isEcho = (path, text, offset) => isComponent(path) && text.startsWith("\\u", offset);

/** The problems that the framework's own checker would report too. Only that one knows the types in markup. */
export function trueProblems(path, text, problems) {
  const markup = Array.from(text.matchAll(MARKUP), ({ index, 0: { length } }) => [index, index + length]);
  const reactive = Array.from(text.matchAll(/^\s*\$:\s*\(?([^=\n]+)=/gm), (found) => found[1].match(/[\w$]+/g)).flat();
  const generics = /^[A-Z]\d?$|^T[A-Z]/;
  return problems.filter(({ start, length, code }) => {
    const word = text.substr(start, length);
    if (markup.some(([first, end]) => first <= start && start < end) || UNUSED.includes(code)) return false;
    if (UNKNOWN_NAME.includes(code)) return !MACRO.test(word) && !reactive.includes(word) && !generics.test(word);
    return !path.endsWith(".svelte") || !ASSIGNED_LATER.includes(code);
  });
}
