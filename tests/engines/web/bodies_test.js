// node bodies_test.js ADDRESS MODEL: tests scale, parts and morph targets against a real server.
//
// The world "arena" has two dwarves. The first has its eyes three quarters shut and twice the size, and the second is hidden.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "posecast";
import { CharacterGroup } from "posecast/three";
import { Box3, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { WebSocket } from "ws";

const [address, file] = process.argv.slice(2);
const model = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
const meshesOf = (object) => object.getObjectsByProperty("isSkinnedMesh", true);

for (const [source, options] of Object.entries({ "the user's model": { model }, "the server's mesh": {} })) {
  for (const encoding of ["poses", "recipes", "plain"]) {
    test(`${source} shows them, from a stream of ${encoding}`, async () => {
      const player = await connect(address, "arena", { WebSocket, encoding });
      try {
        const group = new CharacterGroup(player, { ...options, onWarning: assert.fail });
        for (const deadline = Date.now() + 60_000; group.children.length < 2; await sleep(10)) {
          assert.ok(Date.now() < deadline, "the dwarves never came");
          group.advance();
        }
        const [winking, hidden] = [player.find(1), player.find(2)];
        assert.deepEqual([winking.scale, winking.rig.morphs, hidden.hiddenParts], [2, ["blink"], ["mannequin"]]);
        const influences = meshesOf(group.find(1)).flatMap((mesh) => mesh.morphTargetInfluences ?? []);
        assert.ok(influences.length > 0);
        for (const each of [winking.morph("blink"), ...influences]) assert.ok(Math.abs(each - 0.75) < 0.004, `${each}`);
        assert.ok(meshesOf(group.find(1)).every((mesh) => mesh.visible));
        assert.ok(meshesOf(group.find(2)).every((mesh) => !mesh.visible));

        group.updateMatrixWorld();
        const heightOf = (object) => new Box3().setFromObject(object, true).getSize(new Vector3()).y;
        assert.ok(Math.abs(heightOf(group.find(1)) / heightOf(group.find(2)) - 2) < 0.01);
      } finally {
        player.close();
      }
    });
  }
}
