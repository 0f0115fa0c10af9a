// `node test.mjs TOOL SCRATCH ARGUMENTS...` runs vitest, jest or `node --test` as the package's script
// does, and leaves the results in SCRATCH/report.xml. A case's name has its suites' titles, joined by `::`.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";

import { fail, installed, manifest, run } from "./tools.mjs";

const [tool, scratch, ...selection] = process.argv.slice(2);
const results = join(scratch, "results.json");
const FILTER = /^--test-?[nN]ame-?[pP]attern=/;
const pattern = selection.find((word) => FILTER.test(word))?.replace(FILTER, "");
const STARTS = { vitest: /^(npx\s+)?vitest\b/, jest: /^(npx\s+)?(jest\b|node\s.*\bjest(\.js)?(?=\s|$))/, node: /^(node|tsx)\s(.*\s)?--test(?=\s|$)/ };
const VARIABLES = /^(cross-env\s+|\w+=("[^"]*"|'[^']*'|\S*)\s+)*/;
const NOT_FOR_ONE_RUN = /\s(--(watch\w*|ui|coverage\S*|open|experimental-test-coverage)|-w|--(test-)?reporters?(-destination)?[= ]\S+)(?=\s|$)/g;
const TAKES_VALUE = /^(-r|-C|--(import|require|loader|experimental-loader|conditions|env-file|test-concurrency|test-timeout))$/;

/** The command by which the package's scripts start the tool, with its variables and options. */
function ownCommand() {
  const { scripts = {} } = manifest();
  const names = ["test", "test:unit", ...Object.keys(scripts).filter((name) => /^test\W(run|ci)$|^(unit|vitest|jest)$/.test(name))];
  const commands = names.flatMap((name) => (scripts[name] ?? "").split(/&&|\|\||;/)).map((command) => command.trim());
  return commands.find((command) => STARTS[tool].test(command.replace(VARIABLES, "")))?.replace(NOT_FOR_ONE_RUN, "");
}

function inShell(command, words) {
  return run("/bin/sh", ["-c", command, "sh", ...words]).status ?? 1;
}

function runPackaged(command, words) {
  if (!installed(tool)) fail(`${tool} is not installed. Install the project's packages.`);
  const status = inShell(`${command} "$@"`, [...words, `--outputFile=${results}`, ...selection]);
  const files = existsSync(results) ? JSON.parse(readFileSync(results, "utf8")).testResults : [];
  return { status, cases: files.flatMap(casesOf) };
}

/** vitest writes jest's format. A file that fails as a whole has a message of its own. */
function casesOf({ name: file, status, message, assertionResults }) {
  const cases = assertionResults.map(({ ancestorTitles, title, status, failureMessages }) => ({
    file,
    titles: [...ancestorTitles.filter(Boolean), title],
    status: ["passed", "failed"].includes(status) ? status : "skipped",
    trace: failureMessages?.join("\n"),
  }));
  const isBlamed = cases.some((each) => each.status === "failed");
  return status === "failed" && !isBlamed ? [...cases, { file, titles: [], status, trace: message }] : cases;
}

function runNode() {
  const command = ownCommand() ?? "node --test";
  const variables = VARIABLES.exec(command)[0];
  const [program, ...words] = command.slice(variables.length).match(/("[^"]*"|'[^']*'|\S)+/g);
  const isOption = (word, index) => word.startsWith("-") || TAKES_VALUE.test(words[index - 1] ?? "");
  const paths = selection.length ? [] : words.filter((word, index) => !isOption(word, index));
  const reporter = fileURLToPath(new URL("reporter.mjs", import.meta.url));
  const reports = [`--test-reporter=${reporter}`, `--test-reporter-destination=${results}`];
  const status = inShell(`${variables}${program} ${words.filter(isOption).join(" ")} "$@" ${paths.join(" ")}`, [...reports, ...selection]);
  const lines = existsSync(results) ? readFileSync(results, "utf8").split("\n").filter(Boolean) : [];
  return { status, cases: lines.map((line) => JSON.parse(line)) };
}

function escaped(text) {
  const plain = text.replace(/\x1b\[[\d;]*m/g, "").replace(/[^\t\n\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "");
  return plain.replace(/[<>&"\n]/g, (letter) => `&#${letter.codePointAt(0)};`);
}

function element({ file, titles, status, trace = "" }) {
  const message = trace.split(/\n\s+at /)[0].trim();
  const inner = { passed: "", skipped: "<skipped/>", failed: `<failure message="${escaped(message)}">${escaped(trace)}</failure>` };
  return `<testcase file="${escaped(relative("", file))}" name="${escaped(titles.join("::"))}">${inner[status]}</testcase>`;
}

const RUNS = {
  vitest: () => runPackaged((ownCommand() ?? "vitest").replace(/\bvitest( (watch|dev|run))?(?=\s|$)/, "vitest run").replace(/ --run\b/, ""), ["--reporter=json", "--passWithNoTests"]),
  jest: () => runPackaged(ownCommand() ?? "jest", ["--json", "--passWithNoTests", "--coverage=false"]),
  node: runNode,
  none: () => fail("Its package.json names none of vitest, jest and `node --test`, which are the runners that lspan knows."),
};

const { status, cases } = RUNS[tool]();
// A tool reports as skipped what the pattern has left out.
const wasAsked = (each) => each.status !== "skipped" || !pattern || new RegExp(pattern).test(each.titles.at(-1));
writeFileSync(join(scratch, "report.xml"), `<testsuite>\n${cases.filter(wasAsked).map(element).join("\n")}\n</testsuite>\n`);
process.exit(status);
