// A language server over TypeScript's compilers: `node main.mjs PREFIX`, where PREFIX holds their npm packages.
// TypeScript 7 has a server of its own, which then gets every request but the refactorings that it lacks.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";

import { ACTION_CAPABILITIES, actions, isRefactoring } from "./actions.mjs";
import { loadCompiler } from "./compiler.mjs";
import { Files } from "./files.mjs";
import { moves } from "./moves.mjs";
import { Projects } from "./projects.mjs";
import { QUESTION_CAPABILITIES, questions } from "./questions.mjs";

const [prefix, ...nativeArguments] = process.argv.slice(2);
const require = createRequire(join(prefix, "package.json"));
const rpc = require("vscode-jsonrpc/node");
const client = rpc.createMessageConnection(process.stdin, process.stdout);
const handlers = { ...questions, ...actions, ...moves };
let options, files, projects, native;

function startNative() {
  const program = join(prefix, "node_modules/typescript/bin/tsc");
  const child = spawn(process.execPath, [program, ...nativeArguments], { stdio: ["pipe", "pipe", "inherit"] });
  child.on("exit", (code) => process.exit(code ?? 1));
  const server = rpc.createMessageConnection(child.stdout, child.stdin);
  server.onRequest((method, params) => client.sendRequest(method, ...given(params)));
  server.onNotification((method, params) => client.sendNotification(method, ...given(params)));
  server.onUnhandledProgress((params) => client.sendNotification("$/progress", params));
  server.listen();
  return server;
}

function given(params) {
  return params == null ? [] : [params];
}

async function initialize(params) {
  options = params.initializationOptions;
  files = new Files(options.root, options.sources);
  let capabilities = { ...QUESTION_CAPABILITIES, ...ACTION_CAPABILITIES };
  if (options.compiler === "7") {
    native = startNative();
    const { sources, ...own } = options;
    ({ capabilities } = await native.sendRequest("initialize", { ...params, initializationOptions: own }));
  }
  return { capabilities: { ...capabilities, lspanMovesProvider: true } };
}

function answer(method, params) {
  if (!projects) {
    loadCompiler(require, options.compiler);
    projects = new Projects(files, options);
  }
  files.settle();
  return handlers[method](projects, params) ?? null;
}

/** A request for every kind of action gets TypeScript 7's fixes, and the refactorings of the older compiler. */
async function allActions(params, token) {
  const wanted = params.context.only?.filter((kind) => kind.startsWith("refactor")) ?? [];
  const narrowed = { ...params, context: { ...params.context, only: wanted } };
  const own = wanted.length ? answer("textDocument/codeAction", narrowed) : [];
  return [...((await native.sendRequest("textDocument/codeAction", params, token)) ?? []), ...own];
}

client.onRequest((method, params, token) => {
  if (method === "initialize") return initialize(params);
  if (native && method === "textDocument/codeAction") return allActions(params, token);
  if (native && !(method in moves) && !isRefactoring(params)) return native.sendRequest(method, ...given(params), token);
  if (method === "shutdown") return null;
  if (!(method in handlers)) return new rpc.ResponseError(rpc.ErrorCodes.MethodNotFound, `${method} is not offered`);
  return answer(method, params);
});

client.onNotification((method, params) => {
  files?.note(method, params);
  if (native && !method.startsWith("$/lspan/")) native.sendNotification(method, ...given(params));
  if (!native && method === "exit") process.exit(0);
});

client.onClose(() => process.exit(0));
client.listen();
