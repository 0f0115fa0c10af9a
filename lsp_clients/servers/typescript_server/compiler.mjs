// The compiler's API. It is loaded on first need, as that takes longer than most of TypeScript 7's answers.
export let ts;

export function loadCompiler(require, major) {
  ts = require(major === "5" ? "typescript-5" : "typescript-6");
}
