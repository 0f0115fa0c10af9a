// Which configuration compiles each file, and a language service for each.
import { dirname, join, resolve } from "node:path";

import { ts } from "./compiler.mjs";
import { componentKind, HELPERS } from "./components.mjs";
import { isComponent, isInside, pathOf } from "./files.mjs";
import { Packages } from "./packages.mjs";

const LIVE_CHECKERS = 12;
const CONFIG_NAMES = ["tsconfig.json", "jsconfig.json"];
const WITHOUT_CONFIG = {
  module: "preserve", moduleResolution: "bundler", target: "esnext", jsx: "react-jsx", strictNullChecks: true,
  allowImportingTsExtensions: true, resolveJsonModule: true, noEmit: true, types: ["*"],
};

export class Projects {
  #shape = -1;
  #configs;
  #owners;
  #all = new Map(); // by the configuration's path; for the files that it leaves out, with a star after that
  #recent = new Set();

  constructor(files, { packages, configs, library }) {
    this.files = files;
    this.library = library;
    this.packageFolders = packages;
    this.configPaths = configs.map((name) => join(files.root, name));
    this.registry = ts.createDocumentRegistry(true, files.root);
  }

  /** A new or deleted file can change what each configuration includes. */
  #refresh() {
    if (this.#shape === this.files.shape) return;
    this.#shape = this.files.shape;
    this.#configs = new Map();
    this.#owners = new Map();
    this.packages = new Packages(this.files, this.packageFolders, (folder) => this.#configsIn(folder));
  }

  config(path) {
    if (!this.#configs.has(path)) {
      const { linked } = this.packages;
      const behind = (name) => (ts.sys.fileExists(name) ? name : linked(name));
      const host = {
        ...ts.sys,
        fileExists: (name) => ts.sys.fileExists(behind(name)),
        readFile: (name) => ts.sys.readFile(behind(name)),
        realpath: (name) => ts.sys.realpath(behind(name)),
        directoryExists: undefined,
        onUnRecoverableConfigFileDiagnostic() {},
      };
      const components = ["vue", "svelte"].map((extension) => ({ extension, isMixedContent: true, scriptKind: ts.ScriptKind.Deferred }));
      const parsed = ts.getParsedCommandLineOfConfigFile(path, undefined, host, undefined, undefined, components);
      this.#configs.set(path, parsed && { ...parsed, path, included: new Set(parsed.fileNames) });
    }
    return this.#configs.get(path);
  }

  #configsIn(folder) {
    const own = this.configPaths.filter((path) => dirname(path) === folder);
    const isUsual = (path) => CONFIG_NAMES.some((name) => path.endsWith(`/${name}`));
    return [...own.filter(isUsual), ...own.filter((path) => !isUsual(path))].map((path) => this.config(path)).filter(Boolean);
  }

