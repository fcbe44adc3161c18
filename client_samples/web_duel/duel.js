// The rules of a duel. Posecast moves the fighters and finds the hits, and this decides what they cost.
import { Bot } from "./bot.js";
import { commandsFor, headingOf, MUZZLE_HEIGHT, TICK_RATE } from "./input.js";
import { clearOfWall, isNearWall, WALL } from "./wall.js";

const DAMAGE = { sword: 30, pistol: 10, head: 20 };
const NEAREST = 1; // Fighters are kept this many metres apart, since a blade would swing over one who was nearer.
const MOST_LAG_TICKS = 0.5 * TICK_RATE; // A player cannot hit what it saw longer ago than this.
const MOST_LEAD_TICKS = 2 * TICK_RATE;
const MOST_INPUTS_A_SECOND = 150;
const TICKS_DOWN = 2.5 * TICK_RATE; // The loser of a round lies on the ground for this long, and then gets up.
const TICKS_BETWEEN_ROUNDS = 5 * TICK_RATE;

const isWithin = (most) => (number) => typeof number === "number" && Math.abs(number) <= most;
const isUnit = (...parts) => parts.every(isWithin(2)) && Math.abs(Math.hypot(...parts) - 1) < 1e-3;
const isTick = (tick) => Number.isSafeInteger(tick) && tick >= 0;

/** Returns whether a message from the page, which may be anything, is an input that an honest page could send. */
function isInput(message) {
  const { tick, forward, sideways, facing, seen, shot, foe, vault } = message ?? {};
  const { origin: from, direction: along } = shot ?? {};
  return (
    [tick, seen?.fromTick, seen?.toTick].every(isTick) &&
    isWithin(10)(seen.fraction) &&
    [forward, sideways].every(isWithin(1)) &&
    (facing || shot ? isUnit(facing?.y, facing?.w) : true) &&
    (!foe || [foe.x, foe.z].every(isWithin(1e6))) &&
    (!vault || vault === 1 || vault === -1) &&
    (!shot || ([from?.x, from?.y, from?.z].every(isWithin(1e6)) && isUnit(along?.x, along?.y, along?.z)))
  );
}

/** Returns whether a ray could come from the fighter's pistol: from near its chest, and about the way that it faces. */
function canShoot({ placement: { position } }, { facing, shot: { origin, direction } }) {
  const heading = headingOf(facing);
  const distance = Math.hypot(origin.x - position.x, origin.y - MUZZLE_HEIGHT, origin.z - position.z);
  return distance < 1.2 && direction.x * Math.sin(heading) + direction.z * Math.cos(heading) > 0.7;
}

/** Returns where a fighter who has walked or lunged into its enemy is put back to, or undefined if it has not. */
function clearOfEnemy({ state, placement: { position } }, { health, placement: { position: enemy } }) {
  const distance = Math.hypot(position.x - enemy.x, position.z - enemy.z);
  if (state === "stand" || state === "roll" || health === 0 || distance === 0 || distance > NEAREST - 1e-3)
    return undefined;
  const along = (axis) => enemy[axis] + ((position[axis] - enemy[axis]) * NEAREST) / distance;
  return { x: along("x"), y: position.y, z: along("z") };
}

export class Duel {
  #call; // Calls a method of Posecast's ControlService, for this duel's world.
  #tell; // Sends a message to the page.
  #fighters = []; // The player's, and then the bot's.
  #bot;
  #score = [0, 0];
  #tick = 0;
  #endedAt; // The tick on which the round was won, until the next one starts.
  #inputsLeft = MOST_INPUTS_A_SECOND;

  constructor(call, tell) {
    this.#call = call;
    this.#tell = tell;
  }

