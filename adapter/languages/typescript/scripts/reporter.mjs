// A reporter for `node --test`: a line of JSON for each test that has no subtests, or that failed without them.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

function traceOf(error) {
  const cause = error?.cause ?? error;
  return String(cause?.stack ?? cause?.message ?? cause ?? "");
}

export default async function* report(events) {
  const open = [];
  const printed = new Map();
  for await (const { type, data } of events) {
    const file = data.file?.startsWith("file:") ? fileURLToPath(data.file) : data.file && resolve(data.file);
    if (type === "test:stderr") printed.set(file, (printed.get(file) ?? "") + data.message);
    if (type === "test:start") open.splice(data.nesting, Infinity, { title: data.name, isParent: false });
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { error, type: kind } = data.details;
    const isParent = kind === "suite" || open[data.nesting]?.isParent;
    if (open[data.nesting - 1]) open[data.nesting - 1].isParent = true;
    const isFile = !data.nesting && resolve(data.name) === file;
    if ((isParent || isFile) && (!error || error.failureType === "subtestsFailed")) continue;
    const titles = isFile ? [] : [...open.slice(0, data.nesting).map(({ title }) => title), data.name];
    const outcome = type === "test:pass" ? "passed" : "failed";
    const trace = (isFile && printed.get(file)) || traceOf(error);
    yield `${JSON.stringify({ file: file ?? "", titles, status: data.skip || data.todo ? "skipped" : outcome, trace })}\n`;
  }
}
