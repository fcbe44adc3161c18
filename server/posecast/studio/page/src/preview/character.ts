// Draws a character and its overlays with three.js, in character space. The runtime computes the pose, and this only
// draws it.
import * as three from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import type { Model } from "../api";
import { fromBase64 } from "../json/base64";

// Says which parts of the preview are drawn.
export interface Overlays {
  mesh: boolean;
  skeleton: boolean;
  hitboxes: boolean;
  sockets: boolean;
  path: boolean; // The trail of the character's root motion.
}

// Decodes an array of 32-bit floats from base64.
export const decodeFloats = (base64: string): Float32Array => new Float32Array(fromBase64(base64).buffer);

// Material options that draw an overlay in front of the mesh.
const onTop = { depthTest: false, transparent: true };
// The colours of a mask's weights 0 and 1.
const [cold, hot] = [new three.Color("#4a5568"), new three.Color("#ff9d3c")];

type Shape = Model["parts"][number]["shapes"][number];

// Returns how much a morph shape counts when its target has `weight`. Only for an in-between shape do the two differ.
function influenceOf({ start, peak, end }: Shape, weight: number): number {
  if (end !== null && weight > peak) return Math.max((end - weight) / (end - peak), 0);
  return start !== 0 && weight < start ? 0 : (weight - start) / (peak - start);
}

// Decodes a shape's offsets into an attribute that has one for each of `count` vertices.
function offsetsOf(shape: Shape, field: "positions" | "normals", count: number): three.BufferAttribute {
  const [sparse, dense] = [decodeFloats(shape[field]), new Float32Array(3 * count)];
  new Uint32Array(fromBase64(shape.vertices).buffer).forEach((vertex, i) =>
    dense.set(sparse.subarray(3 * i, 3 * i + 3), 3 * vertex),
  );
  return new three.BufferAttribute(dense, 3);
}

// Decodes one part of a model's mesh into a three.js geometry, with its skinning and morph attributes.
function geometryOf(part: Model["parts"][number]): three.BufferGeometry {
  const geometry = new three.BufferGeometry().setIndex(
    new three.BufferAttribute(new Uint32Array(fromBase64(part.indices).buffer), 1),
  );
  const add = (name: string, base64: string, size: number) =>
    geometry.setAttribute(name, new three.BufferAttribute(decodeFloats(base64), size));
  add("position", part.positions, 3);
  add("normal", part.normals, 3);
  add("uv", part.coordinates, 2);
  add("skinIndex", part.bindings, 4);
  if (part.shapes.length > 0) {
    const { count } = geometry.getAttribute("position");
    geometry.morphAttributes.position = part.shapes.map((shape) => offsetsOf(shape, "positions", count));
    geometry.morphAttributes.normal = part.shapes.map((shape) => offsetsOf(shape, "normals", count));
    geometry.morphTargetsRelative = true;
  }
  return add("skinWeight", part.weights, 4);
}

// Returns the geometry of a hitbox, which is a box with rounded edges. Without width or depth, that is a capsule or a
// sphere.
function hitboxShape({ halfExtents: [x, y, z], radius }: Model["hitboxes"][number]): three.BufferGeometry {
  if (x === 0 && z === 0) return new three.CapsuleGeometry(radius, 2 * y, 4, 12);
  return new RoundedBoxGeometry(2 * (x + radius), 2 * (y + radius), 2 * (z + radius), 2, radius);
}

// A character's skinned mesh, bones, hitboxes and sockets. Call `release` to free what it holds on the GPU.
export class PosedCharacter extends three.Group {
  private readonly skin: three.Skeleton;
  private readonly meshes: three.SkinnedMesh<three.BufferGeometry, three.MeshStandardMaterial>[];
  private readonly textures: three.Texture[];
  private readonly bones = new three.LineSegments(
    new three.BufferGeometry(),
    new three.LineBasicMaterial({ color: "#ffd166", ...onTop }),
  );
  private readonly jointDots = new three.Points(
    this.bones.geometry,
    new three.PointsMaterial({ color: "#fff3d1", size: 4, sizeAttenuation: false, ...onTop }),
  );
  private readonly hitboxes = new three.Group();
  private readonly sockets = new three.Group();

  // `onChange` is called whenever a texture has been decoded, so that the view can be drawn again.
  constructor(
    private readonly model: Model,
    onChange: () => void,
  ) {
    super();
    const inverseBinds = model.bindings.map(({ inverseBind }) => new three.Matrix4().fromArray(inverseBind));
    this.skin = new three.Skeleton(
      inverseBinds.map(() => new three.Bone()),
      inverseBinds,
    );
    this.textures = model.textures.map(() => new three.Texture());
    this.meshes = model.parts.map((part) => {
      const mesh = new three.SkinnedMesh(
        geometryOf(part),
        new three.MeshStandardMaterial({ roughness: 0.7, side: three.DoubleSide, alphaTest: part.alphaCutoff }),
      );
      mesh.bindMode = three.DetachedBindMode;
      mesh.bind(this.skin, new three.Matrix4());
      return Object.assign(mesh, { castShadow: true, frustumCulled: false });
    });
    this.textures.forEach((texture, i) => {
      const onImage = (image: ImageBitmap): void => {
        Object.assign(texture, {
          image,
          colorSpace: three.SRGBColorSpace,
          wrapS: three.RepeatWrapping,
          wrapT: three.RepeatWrapping,
          needsUpdate: true,
        });
        onChange();
      };
      const file = new Blob([fromBase64(model.textures[i] ?? "")]);
      void createImageBitmap(file)
        .catch(() => createImageBitmap(new ImageData(Uint8ClampedArray.of(255, 255, 255, 255), 1)))
        .then(onImage);
    });

    const glass = new three.MeshBasicMaterial({ color: "#ff5d73", transparent: true, opacity: 0.3, depthTest: false });
    for (const hitbox of model.hitboxes) this.hitboxes.add(new three.Mesh(hitboxShape(hitbox), glass));
    while (this.sockets.children.length < model.sockets.length) {
      const axes = new three.AxesHelper(0.15);
      Object.assign(axes.material, onTop);
      this.sockets.add(axes);
    }
    for (const each of [...this.hitboxes.children, ...this.sockets.children]) each.matrixAutoUpdate = false;
    this.bones.frustumCulled = this.jointDots.frustumCulled = false;
    this.bones.geometry.setAttribute(
      "position",
      new three.BufferAttribute(new Float32Array(6 * model.joints.length), 3),
    );
    this.add(...this.meshes, this.hitboxes, this.bones, this.jointDots, this.sockets);
    this.paint(undefined);
  }

