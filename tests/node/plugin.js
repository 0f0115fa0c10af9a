// node plugin.js PLUGIN FOLDER FILE: calls an opencode plug-in as after an edit, and prints the tool's output as JSON.
// With `COMMAND bash` in place of FILE, it is called as after that command.
const [plugin, directory, subject, tool = "edit"] = process.argv.slice(2);
const [start] = Object.values(await import(plugin));
const hooks = await start({ directory });
const result = { output: "Edited." };
await hooks["tool.execute.after"]({ tool, args: tool === "edit" ? { filePath: subject } : { command: subject } }, result);
console.log(JSON.stringify(result.output));
