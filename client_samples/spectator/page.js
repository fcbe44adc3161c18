// Shows any world with the meshes that its server has. Dragging turns the camera, and right-dragging moves it.
import { connect } from "posecast";
import { CharacterGroup } from "posecast/three";
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const SKY = 0xcfdbe8;

export const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
renderer.setPixelRatio(Math.min(window.devicePixelRatio, 2));
document.body.prepend(renderer.domElement);
const camera = new THREE.PerspectiveCamera(45, 1, 0.1, 1000);
camera.position.set(7, 5, 11);
const controls = new OrbitControls(camera, renderer.domElement);
Object.assign(controls, { maxPolarAngle: 1.55, screenSpacePanning: false });
controls.target.y = 0.8;
const resize = () => {
  renderer.setSize(window.innerWidth, window.innerHeight);
  camera.aspect = window.innerWidth / window.innerHeight;
  camera.updateProjectionMatrix();
};
window.addEventListener("resize", resize);
resize();

const scene = new THREE.Scene();
scene.background = new THREE.Color(SKY);
scene.fog = new THREE.Fog(SKY);
const sun = new THREE.DirectionalLight(0xfff2e0, 2.2);
sun.castShadow = true;
sun.shadow.mapSize.set(2048, 2048);
Object.assign(sun.shadow.camera, { left: -22, right: 22, top: 22, bottom: -22 });
const floor = new THREE.Mesh(
  new THREE.PlaneGeometry(400, 400, 20, 20).rotateX(-Math.PI / 2),
  new THREE.MeshLambertMaterial({ color: 0x8d9bab }),
);
floor.receiveShadow = true;
floor.add(new THREE.GridHelper(120, 60, 0x7c8998, 0x7c8998).translateY(0.005));
scene.add(sun, sun.target, floor, new THREE.HemisphereLight(0xffffff, 0x665f55, 1.6));

const form = document.querySelector("form");
const status = document.getElementById("status");
let player, nearest;
let attempts = 0;
export let crowd;

// The server sends those who are nearest to where the camera looks.
const interest = () => ({ centre: controls.target.toArray(), radius: 1e6, nearest });
controls.addEventListener("change", () => player?.setInterest(interest()));

function decorate(object) {
  let hasMesh = false;
  object.traverse((node) => (hasMesh = (node.castShadow = node.isMesh === true) || hasMesh));
  // A rig of motion capture has no mesh, so its bones are drawn instead.
  if (!hasMesh) scene.add((object.userData.bones = new THREE.SkeletonHelper(object)));
}

async function watch() {
  const { server, world, token, ...rest } = Object.fromEntries(new FormData(form));
  const attempt = ++attempts;
  player?.close();
  crowd?.dispose();
  player = crowd = undefined;
  nearest = Number(rest.nearest);
  status.textContent = "Connecting…";
  try {
    // Without a server, the stream comes from the page's own address, which passes it on.
    const connected = await connect(server || `ws://${location.host}`, world, { token, interest: interest() });
    if (attempt !== attempts) return connected.close();
    player = connected;
  } catch (error) {
    if (attempt === attempts) status.textContent = error.message;
    return;
  }
  const onRemove = ({ userData }) => userData.bones?.removeFromParent().dispose();
  scene.add((crowd = new CharacterGroup(player, { onAdd: decorate, onRemove })));
  history.replaceState(null, "", `?${new URLSearchParams({ ...(server && { server }), world, nearest })}`);
}

// The address can fill in every field but the token, which must stay out of the browser's history.
const query = new URLSearchParams(location.search);
for (const name of ["server", "world", "nearest"])
  form.elements[name].value = query.get(name) ?? form.elements[name].value;
form.addEventListener("submit", (event) => {
  event.preventDefault();
  watch();
});
if (form.checkValidity()) watch();

let last = {};
setInterval(() => {
  if (!player) return;
  const { bytes, delaySeconds } = player.statistics();
  const kilobytes = (bytes - (last.player === player ? last.bytes : 0)) / 1000;
  last = { player, bytes };
  const figures = `${player.characters.length} characters · ${kilobytes.toFixed(0)} KB/s · ${Math.round(1000 * delaySeconds)} ms of delay`;
  status.textContent = player.connection === "connected" ? figures : (player.error?.message ?? "Reconnecting…");
}, 1000);

renderer.setAnimationLoop(() => {
  crowd?.advance();
  controls.update();
  const { x, z } = controls.target;
  floor.position.set(2 * Math.round(x / 2), 0, 2 * Math.round(z / 2));
  sun.target.position.copy(floor.position);
  sun.position.set(floor.position.x - 12, 25, floor.position.z + 14);
  Object.assign(scene.fog, { near: controls.getDistance(), far: controls.getDistance() + 45 });
  renderer.render(scene, camera);
});
