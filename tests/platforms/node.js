// node node.js BUILD PROGRAM RECORDING: prints a replay's transcript. It runs in a project that has installed the
// package, and BUILD is "watching" or "predicting". With only BUILD, it lists what that build exports.
import { readFileSync } from "node:fs";
import { load, replay } from "./web.js";

const [build, program, recording] = process.argv.slice(2);
const library = await load(build);
process.stdout.write(
  program ? await replay(library, readFileSync(program), readFileSync(recording)) : Object.keys(library).join("\n"),
);
