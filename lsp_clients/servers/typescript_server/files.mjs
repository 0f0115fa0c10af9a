// The texts that the compiler sees. Nothing is watched: lspan says what has changed.
import { fileURLToPath, pathToFileURL } from "node:url";

import { ts } from "./compiler.mjs";

const CHANGED = 2;
const DELETED = 3;

export const pathOf = fileURLToPath;
export const uriOf = (path) => pathToFileURL(path).href;
export const isInside = (path, folder) => path === folder || path.startsWith(`${folder}/`);
export const isComponent = (path) => /\.(vue|svelte)$/.test(path);

export class Files {
  version = 0; // of all texts
  shape = 0; // of the set of files
  #open = new Map();
  #read = new Map();
  #doubted = new Set();

  constructor(root, sources) {
    this.root = root;
    this.sources = new Set(sources.map((name) => `${root}/${name}`)); // the project's own, without ignored files
  }

  note(method, params) {
    if (method === "textDocument/didOpen" || method === "textDocument/didClose") {
      const path = pathOf(params.textDocument.uri);
      if (method === "textDocument/didOpen") this.#open.set(path, params.textDocument.text);
      else this.#open.delete(path);
      this.#doubted.add(path);
    } else if (method === "workspace/didChangeWatchedFiles") {
      for (const { uri, type } of params.changes) {
        const path = pathOf(uri);
        this.#doubted.add(path);
        if (type !== CHANGED || !this.sources.has(path)) this.shape++;
        if (type === DELETED) this.sources.delete(path);
        else this.sources.add(path);
      }
    } else if (method === "$/lspan/ignored") {
      for (const uri of params.uris) this.sources.delete(pathOf(uri));
      this.shape++;
    }
  }

  /** lspan opens and closes a file for each request. Only a text that differs costs the compiler its work. */
  settle() {
    for (const path of this.#doubted) {
      const known = this.#read.get(path);
      const text = known && this.#current(path);
      if (known && known.text !== text) {
        if (known.text === undefined || text === undefined) this.shape++;
        this.#read.set(path, { text, version: ++this.version });
      }
    }
    this.#doubted.clear();
  }

  /** Of a component, lspan keeps the code open. What is on disk is markup. */
  #current(path) {
    return this.#open.get(path) ?? (isComponent(path) ? undefined : ts.sys.readFile(path));
  }

  #entry(path) {
    if (!this.#read.has(path)) this.#read.set(path, { text: this.#current(path), version: this.version });
    return this.#read.get(path);
  }

  text = (path) => this.#entry(path).text;
  versionOf = (path) => String(this.#entry(path).version);
  exists = (path) => this.#open.has(path) || ts.sys.fileExists(path);

  /** Not the compiler's own lines, which also end at U+2028. */
  #lineStarts(path) {
    const entry = this.#entry(path);
    entry.starts ??= [0, ...Array.from((entry.text ?? "").matchAll(/\r\n|\n|\r/g), (end) => end.index + end[0].length)];
    return entry.starts;
  }

  offset(path, { line, character }) {
    return (this.#lineStarts(path)[line] ?? this.text(path).length) + character;
  }

  position(path, offset) {
    return ts.computeLineAndCharacterOfPosition(this.#lineStarts(path), offset);
  }

  range(path, { start, length }) {
    return { start: this.position(path, start), end: this.position(path, start + length) };
  }

  textEdits(path, changes) {
    return changes.map(({ span, newText }) => ({ range: this.range(path, span), newText }));
  }

  workspaceEdit(changes) {
    const steps = changes.flatMap(({ fileName, textChanges, isNewFile }) => {
      const edit = { textDocument: { uri: uriOf(fileName), version: null }, edits: this.textEdits(fileName, textChanges) };
      return isNewFile ? [{ kind: "create", uri: uriOf(fileName) }, edit] : [edit];
    });
    return { documentChanges: steps };
  }
}
