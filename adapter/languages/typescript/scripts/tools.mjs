// Finds and starts a project's own programs.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

export function foldersAbove(folder) {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersAbove(dirname(folder))];
}

const programFolders = (folder) => foldersAbove(folder).map((above) => join(above, "node_modules/.bin"));

export function installed(name, folder = process.cwd()) {
  return programFolders(folder).map((programs) => join(programs, name)).find(existsSync);
}

export function manifest(folder = process.cwd()) {
  const path = join(folder, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, "")) : {};
}

export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

/** The sources that lspan counts to the project, from the file that it has listed them in. */
export const sourcesIn = (listing) => readFileSync(listing, "utf8").split("\0").filter(Boolean);

/** Runs a program as one of the package's scripts would. */
export function run(program, words, options = {}) {
  const PATH = [...programFolders(process.cwd()), process.env.PATH].join(delimiter);
  return spawnSync(program, words, { stdio: "inherit", maxBuffer: Infinity, ...options, env: { ...process.env, PATH } });
}
