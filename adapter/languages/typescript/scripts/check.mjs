// `node check.mjs LISTING [--force]` checks the listed sources with the project's own compiler.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";

import { fail, foldersAbove, installed, run, sourcesIn } from "./tools.mjs";

const [listing, ...force] = process.argv.slice(2);
const sources = sourcesIn(listing);
const SAMPLE = /(^|\/)(__)?(fixtures?|templates?)(__)?\//;

/** The search ends at the top of the repository. */
function configOf(source) {
  for (const folder of foldersAbove(dirname(resolve(source)))) {
    if (existsSync(join(folder, "tsconfig.json"))) return join(folder, "tsconfig.json");
    if (existsSync(join(folder, ".git"))) break;
  }
  return undefined;
}

function checkTypes(config) {
  const folder = dirname(config);
  const svelte = installed("svelte-check", folder);
  if (svelte) return run(svelte, ["--output", "machine", "--tsconfig", config]).status;
  const compiler = installed("vue-tsc", folder) ?? installed("tsc", folder);
  if (!compiler) fail(`${relative("", config)} needs tsc, which is not installed. Install the project's packages.`);
  // A project with references can be checked only against what they have built, unless it is made to emit nothing.
  const settings = readFileSync(config, "utf8").replace(/^\s*\/\/.*/gm, "");
  const onlyChecks = /"noEmit"\s*:\s*true/.test(settings) && !/"(files|include)"\s*:\s*\[\s*\]/.test(settings);
  const isComposed = /"references"\s*:\s*\[\s*[^\s\]]/.test(settings) && !onlyChecks;
  const words = isComposed ? ["--build", config, ...force] : ["--project", config, "--noEmit"];
  return run(compiler, [...words, "--pretty", "false"]).status;
}

function checkSyntax(source) {
  const { status, stderr } = run(process.execPath, ["--check", source], { stdio: "pipe", encoding: "utf8" });
  const line = /^.*:(\d+)$/m.exec(stderr)?.[1] ?? 1;
  if (status) console.log(`${source}(${line},1): error ${/^\w*Error: .*/m.exec(stderr)?.[0] ?? "it does not parse"}`);
  return status;
}

const configs = new Set(sources.filter((source) => !SAMPLE.test(source)).map(configOf).filter(Boolean));
const scripts = configs.size ? [] : sources.filter((source) => /\.[cm]?js$/.test(source) && !/<\/|\/>/.test(readFileSync(source, "utf8")));
if (!configs.size && !scripts.length) fail("There is no tsconfig.json to compile with. diagnostics checks the sources without one.");
const results = [...Array.from(configs, checkTypes), ...scripts.map(checkSyntax)];
process.exit(results.every((status) => status === 0) ? 0 : 1);
