// The preview's 3D scene: the ground, the lights and the camera. The character stays at the origin, and the ground
// moves under it.
import * as three from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Frame, Model } from "../api";
import { PosedCharacter, decodeFloats, type Overlays } from "./character";

// All that the scene shows.
export interface SceneContents {
  frame?: Frame;
  model?: Model;
  overlays: Overlays;
  mask?: number[]; // A weight for each joint, to colour the mesh by.
}

const backdrop = "#1d2129"; // The colour of the background and the fog.
const gridCells = 60; // The number of cells along each side of the ground's grid.
const maxPathPoints = 512;

// Makes the ground's grid out of short lines, since some drivers drop a long line that passes behind the camera.
function makeGrid(): three.LineSegments {
  const ends: number[] = [];
  for (let x = -gridCells / 2; x < gridCells / 2; ++x) {
    for (let z = -gridCells / 2; z < gridCells / 2; ++z) ends.push(x, 0, z, x + 1, 0, z, x, 0, z, x, 0, z + 1);
  }
  const geometry = new three.BufferGeometry().setAttribute("position", new three.Float32BufferAttribute(ends, 3));
  return new three.LineSegments(geometry, new three.LineBasicMaterial({ color: "#465063" }));
}

// Draws the scene on a canvas whenever it changes. Call `release` to free what it holds.
export class PreviewScene {
  private readonly renderer: three.WebGLRenderer;
  private readonly scene = new three.Scene();
  private readonly camera = new three.PerspectiveCamera(32);
  private readonly controls: OrbitControls;
  private readonly sizer = new ResizeObserver(() => this.drawSoon());
  private readonly sun = new three.DirectionalLight("#fff4e5", 2.2);
  private readonly grid = makeGrid();
  private readonly shadow = new three.Mesh(
    new three.PlaneGeometry(4, 4).rotateX(-Math.PI / 2),
    new three.ShadowMaterial({ opacity: 0.4, depthWrite: false }),
  );
  private readonly rootPath = new three.Line(
    new three.BufferGeometry(),
    new three.LineBasicMaterial({ color: "#4cc9f0" }),
  );
  private character?: PosedCharacter;
  private contents?: SceneContents;
  private size = 0; // The size of the character that the camera was last set for, in metres.
  private request?: number; // The animation frame that has been requested, if a draw is pending.

  // Throws if the browser has no WebGL.
  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new three.WebGLRenderer({ canvas, antialias: true });
    this.renderer.shadowMap.enabled = this.sun.castShadow = this.shadow.receiveShadow = true;
    this.scene.background = new three.Color(backdrop);
    this.rootPath.frustumCulled = false;
    this.rootPath.geometry.setAttribute("position", new three.BufferAttribute(new Float32Array(3 * maxPathPoints), 3));
    this.scene.add(
      new three.HemisphereLight("#dfe9ff", "#4a4640", 1.6),
      this.sun,
      this.grid,
      this.shadow,
      this.rootPath,
    );
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", () => this.drawSoon());
    this.sizer.observe(canvas);
    this.lookAt(new three.Box3());
  }

  // Updates the scene, and draws it on the next animation frame.
  show(contents: SceneContents): void {
    const { frame, model, overlays, mask } = contents;
    const isNew = model !== this.contents?.model;
    if (isNew) {
      this.character?.removeFromParent().release();
      this.character = model && new PosedCharacter(model, () => this.drawSoon());
      if (this.character) this.scene.add(this.character);
    }
    if (isNew || mask !== this.contents?.mask) this.character?.paint(mask);
    this.contents = contents;
    this.character?.showOnly(overlays);
    this.rootPath.visible = overlays.path && frame !== undefined;
    if (frame) this.applyFrame(frame, isNew);
    this.drawSoon();
  }

  // Cancels any pending draw, and frees the renderer and the character.
  release(): void {
    if (this.request !== undefined) cancelAnimationFrame(this.request);
    this.sizer.disconnect();
    this.controls.dispose();
    this.character?.release();
    this.renderer.dispose();
  }

  // Poses the character, and moves the ground and the path to match its placement. `isNew` says that the model has
  // changed.
  private applyFrame(frame: Frame, isNew: boolean): void {
    this.character?.pose(decodeFloats(frame.joints));
    this.character?.shape(decodeFloats(frame.morphWeights), frame.hiddenParts);
    if (isNew && this.character) this.lookAt(this.character.bounds());
    const placement = new three.Matrix4().fromArray(frame.placement);
    this.character?.quaternion.setFromRotationMatrix(placement);
    const { x, y, z } = new three.Vector3().setFromMatrixPosition(placement);
    const cell = this.grid.scale.x;
    // On a server the ground may be at any height, so a character that is far from 0 is taken to be standing on it.
    const ground = Math.abs(y) < 2 * this.size ? -y : 0;
    this.grid.position.set(-x % cell, ground, -z % cell);
    this.shadow.position.y = ground;
    const [rootPath, points] = [
      decodeFloats(frame.rootPath).subarray(-3 * maxPathPoints),
      this.rootPath.geometry.getAttribute("position"),
    ];
    points.array.set(rootPath);
    points.needsUpdate = true;
    this.rootPath.geometry.setDrawRange(0, rootPath.length / 3);
  }

  // Fits the camera, the light and the grid to a character whose bounding box is `box`. The user's view is kept, unless
  // the size differs from the last one by a factor of 1.5 or more.
  private lookAt(box: three.Box3): void {
    const size = Math.max(...box.getSize(new three.Vector3())) || 1.8;
    if (size < 1.5 * this.size && size > this.size / 1.5) return;
    this.size = size;
    this.controls.target.set(0, box.isEmpty() ? size / 2 : box.getCenter(new three.Vector3()).y, 0);
    this.camera.position.set(1.35, 0.5, 2.05).multiplyScalar(size).add(this.controls.target);
    Object.assign(this.camera, { near: size / 50, far: size * 100 });
    this.controls.update();
    this.grid.scale.setScalar(10 ** Math.round(Math.log10(size / 2)) / 2);
    this.shadow.scale.setScalar(size);
    this.scene.fog = new three.Fog(backdrop, 3 * size, 8 * size);
    this.sun.position.set(1, 3, 1.5).multiplyScalar(size);
    Object.assign(this.sun.shadow.camera, {
      left: -size,
      right: size,
      top: 1.2 * size,
      bottom: -size,
      far: 8 * size,
      near: size,
    });
    this.sun.shadow.camera.updateProjectionMatrix();
  }

  // Schedules a draw for the next animation frame. Repeated calls are coalesced into one draw.
  private drawSoon(): void {
    this.request ??= requestAnimationFrame(() => {
      this.request = undefined;
      const { clientWidth, clientHeight } = this.canvas;
      const [width, height] = [Math.round(clientWidth * devicePixelRatio), Math.round(clientHeight * devicePixelRatio)];
      if (width === 0 || height === 0) return;
      if (width !== this.canvas.width || height !== this.canvas.height) this.renderer.setSize(width, height, false);
      this.camera.aspect = width / height;
      this.camera.zoom = Math.min(this.camera.aspect, 1); // Zooms out in a narrow view, so that the arms fit.
      this.camera.updateProjectionMatrix();
      this.renderer.render(this.scene, this.camera);
    });
  }
}
