// The client that following.py checks, for a browser and for Node.js. It shows each character twice: with three.js's own
// import of the model, and with the server's mesh. It prints the joints of one, and holds the two skins to each other.
import { connect } from "posecast";
import { CharacterGroup } from "posecast/three";
import { Box3, Scene, Vector3 } from "three";

const print = (record) => console.log(JSON.stringify(record));

function jointsOf(object) {
  const joints = {};
  object.traverse((node) => {
    if (node.isBone || !(node.name in joints)) joints[node.name] = node.getWorldPosition(new Vector3()).toArray();
  });
  return joints;
}

/** Returns the box around an object's posed vertices. Each must be in the sphere by which the renderer culls its mesh. */
function measureSkin(object) {
  const box = new Box3();
  const vertex = new Vector3();
  object.traverse((mesh) => {
    for (let i = 0; mesh.isMesh && i < mesh.geometry.attributes.position.count; ++i) {
      mesh.getVertexPosition(i, vertex);
      if (mesh.isSkinnedMesh && mesh.boundingSphere.distanceToPoint(vertex) > 1e-5 * mesh.boundingSphere.radius) {
        throw new Error(`a vertex of '${mesh.name}' is outside its bounding sphere`);
      }
      box.expandByPoint(vertex.applyMatrix4(mesh.matrixWorld));
    }
  });
  return box;
}

/** Connects, and returns the scene and the function to call for each picture. `source` is "model" or "mesh". */
export async function follow(address, model, source, options) {
  const player = await connect(address, "arena", options);
  print({ is: "connected" });
  player.on("connection", (state) => state === "connected" && print({ is: "connected" }));
  player.onCue("beat", ({ character, tick, name, payload }) => print({ is: "cue", character, tick, name, payload }));

  const onWarning = (message) => {
    throw new Error(message);
  };
  const groups = {
    model: new CharacterGroup(player, { models: { hero: model }, onWarning }),
    mesh: new CharacterGroup(player, { onWarning }),
  };
  const scene = new Scene().add(groups.model, groups.mesh);

  let pictures = 0;
  const update = () => {
    player.advance();
    if (player.error) throw player.error;
    groups.model.update();
    groups.mesh.update();
    scene.updateMatrixWorld();
    ++pictures;
    for (const { id, moment } of player.characters) {
      if (!groups.mesh.find(id)) continue;
      const joints = jointsOf(groups[source].find(id));
      print({ is: "pose", character: id, moment: [moment.fromTick, moment.toTick, moment.fraction], joints });
      if (pictures % 10 !== 0) continue;
      const [own, servers] = [groups.model, groups.mesh].map((group) => measureSkin(group.find(id)));
      const apart = Math.max(own.min.distanceTo(servers.min), own.max.distanceTo(servers.max));
      if (!(apart < 0.002)) throw new Error(`the model's skin is ${1000 * apart} mm from the server's mesh`);
    }
  };
  return { scene, update };
}
