// node --expose-gc api_test.js ADDRESS TOKEN: tests the package's calls against a real server that takes tokens.
//
// In the world "arena", 200 duelists stand 2 m apart along X, with game ids from 2^63 up. All run on the spot, and the
// first also rolls. The token is a viewer's, and its subject owns the second.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, createPlayer } from "posecast";
import { connect as connectPredicting } from "posecast/prediction";
import { CharacterGroup } from "posecast/three";
import { Bone, Matrix4, Quaternion, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { WebSocket } from "ws";

const [address, token] = process.argv.slice(2);
const loadModel = () => new GLTFLoader().parseAsync(new Uint8Array(readFileSync("public/mannequin.glb")).buffer, "");
const idsOf = (characters) => characters.map(({ id }) => id);

/** Advances the player until `condition` gives something, and returns that. */
async function until(player, condition) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(10)) {
    player.advance();
    const result = condition();
    if (result) return result;
  }
  assert.fail(`this never held: ${condition}`);
}

/** Defines a test that has a player which sees the first two characters. */
function testPlayer(name, body, open = connect) {
  test(name, async () => {
    const player = await open(address, "arena", { WebSocket, token, interest: { characters: [1, 2] } });
    try {
      await until(player, () => player.characters.length === 2);
      await body(player);
    } finally {
      player.close();
    }
  });
}

