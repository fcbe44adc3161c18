// node duel_rules_test.js PORT: plays the duel's game server without its page, to test what it refuses.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "posecast";
import { WebSocket } from "ws";

const address = `ws://127.0.0.1:${process.argv[2]}`;
const AT_THE_BOT = { y: Math.SQRT1_2, w: Math.SQRT1_2 };

/** Starts a round, in which the player is at X = -3, and the bot at X = 3. */
async function join() {
  const game = new WebSocket(`${address}/game`, { origin: "http://localhost" });
  const round = JSON.parse((await once(game, "message"))[0]);
  const hits = [];
  game.on("message", (text) => hits.push(JSON.parse(text)));
  const player = await connect(address, round.world, { WebSocket });
  game.on("close", () => player.close());
  const wait = async (condition) => {
    for (player.advance(); !condition(); player.advance()) await sleep(10);
  };
  await wait(() => player.characters.length === 2);
  const send = (input) => {
    const still = { tick: player.moment.toTick + 3, seen: player.moment, forward: 0, sideways: 0, facing: AT_THE_BOT };
    game.send(JSON.stringify({ ...still, ...input }));
  };
  const waitTicks = (ticks, start = player.moment.toTick) => wait(() => player.moment.toTick >= start + ticks);
  const hitsOn = (victim, type = "hit") => hits.filter((hit) => hit.victim === victim && hit.type === type);
  return { game, round, player, send, wait, waitTicks, hitsOn };
}

const shotFrom = (x) => ({ origin: { x, y: 1.2, z: 0 }, direction: { x: 1, y: 0, z: 0 } });

test("a malformed input, or a flood of inputs, ends the game", async () => {
  const wrongs = [{ forward: 9 }, { facing: { y: 3, w: 0 } }, { tick: 1e9 }, { seen: null }, { shot: { origin: "" } }];
  wrongs.push({ foe: { x: "near" } }, { vault: 2 });
  for (const inputs of [...wrongs.map((wrong) => [wrong]), new Array(2000).fill({})]) {
    const { game, send } = await join();
    inputs.forEach((input) => send(input));
    assert.match((await once(game, "close")).join(), /^1008,.*(not a valid input|too many inputs)/);
  }
});

test("a page of another origin cannot join", async () => {
  const [error] = await once(new WebSocket(`${address}/game`, { origin: "http://game.invalid" }), "error");
  assert.match(error.message, /401/);
});

test("a shot hits only from the pistol's place, in its direction, and at its rate", async () => {
  for (const [input, expected] of [
    [{ shot: shotFrom(-2.5) }, 1],
    [{ shot: shotFrom(2) }, 0],
    [{ shot: shotFrom(-2.5), facing: { y: 0, w: 1 } }, 0],
  ]) {
    const { game, round, send, waitTicks, hitsOn } = await join();
    for (let i = 0; i < 20; ++i) send(input);
    await waitTicks(20);
    assert.equal(hitsOn(round.enemy).length, expected, JSON.stringify(input));
    game.close();
  }
});

test("a shot of a player who lags too much is tested as far back as is allowed", async () => {
  const { game, round, player, send, waitTicks, hitsOn } = await join();
  const seen = player.moment;
  await waitTicks(40);
  send({ shot: shotFrom(-2.5), seen, tick: 0 });
  await waitTicks(20);
  assert.equal(hitsOn(round.enemy).length, 1);
  game.close();
});

test("a fighter vaults the wall only from near it, and cannot walk through it", async () => {
  const { game, round, player, send, wait, waitTicks } = await join();
  const me = player.find(round.me);
  const towards = (x, z) => {
    const half = Math.atan2(x - me.position[0], z - me.position[2]) / 2;
    return { y: Math.sin(half), w: Math.cos(half) };
  };
  send({ forward: 1, facing: towards(-3, 9) });
  await wait(() => me.position[2] > 1.5);
  send({ vault: -1 });
  await waitTicks(10);
  assert.notEqual(me.state, "vault");

  send({ forward: 1, facing: towards(0, -2.5) });
  await wait(() => me.position[2] < -1.9);
  send({ forward: 0.5, facing: { y: 1, w: 0 } });
  await waitTicks(20);
  assert.ok(me.position[2] > -2.35, `it is at ${me.position}`);
  send({ vault: -1 });
  await wait(() => me.state === "vault");
  await wait(() => me.state !== "vault");
  assert.ok(me.position[2] < -3.3 && Math.abs(me.position[1]) < 0.01, `it is at ${me.position}`);
  game.close();
});

test("a shot is tested where the bot was seen, and a roll dodges the bot's", async () => {
  const { game, round, player, send, wait, waitTicks, hitsOn } = await join();
  // The bot wakes, and steps aside from the line of this first shot.
  send({ forward: 0.01 });
  const bot = player.find(round.enemy);
  await wait(() => Math.abs(bot.position[2]) > 0.5);
  const [x, , z] = bot.position;
  const [seen, length] = [player.moment, Math.hypot(x + 3, z)];
  const shot = { origin: { x: -3, y: 1.2, z: 0 }, direction: { x: (x + 3) / length, y: 0, z: z / length } };
  await waitTicks(6);
  send({ shot, seen });
  await waitTicks(12);
  assert.equal(hitsOn(round.enemy).length, 1);

  // Rolling straight at the bot keeps the player in its line of fire.
  while (hitsOn(round.me, "dodge").length === 0) {
    const me = player.find(round.me);
    assert.ok(me?.parameter("health") > 0, "every attack of the round has hurt");
    const half = Math.atan2(bot.position[0] - me.position[0], bot.position[2] - me.position[2]) / 2;
    send({ roll: true, facing: { y: Math.sin(half), w: Math.cos(half) } });
    await waitTicks(2);
  }
  game.close();
});
