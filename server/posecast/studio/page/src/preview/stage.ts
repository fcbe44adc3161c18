// The ground, the lights and the camera. The character stays at the origin, and the ground moves under it.
import * as three from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Frame, Model } from "../api";
import { Figure, floatsIn, type Overlays } from "./figure";

export interface Showing {
  frame?: Frame;
  model?: Model;
  overlays: Overlays;
  mask?: number[];
}

const backdrop = "#1d2129";
const gridCells = 60;
const mostTrail = 512;

// Of short lines, since some drivers drop one that passes behind the camera.
function makeGrid(): three.LineSegments {
  const ends: number[] = [];
  for (let x = -gridCells / 2; x < gridCells / 2; ++x) {
    for (let z = -gridCells / 2; z < gridCells / 2; ++z) ends.push(x, 0, z, x + 1, 0, z, x, 0, z, x, 0, z + 1);
  }
  const geometry = new three.BufferGeometry().setAttribute("position", new three.Float32BufferAttribute(ends, 3));
  return new three.LineSegments(geometry, new three.LineBasicMaterial({ color: "#465063" }));
}

export class Stage {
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
  private readonly trail = new three.Line(
    new three.BufferGeometry(),
    new three.LineBasicMaterial({ color: "#4cc9f0" }),
  );
  private figure?: Figure;
  private showing?: Showing;
  private size = 0; // Of the character that the camera was set for.
  private request?: number;

  // Throws if the browser has no WebGL.
  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new three.WebGLRenderer({ canvas, antialias: true });
    this.renderer.shadowMap.enabled = this.sun.castShadow = this.shadow.receiveShadow = true;
    this.scene.background = new three.Color(backdrop);
    this.trail.frustumCulled = false;
    this.trail.geometry.setAttribute("position", new three.BufferAttribute(new Float32Array(3 * mostTrail), 3));
    this.scene.add(new three.HemisphereLight("#dfe9ff", "#4a4640", 1.6), this.sun, this.grid, this.shadow, this.trail);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", () => this.drawSoon());
    this.sizer.observe(canvas);
    this.lookAt(new three.Box3());
  }

  show(showing: Showing): void {
    const { frame, model, overlays, mask } = showing;
    const isNew = model !== this.showing?.model;
    if (isNew) {
      this.figure?.removeFromParent().release();
      this.figure = model && new Figure(model, () => this.drawSoon());
      if (this.figure) this.scene.add(this.figure);
    }
    if (isNew || mask !== this.showing?.mask) this.figure?.paint(mask);
    this.showing = showing;
    this.figure?.showOnly(overlays);
    this.trail.visible = overlays.path && frame !== undefined;
    if (frame) this.place(frame, isNew);
    this.drawSoon();
  }

  release(): void {
    if (this.request !== undefined) cancelAnimationFrame(this.request);
    this.sizer.disconnect();
    this.controls.dispose();
    this.figure?.release();
    this.renderer.dispose();
  }

  private place(frame: Frame, isNew: boolean): void {
    this.figure?.pose(floatsIn(frame.joints));
    if (isNew && this.figure) this.lookAt(this.figure.bounds());
    const placement = new three.Matrix4().fromArray(frame.placement);
    this.figure?.quaternion.setFromRotationMatrix(placement);
    const { x, y, z } = new three.Vector3().setFromMatrixPosition(placement);
    const cell = this.grid.scale.x;
    // On a server the ground may be anywhere, so far from 0 it is taken to be underfoot.
    const ground = Math.abs(y) < 2 * this.size ? -y : 0;
    this.grid.position.set(-x % cell, ground, -z % cell);
    this.shadow.position.y = ground;
    const [trail, points] = [
      floatsIn(frame.trail).subarray(-3 * mostTrail),
      this.trail.geometry.getAttribute("position"),
    ];
    points.array.set(trail);
    points.needsUpdate = true;
    this.trail.geometry.setDrawRange(0, trail.length / 3);
  }

  // The user's view stays, unless the character is of quite another size.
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

  private drawSoon(): void {
    this.request ??= requestAnimationFrame(() => {
      this.request = undefined;
      const { clientWidth, clientHeight } = this.canvas;
      const [width, height] = [Math.round(clientWidth * devicePixelRatio), Math.round(clientHeight * devicePixelRatio)];
      if (width === 0 || height === 0) return;
      if (width !== this.canvas.width || height !== this.canvas.height) this.renderer.setSize(width, height, false);
      this.camera.aspect = width / height;
      this.camera.zoom = Math.min(this.camera.aspect, 1); // So that arms fit a narrow view.
      this.camera.updateProjectionMatrix();
      this.renderer.render(this.scene, this.camera);
    });
  }
}
