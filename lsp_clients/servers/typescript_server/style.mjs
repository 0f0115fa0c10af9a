// The options with which the compiler writes code that looks like a file's own.
import { ts } from "./compiler.mjs";

export function formatOf(text, { tabSize, insertSpaces } = {}) {
  const step = /[{([]\r?\n(\t| +)[^\s*]/.exec(text.replace(/^[ \t].*[{([]$/gm, ""))?.[1] ?? "  ";
  const size = tabSize ?? (step === "\t" ? 4 : step.length);
  return {
    ...ts.getDefaultFormatCodeSettings(text.includes("\r\n") ? "\r\n" : "\n"),
    tabSize: size,
    indentSize: size,
    convertTabsToSpaces: insertSpaces ?? step !== "\t",
    insertSpaceAfterFunctionKeywordForAnonymousFunctions: true,
  };
}

export const PREFERENCES = { allowTextChangesInNewFiles: true, quotePreference: "auto", providePrefixAndSuffixTextForRename: true };
