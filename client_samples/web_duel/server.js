// The game server. Each page that connects gets a world of its own, and a duel in it.
//
//   node server.js POSECAST_ADDRESS PROTO_FOLDER
//
// It has no accounts, so it serves only this machine. A real game would give each player a token (docs/access.md).
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { promisify } from "node:util";
import { WebSocketServer } from "ws";
import { Duel } from "./duel.js";
import { TICK_RATE } from "./input.js";

const MOST_DUELS = 8;

const [address, protoFolder] = process.argv.slice(2);
const protos = loadSync("posecast/v1/control.proto", {
  includeDirs: [protoFolder],
  longs: Number,
  enums: String,
  defaults: true,
});
const { ControlService } = grpc.loadPackageDefinition(protos).posecast.v1;
const control = new ControlService(address, grpc.credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });

async function host(socket, world) {
  const call = (method, request) => promisify(control[method]).call(control, { world, ...request });
  const duel = new Duel(call, (message) => socket.send(JSON.stringify({ world, ...message })));

  // The duel does one thing at a time, so its calls reach Posecast in order. Any error ends it.
  let queue = call("CreateWorld", { tickRate: TICK_RATE, exposedParameters: ["health"] });
  const fail = (error) => socket.close(1008, error.message.replace(/[^ -~]/g, "?").slice(0, 120));
  const enqueue = (work) => (queue = queue.then(() => socket.readyState === socket.OPEN && work()).catch(fail));

  let reports;
  enqueue(() => {
    reports = control.FollowTicks({ world }).on("error", fail);
    reports.on("data", ({ report }) => enqueue(() => (report ? duel.tick(report) : duel.startRound())));
  });
  socket.on("message", (text) => enqueue(() => duel.receive(JSON.parse(text))));
  socket.on("error", fail);
  await new Promise((resolve) => socket.on("close", resolve));
  await queue;
  reports?.cancel();
  await call("DeleteWorld");
}

// A browser lets any page connect to this machine, so the page's origin is checked.
const verifyClient = ({ origin }) =>
  server.clients.size < MOST_DUELS && /^http:\/\/(localhost|127\.0\.0\.1)(:\d+)?$/.test(origin);
const server = new WebSocketServer({ host: "127.0.0.1", port: 0, maxPayload: 1024, verifyClient });
let duels = 0;
server.on("connection", (socket) => host(socket, `duel-${++duels}`).catch(console.error));
server.on("listening", () => console.log(`The game server is on ws://127.0.0.1:${server.address().port}`));