test("connect names the cause of each refusal", async () => {
  const refuses = (code, message, ...call) =>
    assert.rejects(connect(...call), { name: "PosecastError", code, message });
  const options = { WebSocket, token };
  if (!globalThis.WebSocket) await refuses("FAILED_PRECONDITION", /package 'ws'/, address, "arena");
  await refuses("INVALID_ARGUMENT", /like ws:/, "localhost:7422", "arena", options);
  await refuses("INVALID_ARGUMENT", /no user or query/, `${address}/?token=secret`, "arena", options);
  await refuses("INVALID_ARGUMENT", /world's name/, address, "", options);
  await refuses("INVALID_ARGUMENT", /'encoding'/, address, "arena", { ...options, encoding: "best" });
  await refuses("INVALID_ARGUMENT", /'maxDelaySeconds'/, address, "arena", { ...options, maxDelaySeconds: NaN });
  await refuses("UNAUTHENTICATED", /token/, address, "arena", { WebSocket });
  await refuses("NOT_FOUND", /nowhere/, address, "nowhere", options);
  await refuses("UNAVAILABLE", /404/, `${address}/wrong`, "arena", options);
  await refuses("FAILED_PRECONDITION", /'wasmUrl'/, address, "arena", {
    ...options,
    wasmUrl: new URL("missing.wasm", import.meta.url),
  });
  await assert.rejects(connect(address, "arena", { ...options, signal: AbortSignal.abort() }), { name: "AbortError" });
});

test("a token goes beyond loopback only with TLS, or if that is asked for", async () => {
  // This class records the URL that it is given, and connects to the test's own server instead.
  const urls = [];
  class Redirected extends WebSocket {
    constructor(url) {
      super(`${address}/worlds/arena`);
      urls.push(url);
    }
  }
  const options = { WebSocket: Redirected, token, interest: { characters: [] } };
  for (const host of ["game.invalid", "127.0.0.1.invalid", "localhost.invalid"]) {
    await assert.rejects(connect(`ws://${host}`, "arena", options), { message: /without TLS/ });
  }
  assert.deepEqual(urls, []);
  (await connect("wss://game.invalid/posecast/", "arena", options)).close();
  (await connect("ws://game.invalid", "arena", { ...options, insecure: true })).close();
  assert.deepEqual(urls, ["wss://game.invalid/posecast/worlds/arena", "ws://game.invalid/worlds/arena"]);
});

testPlayer("a character has its ids, its place and its exposed values", async (player) => {
  const character = player.find(2);
  assert.equal(character.gameId, 2n ** 63n + 1n);
  assert.ok(new Vector3(...character.position).distanceTo(new Vector3(2, 0, 0)) < 0.002);
  assert.equal(character.rig.name, "duelist");
  assert.equal(character.rig, player.find(1).rig);
  assert.deepEqual(
    [character.state, character.stateOf("pistol"), character.stateOf("none")],
    ["move", "aim", undefined],
  );
  assert.deepEqual([character.parameter("health"), character.parameter("sideways")], [100, undefined]);
});

testPlayer("the three forms of a pose, and a socket, agree with the rig", async (player) => {
  const character = player.find(2);
  const { joints, bindings, sockets } = character.rig;
  const toMatrix = (numbers, at = 0) => {
    const [position, scale] = [at, at + 7].map((start) => new Vector3().fromArray(numbers, start));
    return new Matrix4().compose(position, new Quaternion().fromArray(numbers, at + 3), scale);
  };
  const assertNear = (actual, expected) => expected.forEach((each, i) => assert.ok(Math.abs(actual[i] - each) < 1e-3));
  const matrices = [];
  for (const [index, { parent }] of joints.entries()) {
    matrices.push(toMatrix(character.localPose, 10 * index).premultiply(matrices[parent] ?? new Matrix4()));
  }
  assertNear(
    character.jointMatrices,
    matrices.flatMap(({ elements }) => elements),
  );
  const skinning = bindings.map(({ joint, inverseBind }) =>
    new Matrix4().fromArray(inverseBind).premultiply(matrices[joint]),
  );
  assertNear(
    character.skinningMatrices,
    skinning.flatMap(({ elements }) => elements),
  );

  const { joint, offset } = sockets.find(({ name }) => name === "muzzle");
  const muzzle = new Vector3(...offset).applyMatrix4(matrices[joint]).add(new Vector3(...character.position));
  assertNear(character.socket("muzzle").position, muzzle.toArray());
  assert.throws(() => character.socket("hat"), { code: "NOT_FOUND", message: /'hat'/ });
});

testPlayer("an interest brings arrivals, and poses survive the memory's growth", async (player) => {
  const [entered, left] = [[], []];
  player.on("enter", (character) => entered.push(character));
  player.on("leave", (character) => left.push(character));
  const [first, second] = player.characters;
  const early = second.localPose;
  assert.equal(early.buffer.byteLength, player.statistics().memoryBytes);
  assert.equal(second.localPose, early);

  assert.throws(() => player.setInterest({ radius: -1 }), { code: "INVALID_ARGUMENT" });
  assert.throws(() => player.setInterest({ characters: [1.5] }), { message: /'characters'/ });
  assert.throws(() => player.setInterest({ around: "1" }), { message: /not the string '1'/ });
  assert.throws(() => player.setInterest({ center: [6, 0, 0] }), { message: /no 'center'.*centre/ });
  player.setInterest({ centre: [6, 0, 0], radius: 4.5 });
  await until(player, () => left.length > 0);
  assert.deepEqual([idsOf(entered), idsOf(left), idsOf(player.characters)], [[1, 2, 3, 4, 5, 6], [1], [2, 3, 4, 5, 6]]);
  assert.throws(() => first.localPose, { code: "NOT_FOUND", message: /left the view/ });

  // The player must copy this list of 8 MB, and refuses it afterwards.
  assert.throws(() => player.setInterest({ characters: new Array(1e6).fill(1), radius: -1 }));
  assert.equal(early.length, 0);
  assert.equal(second.localPose.length, 10 * second.rig.joints.length);
  assert.ok(Math.abs(Math.hypot(...second.localPose.subarray(13, 17)) - 1) < 1e-3);
});

testPlayer("each window begins and ends once, also across a reconnection", async (player) => {
  const [phases, states] = [[], []];
  const note = ({ phase }) => phases.push(phase);
  const remove = player.onWindow("invulnerable", { begin: note, end: note });
  player.on("connection", (state) => states.push(state));
  await until(player, () => phases.length === 1);
  assert.ok(player.windows().some(({ begin }) => begin.name === "invulnerable" && begin.character === 1));
  player.reconnect();
  await until(player, () => phases.length >= 4);
  remove();
  assert.deepEqual(phases.slice(0, 4), ["begin", "end", "begin", "end"]);
  assert.equal(player.statistics().reconnections, 1);

  player.setToken("not.a.token");
  await until(player, () => player.connection === "ended");
  assert.deepEqual(states, ["reconnecting", "connected", "ended"]);
  assert.equal(player.error.code, "UNAUTHENTICATED");
});

test("a player without a socket plays what the game's own channel brings", async () => {
  const channel = new WebSocket(`${address}/worlds/arena`);
  await new Promise((resolve) => channel.on("open", resolve));
  const options = { token, encoding: "recipes", interest: { characters: [2] }, send: (bytes) => channel.send(bytes) };
  const player = await createPlayer("arena", options);
  channel.on("message", (message) => player.receive(message));
  const sides = new Set();
  player.onCue("step", ({ payload }) => sides.add(payload.side));
  await until(player, () => sides.size === 2 && player.characters.length === 1);
  assert.deepEqual([...sides].sort(), ["left", "right"]);
  assert.ok(player.statistics().clipBytes > 0);
  player.receive(new Uint8Array([255, 255]));
  assert.deepEqual([player.connection, player.error.code], ["ended", "DATA_LOSS"]);
  channel.close();
});

testPlayer(
  "a predicted event fires at once, and is retracted if the server never gets its input",
  async (player) => {
    await until(player, () => player.predictionStatus(2).isActive);
    assert.equal(player.predictionStatus(1).error.code, "NOT_FOUND");
    assert.throws(() => player.predict(2, [{ set: { name: "fly", value: true } }]), { message: /'fly'/ });
    assert.throws(() => player.predict(2, { rate: 1 }), { message: /must be a list/ });
    const [fired, retracted] = [[], []];
    player.onEvent("bang", (event) => fired.push(event));
    player.on("retracted", (event) => retracted.push(event));
    const tick = player.predict(2, [{ set: { name: "shoot", value: { boolValue: true } } }]);
    player.advance();
    assert.deepEqual(
      fired.map((event) => [event.character, event.tick]),
      [[2, tick]],
    );
    await until(player, () => retracted.some((event) => event.name === "bang" && event.tick === tick));
  },
  connectPredicting,
);

testPlayer("a group chooses models by rig, warns of those that do not fit, and frees what it made", async (player) => {
  const [model, renamed] = [await loadModel(), await loadModel()];
  renamed.scene.getObjectByName("toe_l").userData.name = "claw";
  const warnings = [];
  const show = async (options) => {
    const group = new CharacterGroup(player, { ...options, onWarning: (message) => warnings.push(message) });
    await until(player, () => (group.update(), group.children.length === 2));
    return group;
  };
  const meshOf = (object) => object.getObjectByProperty("isSkinnedMesh", true);
  const disposed = [];
  const watch = (name, resource) => resource.addEventListener("dispose", () => disposed.push(name));

  const own = await show({ model: renamed, models: { duelist: model } });
  assert.equal(meshOf(own.find(1)).geometry, meshOf(model.scene).geometry);
  assert.notEqual(meshOf(own.find(1)).skeleton.bones[0], meshOf(own.find(2)).skeleton.bones[0]);
  const hidden = new CharacterGroup(player, { model, models: { duelist: null } });
  hidden.update();
  assert.deepEqual([hidden.children, warnings], [[], []]);

  // A game may go on from a bone's Euler angles, as it can after an AnimationMixer.
  const shin = own.find(2).getObjectByName("shin_l");
  const expected = shin.quaternion.clone().premultiply(new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), 0.5));
  shin.rotation.x += 0.5;
  assert.ok(shin.quaternion.angleTo(expected) < 0.002);

  assert.equal((await show({ model: renamed })).find(1).joint("claw").name, "toe_l");
  assert.match(
    warnings.splice(0).join("\n"),
    /'duelist': the rig lacks these bones: claw\n.*lacks these joints: toe_l/,
  );
  const servers = await show({ model: Object.assign(new Bone(), { name: "wheel" }) });
  assert.match(warnings.join(), /does not fit, so the server's mesh is shown: no joint/);
  const stranger = await loadModel();
  stranger.scene.traverse((node) => node.name !== "root" && (node.userData.name = `limb ${node.id}`));
  assert.notEqual(meshOf(await show({ model: stranger })).geometry, meshOf(stranger.scene).geometry);
  assert.match(warnings.at(-1), /must be another file/);
  assert.throws(() => new CharacterGroup(player, { model: model.scene.clone() }), { message: /SkeletonUtils/ });
  assert.throws(() => new CharacterGroup(player, model), { message: /no 'scene', but only model,/ });

  watch("own geometry", meshOf(model.scene).geometry);
  watch("server's geometry", meshOf(servers).geometry);
  watch("bone texture", meshOf(own.find(1)).skeleton.computeBoneTexture().boneTexture);
  player.setInterest({ characters: [2] });
  await until(player, () => (own.update(), own.children.length === 1));
  own.dispose();
  servers.dispose();
  assert.deepEqual([disposed, own.children], [["bone texture", "server's geometry"], []]);
});

testPlayer("posing 200 characters makes no garbage for any of them", async (player) => {
  const group = new CharacterGroup(player, { model: await loadModel() });
  player.setInterest({});
  await until(player, () => player.characters.length === 200);
  const bytesOfPictures = (count) => {
    globalThis.gc();
    const before = process.memoryUsage().heapUsed;
    for (let picture = 0; picture < count; ++picture) {
      player.advance();
      group.update();
      for (let i = 0; i < 200; ++i) assert.ok(player.characters[i].skinningMatrices && player.characters[i].state);
    }
    return (process.memoryUsage().heapUsed - before) / count;
  };
  // The engine boxes numbers until it has optimized the code. The smallest object for each character would take 3 KB.
  const samples = Array.from({ length: 30 }, () => bytesOfPictures(20));
  const bytes = samples.slice(-9).sort((a, b) => a - b)[4];
  console.log(`A picture allocates ${bytes} bytes.`);
  assert.ok(bytes < 1000, samples.join());
});
