// node follow_in_node.js ADDRESS MODEL: runs follow.js in Node.js, for a model that has no textures.
import { readFileSync } from "node:fs";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { WebSocket } from "ws";
import { follow } from "./follow.js";

const model = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync(process.argv[3])).buffer, "");
const { update } = await follow(process.argv[2], model, "model", { WebSocket });
setInterval(update, 50);
