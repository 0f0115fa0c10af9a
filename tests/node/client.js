// node client.js old|new CALLS COMMAND...: makes the calls with the official client and prints the results as JSON.
// CLIENT_ROOT is the URI of its root, if it is to have one.
const [era, calls, command, ...args] = process.argv.slice(2);
const old = era === "old";
const { Client } = await import(old ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
const { StdioClientTransport } = await import(
  old ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio"
);
const uri = process.env.CLIENT_ROOT;
const options = { capabilities: uri ? { roots: {} } : {}, ...(old ? {} : { versionNegotiation: { mode: "auto" } }) };
const client = new Client({ name: "test", version: "1" }, options);
if (uri) {
  const request = old ? (await import("@modelcontextprotocol/sdk/types.js")).ListRootsRequestSchema : "roots/list";
  client.setRequestHandler(request, async () => ({ roots: [{ uri }] }));
}
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const { tools } = await client.listTools();
const results = [];
for (const [name, given] of JSON.parse(calls)) {
  const request = { name, arguments: given };
  const patience = { timeout: 600_000 };
  results.push(await (old ? client.callTool(request, undefined, patience) : client.callTool(request, patience)));
}
const version = client.getNegotiatedProtocolVersion?.();
console.log(JSON.stringify({ tools, instructions: client.getInstructions(), version, results }));
await client.close();