  /** The nearest first, each with those that it refers to. */
  #configsAbove(path) {
    const found = new Set();
    const add = (config) => {
      if (!config || found.has(config)) return;
      found.add(config);
      for (const reference of config.projectReferences ?? []) add(this.config(ts.resolveProjectReferencePath(reference)));
    };
    for (let folder = dirname(path); isInside(folder, this.files.root) && folder !== "/"; folder = dirname(folder)) {
      this.#configsIn(folder).forEach(add);
    }
    return [...found];
  }

  /** A file that no configuration includes, as tests often are, still gets the options of the nearest. */
  of(path) {
    this.#refresh();
    if (!this.#owners.has(path)) {
      const above = this.#configsAbove(path);
      const config = above.find((each) => each.included.has(path));
      const nearest = above.find((each) => each.fileNames.length && isInside(path, dirname(each.path)));
      const key = config?.path ?? `${nearest?.path ?? ""}*`;
      if (!this.#all.has(key)) this.#all.set(key, new Project(this, (config ?? nearest)?.path, { isRest: !config }));
      this.#owners.set(path, this.#all.get(key));
    }
    return this.#owners.get(path);
  }

  /** The projects of the sources whose text passes a test. */
  holding(test) {
    const fitting = [...this.files.sources].filter((path) => test(this.files.text(path) ?? "", path));
    return [...new Set(fitting.map((path) => this.of(path)))];
  }

  /** The short names by which configurations lead to a file, or into a folder. */
  aliasesFor(path) {
    this.#refresh();
    return this.configPaths.flatMap((configPath) => {
      const { paths = {}, baseUrl, pathsBasePath } = this.config(configPath)?.options ?? {};
      const leadsThere = (target) => isInside(resolve(baseUrl ?? pathsBasePath, target), path) || path.startsWith(`${resolve(baseUrl ?? pathsBasePath, target)}.`);
      return Object.keys(paths).filter((alias) => paths[alias].some?.(leadsThere)).map((alias) => alias.replace("*", ""));
    });
  }

  /** What a request's parameters name. A library's file is looked at through a project that has loaded it. */
  at({ textDocument, position }) {
    const path = pathOf(textDocument.uri);
    const user = this.files.sources.has(path) ? undefined : [...this.#recent].reverse().find((each) => each.has(path));
    const project = user ?? this.of(path);
    if (!project.has(path)) project.adopt(path);
    return { path, project, service: project.service, offset: position && this.files.offset(path, position) };
  }

  /** A checker holds most of a project's memory, so only the latest ones are kept. */
  touch(project) {
    this.#refresh();
    this.#recent.delete(project);
    this.#recent.add(project);
    if (this.#recent.size > LIVE_CHECKERS) {
      const [oldest] = this.#recent;
      this.#recent.delete(oldest);
      oldest.dropChecker();
    }
  }
}

class Project {
  #service;
  #adopted = [];
  #view = { shape: -1 };
  #resolvedAt = -1;

  constructor(projects, configPath, { isRest }) {
    this.projects = projects;
    this.files = projects.files;
    this.configPath = configPath;
    this.isRest = isRest;
    this.host = this.#host();
  }

  get service() {
    this.projects.touch(this);
    this.#service ??= ts.createLanguageService(this.host, this.projects.registry);
    this.#service.getProgram();
    this.#resolvedAt = this.files.shape;
    return this.#service;
  }

  get program() {
    return this.service.getProgram();
  }

  get options() {
    return this.#current().options;
  }

  has(path) {
    return Boolean(this.program.getSourceFile(path));
  }

  adopt(path) {
    this.#adopted.push(path);
  }

  dropChecker() {
    this.#service?.cleanupSemanticCache();
  }

  #current() {
    if (this.#view.shape !== this.files.shape) {
      const config = this.configPath && this.projects.config(this.configPath);
      const options = config ? ts.cloneCompilerOptions(config.options) : defaultOptions(this.files.root);
      options.allowNonTsExtensions = true;
      if (this.isRest) Object.assign(options, { allowJs: true, composite: false, declaration: false, noEmit: true, rootDir: undefined });
      if (this.isRest && config) Object.assign(options, { checkJs: false, moduleDetection: ts.ModuleDetectionKind.Force });
      const cache = ts.createModuleResolutionCache(this.files.root, (name) => name, options);
      this.#view = { shape: this.files.shape, config, options, cache };
    }
    return this.#view;
  }

  #roots() {
    const view = this.#current();
    if (!view.roots) {
      const listed = view.config?.fileNames ?? [];
      const left = this.isRest ? [...this.files.sources].filter((path) => this.projects.of(path) === this) : [];
      view.roots = this.isRest ? [...listed.filter(ts.isDeclarationFileName), ...left.sort()] : [...listed];
      if ([...this.files.sources].some(isComponent)) view.roots.push(HELPERS);
    }
    return [...view.roots, ...this.#adopted];
  }

  #host() {
    const { files, projects } = this;
    return {
      ...ts.sys,
      useCaseSensitiveFileNames: () => true,
      getCurrentDirectory: () => (this.configPath ? dirname(this.configPath) : files.root),
      getProjectVersion: () => `${files.version} ${files.shape} ${this.#adopted.length}`,
      getCompilationSettings: () => this.options,
      getScriptFileNames: () => this.#roots(),
      getProjectReferences: () => (this.isRest ? undefined : this.#current().config?.projectReferences),
      getParsedCommandLine: (path) => projects.config(path),
      useSourceOfProjectReferenceRedirect: () => true,
      getScriptVersion: files.versionOf,
      getScriptSnapshot: (path) => (files.text(path) === undefined ? undefined : ts.ScriptSnapshot.fromString(files.text(path))),
      getScriptKind: (path) => (isComponent(path) ? componentKind(files.text(path)) : ts.getScriptKindFromFileName(path)),
      getDefaultLibFileName: (options) => defaultLibrary(options, projects.library),
      fileExists: files.exists,
      hasInvalidatedResolutions: () => this.#resolvedAt !== files.shape,
      getModuleResolutionCache: () => this.#current().cache,
      resolveModuleNameLiterals: (literals, importer, redirect, options, source) =>
        literals.map((literal) => {
          const mode = ts.getModeForUsageLocation(source, literal, redirect?.commandLine.options ?? options);
          return this.#ownerOf(importer).resolve(literal.text, importer, mode);
        }),
    };
  }

  /** Another package's source is compiled here too, and its imports mean what its own configuration says. */
  #ownerOf(importer) {
    const isForeign = this.files.sources.has(importer) && !this.#current().config?.included.has(importer);
    const owner = isForeign ? this.projects.of(importer) : this;
    return owner.isRest && owner.configPath === undefined ? this : owner;
  }

  resolve(specifier, importer, mode) {
    const { options, cache } = this.#current();
    const host = { ...ts.sys, fileExists: this.files.exists };
    if (isComponent(specifier)) {
      const disguised = { ...host, fileExists: (path) => this.files.exists(path.replace(/(?<=\.(vue|svelte))\.ts$/, "")) };
      const found = ts.resolveModuleName(`${specifier}.ts`, importer, options, disguised, undefined, undefined, mode).resolvedModule;
      const path = found?.resolvedFileName.slice(0, -".ts".length);
      if (this.files.sources.has(path)) return { resolvedModule: { resolvedFileName: path, extension: ".ts" } };
    }
    const usual = ts.resolveModuleName(specifier, importer, options, host, cache, undefined, mode);
    const found = usual.resolvedModule;
    if (found && !found.isExternalLibraryImport && this.files.sources.has(found.resolvedFileName)) return usual;
    const sibling = this.projects.packages.resolve(specifier, importer, options, mode);
    return sibling ? { resolvedModule: sibling } : usual;
  }
}

function defaultOptions(root) {
  const { options } = ts.convertCompilerOptionsFromJson(WITHOUT_CONFIG, root);
  // TypeScript 5 loads all installed types unasked, and knows no star.
  return ts.versionMajorMinor.startsWith("5.") ? { ...options, types: undefined } : options;
}

/** The declarations of the standard library change with each release, so the project's own are read if it has them. */
function defaultLibrary(options, folder) {
  const own = folder && join(folder, ts.getDefaultLibFileName(options));
  return own && ts.sys.fileExists(own) ? own : ts.getDefaultLibFilePath(options);
}