  // Poses the character. `joints` holds a 4x4 matrix for each joint, in character space.
  pose(joints: Float32Array): void {
    const setToJoint = (matrix: three.Matrix4 | undefined, joint: number) =>
      joint < 0 ? matrix?.identity() : matrix?.fromArray(joints, 16 * joint);
    this.model.bindings.forEach(({ joint }, i) => setToJoint(this.skin.bones[i]?.matrixWorld, joint));
    for (const [things, group] of [
      [this.model.hitboxes, this.hitboxes],
      [this.model.sockets, this.sockets],
    ] as const) {
      things.forEach(({ joint, offset }, i) =>
        setToJoint(group.children[i]?.matrix, joint)?.multiply(new three.Matrix4().fromArray(offset)),
      );
    }
    const ends = this.bones.geometry.getAttribute("position");
    const positionOf = (joint: number): Float32Array => joints.subarray(16 * joint + 12, 16 * joint + 15);
    this.model.joints.forEach(({ parent }, joint) => {
      ends.array.set(positionOf(joint), 6 * joint);
      ends.array.set(positionOf(this.model.joints[parent]?.hidden === false ? parent : joint), 6 * joint + 3);
    });
    ends.needsUpdate = true;
  }

  // Gives the mesh the weight of each morph target, and hides the parts of those names.
  shape(weights: Float32Array, hiddenParts: string[]): void {
    this.model.parts.forEach(({ name, shapes }, i) => {
      const mesh = this.meshes[i];
      if (!mesh) return;
      mesh.material.visible = !hiddenParts.includes(name);
      if (shapes.length > 0)
        mesh.morphTargetInfluences = shapes.map((each) => influenceOf(each, weights[each.morph] ?? 0));
    });
  }

  // Shows or hides each overlay. A character without a mesh always shows its skeleton.
  showOnly({ mesh, skeleton, hitboxes, sockets }: Overlays): void {
    for (const each of this.meshes) each.visible = mesh;
    this.bones.visible = this.jointDots.visible = skeleton || this.meshes.length === 0;
    this.hitboxes.visible = hitboxes;
    this.sockets.visible = sockets;
  }

  // Colours the mesh by a weight for each joint. Without weights, the mesh gets its own colours and textures back.
  paint(weights: number[] | undefined): void {
    this.meshes.forEach(({ geometry, material }, i) => {
      const { color, texture } = this.model.parts[i] ?? {};
      material.color.fromArray(weights || !color ? [1, 1, 1] : color);
      Object.assign(material, {
        map: (!weights && this.textures[texture ?? -1]) || null,
        vertexColors: !!weights,
        needsUpdate: true,
      });
      if (!weights) return;
      const [bindings, shares] = [geometry.getAttribute("skinIndex"), geometry.getAttribute("skinWeight")];
      if (!geometry.hasAttribute("color"))
        geometry.setAttribute("color", new three.BufferAttribute(new Float32Array(3 * shares.count), 3));
      const colors = geometry.getAttribute("color");
      for (let vertex = 0; vertex < shares.count; ++vertex) {
        const weightOf = (k: number): number =>
          shares.getComponent(vertex, k) *
          (weights[this.model.bindings[bindings.getComponent(vertex, k)]?.joint ?? -1] ?? 0);
        const { r, g, b } = cold.clone().lerp(hot, weightOf(0) + weightOf(1) + weightOf(2) + weightOf(3));
        colors.setXYZ(vertex, r, g, b);
      }
      colors.needsUpdate = true;
    });
  }

  // Returns the bounding box of the character in its current pose.
  bounds(): three.Box3 {
    const box = new three.Box3().setFromArray(this.bones.geometry.getAttribute("position").array);
    for (const mesh of this.meshes.filter(({ material }) => material.visible)) {
      mesh.computeBoundingBox();
      if (mesh.boundingBox) box.union(mesh.boundingBox);
    }
    return box;
  }

  // Frees the geometries, materials and textures on the GPU.
  release(): void {
    this.traverse((object) => {
      const { geometry, material } = object as Partial<three.Mesh<three.BufferGeometry, three.Material>>;
      geometry?.dispose();
      material?.dispose();
    });
    for (const each of [this.skin, ...this.textures]) each.dispose();
  }
}
