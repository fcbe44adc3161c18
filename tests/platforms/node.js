// node node.js ENTRY PROGRAM RECORDING: prints a replay's transcript. It runs in a project that has installed the
// package, and ENTRY is one of the package's entry points. With only ENTRY, it lists what that entry point has.
import { readFileSync } from "node:fs";
import { replay } from "./web.js";

const [entry, program, recording] = process.argv.slice(2);
const library = await (await import(entry)).load();
process.stdout.write(
  program ? await replay(library, readFileSync(program), readFileSync(recording)) : Object.keys(library).join("\n"),
);
