// Says where the tests find the build's programs and its demo project.
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const build = process.env.POSECAST_BUILD ?? fileURLToPath(new URL("../../build", import.meta.url));
export const program = join(build, "bin/posecast");
export const demo = join(build, "share/posecast/demo");
export const python = process.env.POSECAST_PYTHON ?? "/usr/bin/python3";
