// Times Posecast and three.js's AnimationMixer on the same blend of the same characters. docs/web.md gives the method.
import { connect, createPlayer } from "posecast";
import { CharacterGroup } from "posecast/three";
import { AnimationMixer, Group } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

const WARM_UP_ROUNDS = 3;
const PICTURES_A_ROUND = 30;
const PICTURES_A_FRAME = 2;

const print = (record) => console.log(JSON.stringify(record));
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const settings = JSON.parse(new URLSearchParams(location.search).get("settings"));
const gltf = await new GLTFLoader().loadAsync(settings.model);

/** Returns the messages of a real stream, for each of its frames. The test steps the world when a frame has arrived. */
async function record() {
  const frames = [[]];
  class RecordingSocket extends WebSocket {
    constructor(url) {
      super(url);
      this.addEventListener("message", ({ data }) => frames.at(-1).push(data));
    }
  }
  const player = await connect(settings.address, "arena", { encoding: settings.encoding, WebSocket: RecordingSocket });
  for (let tick = settings.firstTick; frames.length <= settings.frames; ++tick) {
    while (!player.skipToTick(tick)) await new Promise((resolve) => setTimeout(resolve));
    if (player.characters.some(({ tier }) => tier !== 0)) throw new Error("a character is not in the finest tier");
    frames.push([]);
    print({ is: "frame" });
  }
  player.close();
  return frames;
}

/** Each of these two returns a group of characters, and a function that poses them for the next picture. */
async function startPosecast(frames) {
  let picture = 0;
  const player = await createPlayer("arena", { encoding: settings.encoding, send() {}, clock: () => picture / 60 });
  player.advance(); // This starts the subscription, which the first recorded message answers.
  const group = new CharacterGroup(player, { model: gltf });
  const pose = () => {
    if (picture % PICTURES_A_FRAME === 0) for (const message of frames.shift()) player.receive(message);
    group.advance();
    ++picture;
  };
  return { group, pose };
}

function startMixers() {
  const group = new Group();
  const mixers = settings.characters.map(({ mix, rate }) => {
    const mixer = new AnimationMixer(clone(gltf.scene));
    const [first, second] = settings.clips.map((name) =>
      mixer.clipAction(gltf.animations.find((c) => c.name === name)),
    );
    first.setEffectiveWeight(1 - mix).play();
    second.setEffectiveWeight(mix).play();
    mixer.timeScale = rate;
    group.add(mixer.getRoot());
    return mixer;
  });
  return { group, pose: () => mixers.forEach((mixer) => mixer.update(1 / 60)) };
}

/** Returns the milliseconds of one picture's posing, and of its posing and its world matrices together. */
function timeRound({ group, pose }) {
  const listRotations = () =>
    group.children
      .map((each) => each.getObjectsByProperty("isBone", true))
      .map((bones) => bones.flatMap((bone) => bone.quaternion.toArray()).join());
  const before = listRotations();
  const start = performance.now();
  let posing = 0;
  for (let picture = 0; picture < PICTURES_A_ROUND; ++picture) {
    posing -= performance.now();
    pose();
    posing += performance.now();
    group.updateMatrixWorld();
  }
  const whole = performance.now() - start;
  const moved = listRotations().filter((rotations, index) => rotations !== before[index]);
  if (moved.length !== settings.characters.length) throw new Error(`only ${moved.length} characters have moved`);
  return [posing / PICTURES_A_ROUND, whole / PICTURES_A_ROUND];
}

const sides = [await startPosecast(await record()), startMixers()];
const rounds = [];
while (rounds.length < (settings.frames * PICTURES_A_FRAME) / PICTURES_A_ROUND) rounds.push(sides.map(timeRound));
rounds.splice(0, WARM_UP_ROUNDS);
const [posing, whole] = [0, 1].map((part) => ({
  posecast: median(rounds.map(([ours]) => ours[part])),
  mixer: median(rounds.map(([, theirs]) => theirs[part])),
  ratio: median(rounds.map(([ours, theirs]) => ours[part] / theirs[part])),
}));
print({ is: "result", posing, whole });
