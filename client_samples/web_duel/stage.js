// The arena, the camera and the effects. This is plain three.js, and knows nothing of Posecast.
import * as THREE from "three";
import { WALL } from "./wall.js";

const NIGHT = 0x141a26;
const CAMERA_OFFSET = new THREE.Vector3(0, 0.62, 0.78);

export const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
renderer.setPixelRatio(Math.min(window.devicePixelRatio, 2));
document.body.prepend(renderer.domElement);
export const camera = new THREE.PerspectiveCamera(38, 1, 0.5, 100);
const resize = () => {
  renderer.setSize(window.innerWidth, window.innerHeight);
  camera.aspect = window.innerWidth / window.innerHeight;
  camera.updateProjectionMatrix();
};
window.addEventListener("resize", resize);
resize();

export const scene = new THREE.Scene();
scene.background = new THREE.Color(NIGHT);
scene.fog = new THREE.Fog(NIGHT, 10, 26);
const sun = new THREE.DirectionalLight(0xffe9cf, 2.6);
sun.castShadow = true;
sun.shadow.mapSize.set(1024, 1024);
Object.assign(sun.shadow.camera, { left: -8, right: 8, top: 8, bottom: -8 });
scene.add(sun, sun.target, new THREE.HemisphereLight(0xb5ccff, 0x30281f, 1.5));

// The floor has no edge: it follows the camera.
const tiles = new THREE.DataTexture(
  new Uint8Array([255, 222, 222, 255].flatMap((grey) => [grey, grey, grey, 255])),
  2,
  2,
);
Object.assign(tiles, { wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping, needsUpdate: true });
tiles.repeat.set(20, 20);
const addFlat = (geometry, options, height) => {
  const mesh = new THREE.Mesh(geometry.rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial(options));
  mesh.receiveShadow = true;
  mesh.position.y = height;
  scene.add(mesh);
  return mesh;
};
const floor = addFlat(new THREE.PlaneGeometry(60, 60, 10, 10), { color: 0x47536b, map: tiles }, 0);
for (const radius of [1, 4.5]) addFlat(new THREE.RingGeometry(radius, radius + 0.08, 64), { color: 0xc9a45c }, 0.005);

const wall = new THREE.Mesh(new THREE.BoxGeometry(2, 2, 2), new THREE.MeshLambertMaterial({ color: 0x8a8f9c }));
wall.position.copy(WALL.centre);
wall.scale.copy(WALL.halfExtents);
wall.castShadow = wall.receiveShadow = true;
scene.add(wall);

// The fighters of one side share their materials from round to round.
const outfits = [new Map(), new Map()];

/** Gives a fighter shadows, and its side's colour. */
export function dress(fighter, isMine) {
  const outfit = outfits[Number(isMine)];
  fighter.traverse((mesh) => {
    if (!mesh.isMesh) return;
    if (!outfit.has(mesh.material)) {
      const material = mesh.material.clone();
      material.color.multiply(new THREE.Color(isMine ? 0x8cc8ff : 0xff9078));
      outfit.set(mesh.material, material);
    }
    mesh.material = outfit.get(mesh.material);
    mesh.castShadow = true;
  });
}

/** Returns the point at this height that is under the cursor. */
export function pointUnder(cursor, height) {
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(cursor, camera);
  return raycaster.ray.intersectPlane(new THREE.Plane(scene.up, -height), new THREE.Vector3());
}

// An effect is a glowing mesh that grows and fades.
const effects = new Set();

function addEffect(geometry, color, position, seconds, growth = 0) {
  const look = {
    color,
    transparent: true,
    depthWrite: false,
    blending: THREE.AdditiveBlending,
    side: THREE.DoubleSide,
  };
  const mesh = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ ...look, forceSinglePass: true }));
  mesh.position.copy(position);
  effects.add({ mesh, seconds, growth, start: performance.now() });
  scene.add(mesh);
  return mesh;
}
// This one never fades, so that the renderer keeps the effects' shader instead of compiling it for each.
addEffect(new THREE.RingGeometry(), 0, scene.position, Infinity);

export function addRing(foot) {
  const position = foot?.getWorldPosition(new THREE.Vector3()).setY(0.01);
  if (position) addEffect(new THREE.RingGeometry(0.1, 0.125, 24).rotateX(-Math.PI / 2), 0x8fa6cc, position, 0.7, 2.5);
}

export function addTracer(from, direction) {
  const beam = new THREE.BoxGeometry(0.025, 0.025, 20).translate(0, 0, 10);
  addEffect(beam, 0xffd27a, from, 0.2).lookAt(from.clone().add(direction));
  addEffect(new THREE.OctahedronGeometry(0.1), 0xffd27a, from, 0.12, 1);
}

export function addSparks(point) {
  for (let i = 0; i < 8; ++i) {
    const spark = new THREE.BoxGeometry(0.008, 0.008, 0.08).translate(0, 0, 0.1);
    addEffect(spark, 0xffb040, point, 0.35, 4).quaternion.random();
  }
}

const blades = new WeakMap();

/** Draws the surface that a fighter's blade has swept since the last picture. */
export function addTrail(fighter, hilt, tip) {
  const last = blades.get(fighter);
  blades.set(fighter, { hilt, tip, at: performance.now() });
  if (!last || performance.now() - last.at > 300) return;
  const geometry = new THREE.BufferGeometry().setFromPoints([last.hilt, last.tip, tip, last.hilt, tip, hilt]);
  geometry.computeVertexNormals();
  addEffect(geometry, 0x7f9fc4, scene.position, 0.3);
}

const focus = new THREE.Vector3(0, 0.8, 0);
let distance = 10;
let drawnAt = 0;

/** Draws a picture, with the camera easing towards a view of both fighters. */
export function render(me, enemy) {
  const now = performance.now();
  const ease = 1 - Math.exp((drawnAt - now) / 300);
  drawnAt = now;
  if (me && enemy) {
    const apart = enemy.position.clone().sub(me.position).clampLength(0, 10);
    focus.lerp(apart.clone().multiplyScalar(0.5).add(me.position).setY(0.8), ease);
    distance += (6.5 + 0.45 * Math.abs(apart.x) + 0.95 * Math.abs(apart.z) - distance) * ease;
  }
  camera.position.copy(focus).addScaledVector(CAMERA_OFFSET, distance);
  camera.lookAt(focus);
  sun.target.position.copy(focus);
  sun.position.set(focus.x - 5, 9, focus.z + 4);
  floor.position.copy(focus).divideScalar(3).round().multiplyScalar(3);

  for (const effect of effects) {
    const { mesh, seconds, growth, start } = effect;
    const age = (now - start) / 1000 / seconds;
    mesh.material.opacity = 1 - age;
    mesh.scale.setScalar(1 + growth * age);
    if (age < 1) continue;
    effects.delete(effect);
    mesh.removeFromParent().geometry.dispose();
    mesh.material.dispose();
  }
  renderer.render(scene, camera);
}