  async startRound() {
    await this.#call("Despawn", { characters: this.#fighters.map(({ id }) => id) });
    await this.#call("SetObstacles", {
      set: [{ name: "wall", placement: { position: WALL.centre }, halfExtents: WALL.halfExtents }],
    });
    const placements = [
      { position: { x: -3, y: 0, z: 0 }, rotation: { y: Math.SQRT1_2, w: Math.SQRT1_2 } },
      { position: { x: 3, y: 0, z: 0 }, rotation: { y: -Math.SQRT1_2, w: Math.SQRT1_2 } },
    ];
    const { characters: ids } = await this.#call("Spawn", {
      characters: placements.map((placement) => ({ graph: "duelist", placement })),
    });
    // The page predicts the character that it owns.
    await this.#call("SetView", { subscriber: "player", rule: { owned: [ids[0]] } });
    this.#fighters = ids.map((id, index) => ({ id, placement: placements[index], health: 100, state: "stand" }));
    this.#bot = this.#endedAt = undefined;
    this.#tell({ type: "round", me: ids[0], enemy: ids[1], score: this.#score });
  }

  /** Takes a message from the page. It throws if no honest page would have sent that. */
  async receive(input) {
    if (!isInput(input) || input.tick > this.#tick + MOST_LEAD_TICKS) throw new Error("That is not a valid input.");
    if (--this.#inputsLeft < 0) throw new Error("There are too many inputs.");
    // The bot waits for the player's first move.
    if (input.forward || input.sideways || input.roll || input.swing || input.shot) this.#bot ??= new Bot();
    if (this.#fighters.length > 0) await this.#act(this.#fighters[0], input);
  }

  /** Takes the report of a tick. */
  async tick({ tick, movements, events, stateChanges, strikes }) {
    this.#tick = tick;
    this.#inputsLeft = Math.min(this.#inputsLeft + MOST_INPUTS_A_SECOND / TICK_RATE, 5 * MOST_INPUTS_A_SECOND);
    for (const fighter of this.#fighters) {
      const isOwn = ({ character }) => character === fighter.id;
      fighter.placement = movements.find(isOwn)?.placement ?? fighter.placement;
      fighter.state = stateChanges.findLast((each) => isOwn(each) && each.machine === "main")?.to ?? fighter.state;
      // Only the graph fires the pistol, so no page can shoot faster than it allows, or in the middle of a roll.
      if (events.some((event) => isOwn(event) && event.name === "bang")) await this.#fire(fighter);
      for (const { hit } of strikes.filter(({ attacker }) => attacker === fighter.id)) {
        await this.#wound(fighter, "sword", hit);
      }
      const enemy = this.#fighters.find((other) => other !== fighter);
      const position =
        fighter.health > 0 &&
        fighter.state !== "vault" &&
        (clearOfWall(fighter.placement.position) ?? clearOfEnemy(fighter, enemy));
      if (position) await this.#send(fighter, [{ place: { position } }]);
      if (fighter.health === 0 && tick === this.#endedAt + TICKS_DOWN) await this.#send(fighter, [{ align: 0.3 }]);
    }
    const [player, bot] = this.#fighters;
    if (this.#bot) await this.#act(bot, this.#bot.decide(bot, player));
    if (tick >= this.#endedAt + TICKS_BETWEEN_ROUNDS) await this.startRound();
  }

  /** Runs an input on the tick that the page ran it on. The bot's has no tick, and so is for the next. */
  async #act(fighter, input) {
    const { tick, seen } = input;
    const vault = isNearWall(fighter.placement.position) && input.vault;
    const commands = fighter.health > 0 ? commandsFor({ ...input, vault }) : [];
    // This mark tells the page that its input has arrived, even if it was refused.
    if (tick) commands.push({ input: tick });
    const seenTick = seen && seen.fromTick + (seen.toTick - seen.fromTick) * seen.fraction;
    const lag = seen ? Math.max(tick, this.#tick) - seenTick : 0;
    if (input.shot && lag <= MOST_LAG_TICKS) fighter.trigger = { ...input, when: { moment: seen } };
    else if (input.shot) fighter.trigger = { ...input, when: { secondsAgo: MOST_LAG_TICKS / TICK_RATE } };
    if (input.swing) {
      // The blade meets its victim where the attacker sees the victim, which is `lag` ticks in the past.
      const lagSeconds = Math.min(Math.max(lag, 0), MOST_LAG_TICKS) / TICK_RATE;
      const blade = { name: "sword", window: "blade", fromSocket: "hilt", toSocket: "tip", radius: 0.08 };
      commands.push({ wield: { ...blade, lagSeconds, filter: { blockedByObstacles: true } } });
    }
    await this.#send(fighter, commands, tick);
  }

  /** Tests the shot that pulled the fighter's trigger, at the moment that the fighter was seeing. */
  async #fire(fighter) {
    const input = fighter.trigger;
    fighter.trigger = undefined;
    if (!input || !canShoot(fighter, input)) return;
    const ray = { origin: input.shot.origin, direction: input.shot.direction, length: 30, radius: 0.05 };
    const query = { ray, when: input.when, filter: { ignore: [fighter.id], blockedByObstacles: true } };
    // A moment that Posecast refuses has no hits, so it is a miss.
    const [{ hits, explanation }] = (await this.#call("FindHits", { queries: [query], explain: true })).answers;
    if (hits.length > 0) return this.#wound(fighter, "pistol", hits[0]);
    if (explanation?.reason === "REASON_OBSTACLE") this.#tell({ type: "ricochet", point: explanation.point });
  }

  async #wound(attacker, weapon, { character, group, point, windows }) {
    const victim = this.#fighters.find(({ id }) => id === character);
    if (!victim || this.#endedAt) return;
    // A hit has the windows that its victim had open at the time that the attacker saw.
    if (windows.includes("invulnerable")) return this.#tell({ type: "dodge", victim: victim.id });
    const damage = DAMAGE[weapon === "pistol" && group === "head" ? "head" : weapon];
    this.#tell({ type: "hit", weapon, victim: victim.id, point, damage });

    victim.health = Math.max(victim.health - damage, 0);
    const commands = [
      { set: { name: "health", value: { floatValue: victim.health } } },
      { set: { name: "hit", value: { boolValue: true } } },
    ];
    if (victim.health === 0) {
      const heading = headingOf(attacker.placement.rotation);
      commands.push(...commandsFor({ forward: 0, sideways: 0 }));
      commands.push({ startRagdoll: { impulse: { x: 140 * Math.sin(heading), z: 140 * Math.cos(heading) }, point } });
      ++this.#score[this.#fighters.indexOf(attacker)];
      this.#endedAt = this.#tick;
      this.#tell({ type: "end", winner: attacker.id, score: this.#score });
    }
    await this.#send(victim, commands);
  }

  async #send({ id }, commands, tick) {
    const { results } = await this.#call("SendCommands", { characters: [{ character: id, commands, tick }] });
    if (results[0].code !== 0) throw new Error(results[0].message);
  }
}
