// Prints where three.js puts each vertex of some .gltf files, at rest and part way through each clip:
// a line of JSON for each file, [{clip, seconds, nodes: {node index: [x, y, z, ...]}}, ...].
// Usage: node three_poses.js FILE...

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { AnimationMixer, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const SHARES = [0.13, 0.47, 0.81];

// The loader reports progress with a browser's event.
globalThis.ProgressEvent ??= class extends Event {};

/** The file with its buffers embedded, no pictures, and each node named for its index. */
function selfContained(file) {
  const json = JSON.parse(readFileSync(file, "utf8"));
  for (const buffer of json.buffers.filter((buffer) => !buffer.uri.startsWith("data:"))) {
    const bytes = readFileSync(join(dirname(file), decodeURIComponent(buffer.uri)));
    buffer.uri = `data:application/octet-stream;base64,${bytes.toString("base64")}`;
  }
  json.materials &&= json.materials.map(() => ({}));
  json.nodes.forEach((node, index) => (node.name = `node#${index}`));
  return JSON.stringify(json);
}

function vertices(scene) {
  const nodes = {};
  scene.updateMatrixWorld(true);
  scene.traverse((mesh) => {
    if (!mesh.isMesh) return;
    const holder = mesh.name.startsWith("node#") ? mesh : mesh.parent;
    const list = (nodes[holder.name.slice("node#".length)] ??= []);
    const { index: corners, attributes } = mesh.geometry;
    const drawn = corners && new Set(corners.array);
    for (let index = 0; index < attributes.position.count; index++) {
      if (drawn && !drawn.has(index)) continue;
      list.push(...mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld));
    }
  });
  return nodes;
}

for (const file of process.argv.slice(2)) {
  const { scene, animations } = await new GLTFLoader().parseAsync(selfContained(file), "");
  const poses = [{ clip: null, seconds: 0, nodes: vertices(scene) }];
  const mixer = new AnimationMixer(scene);
  for (const [clip, animation] of animations.entries()) {
    for (const seconds of SHARES.map((share) => share * animation.duration)) {
      mixer.clipAction(animation).play();
      mixer.setTime(seconds);
      poses.push({ clip, seconds, nodes: vertices(scene) });
      mixer.stopAllAction();
    }
  }
  console.log(JSON.stringify(poses));
}
