// Leads an import of a sibling package to that package's source, whether or not it is installed or built.
import { basename, dirname, join, relative } from "node:path";

import { ts } from "./compiler.mjs";
import { isInside } from "./files.mjs";

const SOURCE_ENDINGS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const ENDING = /(\.(d|cjs|esm?|umd|min|module))*\.[cm]?[jt]sx?$/;
const OUTPUT_FOLDER = /^(dist.*|build|out|output|lib|libs|es|esm|cjs|commonjs|module|types|typings|declarations|\..+)$/;
const DEPENDENCIES = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
const LOCAL = /^(workspace|file|link|portal):/;

export class Packages {
  #manifests = new Map();
  #layouts = new Map();

  /** `folders` has each sibling's folder by its name. */
  constructor(files, folders, configsIn) {
    this.files = files;
    this.configsIn = configsIn;
    this.folders = new Map(Object.entries(folders).map(([name, folder]) => [name, join(files.root, folder)]));
    this.links = `${files.root}/node_modules`;
  }

  /** The path behind the link that an install would make in the root's node_modules. */
  linked = (path) => {
    const name = path.startsWith(`${this.links}/`) && packageName(path.slice(this.links.length + 1));
    return this.folders.has(name) ? this.folders.get(name) + path.slice(this.links.length + 1 + name.length) : path;
  };

  /** The folder of the package that holds a file. */
  homeOf(path) {
    return this.#foldersAbove(path).find((folder) => this.#manifest(folder)) ?? this.files.root;
  }

  /** The sources behind what a package offers to others, or runs as a program. */
  entriesOf(folder) {
    const { main, module, types, typings, source, exports, bin } = this.#manifest(folder) ?? {};
    const leaves = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(leaves));
    const named = leaves([main, module, types, typings, source, exports, bin]).map((path) => this.#sourceOf(join(folder, path), folder));
    const subpaths = Object.keys(exports ?? {}).filter((key) => key.startsWith("./") && !key.includes("*"));
    const isOffered = main || exports || [...this.folders.values()].includes(folder);
    const usual = isOffered ? ["", ...subpaths.map((key) => key.slice(1))].map((subpath) => this.#usualSource(subpath, folder)) : [];
    return [...new Set([...named, ...usual])].filter(Boolean);
  }

  #foldersAbove(path) {
    const folder = dirname(path);
    return isInside(folder, this.files.root) && folder !== path ? [folder, ...this.#foldersAbove(folder)] : [];
  }

  #manifest(folder) {
    if (!this.#manifests.has(folder)) {
      const text = ts.sys.readFile(`${folder}/package.json`);
      this.#manifests.set(folder, text && ts.parseConfigFileTextToJson("package.json", text).config);
    }
    return this.#manifests.get(folder);
  }

  /** A package may depend on a published version of its sibling. */
  #meansSibling(name, importer) {
    const folder = this.folders.get(name);
    if (!folder || importer.includes("/node_modules/", this.files.root.length)) return false;
    const manifest = this.#manifest(this.homeOf(importer));
    const wanted = DEPENDENCIES.map((key) => manifest?.[key]?.[name]).find((range) => typeof range === "string") ?? "*";
    if (LOCAL.test(wanted) || this.homeOf(importer) === folder) return true;
    const places = this.#foldersAbove(importer).map((above) => `${above}/node_modules/${name}`);
    const installed = places.find(ts.sys.directoryExists);
    // A worktree may borrow the node_modules of another checkout, whose links lead to that one's packages.
    if (installed) return !ts.sys.realpath(installed).includes("/node_modules/");
    const version = ts.Version.tryParse(String(this.#manifest(folder)?.version));
    return wanted === "*" || !version || Boolean(ts.VersionRange.tryParse(wanted)?.test(version));
  }

  /** The compiler reads `exports` as ever, on a disk where the package is linked and every output has been built. */
  resolve(specifier, importer, options, mode) {
    const name = packageName(specifier);
    if (!this.#meansSibling(name, importer)) return undefined;
    const folder = this.folders.get(name);
    const host = {
      fileExists: (path) => {
        const real = this.linked(path);
        return real !== path && (path.endsWith(".json") ? ts.sys.fileExists(real) : Boolean(this.#sourceOf(real, folder)));
      },
      readFile: (path) => ts.sys.readFile(this.linked(path)),
    };
    const plain = { ...options, paths: undefined, baseUrl: undefined };
    const { resolvedModule } = ts.resolveModuleName(specifier, `${this.files.root}/_.ts`, plain, host, undefined, undefined, mode);
    const output = resolvedModule && this.linked(resolvedModule.resolvedFileName);
    const source = output ? (this.#sourceOf(output, folder) ?? output) : this.#usualSource(specifier.slice(name.length), folder);
    if (!source) return undefined;
    return {
      resolvedFileName: source,
      extension: ts.extensionFromPath(source),
      // So the importer's rootDir and list of files do not concern it.
      isExternalLibraryImport: true,
      originalPath: join(this.links, name, relative(folder, source)),
    };
  }

  #layout(folder) {
    if (!this.#layouts.has(folder)) {
      const options = this.configsIn(folder).map((config) => config.options);
      const below = (keys) => options.flatMap((own) => keys.map((key) => own[key])).filter((path) => path && isInside(path, folder));
      const roots = [...below(["rootDir"]), `${folder}/src`, `${folder}/source`, folder, `${folder}/lib`];
      this.#layouts.set(folder, { outputs: below(["outDir", "declarationDir"]).filter((path) => path !== folder), roots });
    }
    return this.#layouts.get(folder);
  }

  #withEnding(stem) {
    return SOURCE_ENDINGS.map((ending) => stem + ending).find((path) => this.files.sources.has(path));
  }

  /** The source from which a file is built, or the file itself if it is one. */
  #sourceOf(path, folder) {
    if (!ENDING.test(path)) return undefined;
    const { outputs, roots } = this.#layout(folder);
    const stem = path.replace(ENDING, "");
    const tails = outputs.filter((output) => isInside(stem, output)).map((output) => relative(output, stem));
    const parts = relative(folder, stem).split("/");
    const isOwn = this.files.sources.has(path);
    if (isOwn && !tails.length && !/^(dist|build|out)$/.test(parts[0])) return path;
    for (let skipped = 1; skipped < parts.length && OUTPUT_FOLDER.test(parts[skipped - 1]); skipped++) {
      tails.push(parts.slice(skipped).join("/"));
    }
    const candidates = tails.flatMap((tail) => roots.map((root) => this.#withEnding(join(root, tail))));
    return candidates.find((source) => source && source !== path) ?? (isOwn ? path : undefined);
  }

  /** A bundler's output may have any name. Its entry is then looked for where the usual ones take it from. */
  #usualSource(subpath, folder) {
    const { source, exports } = this.#manifest(folder) ?? {};
    if (subpath && exports && !exports[`.${subpath}`]) return undefined;
    const stems = subpath ? [subpath.replace(ENDING, ""), `${subpath}/index`] : ["index", "main", basename(folder)];
    const named = !subpath && typeof source === "string" ? [join(folder, source).replace(ENDING, "")] : [];
    const usual = this.#layout(folder).roots.flatMap((root) => stems.map((stem) => join(root, stem)));
    return [...named, ...usual].map((stem) => this.#withEnding(stem)).find(Boolean);
  }
}

export function packageName(specifier) {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}
