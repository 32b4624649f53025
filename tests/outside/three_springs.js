// Plays the first clip of a GLB on a VRM avatar in three-vrm, at 60 steps a second after two seconds
// in its first pose. Prints JSON: what the avatar has, and where each spring bone ends in each frame.
// Usage: node three_springs.js AVATAR CLIP_FILE [--fresh-lengths]
//
// three-vrm measures a bone to where its child was before their parents swung, so in a fast swing the
// length is not the specification's. --fresh-lengths brings the child's matrix up to date first.

import { readFileSync } from "node:fs";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { AnimationMixer, LoopOnce, Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const STEP_SECONDS = 1 / 60;
const SETTLING_STEPS = 120;
const STEPS_PER_FRAME = 2;

function load(file) {
  const loader = new GLTFLoader();
  // Node has no way to decode a picture.
  loader.register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
  loader.register((parser) => new VRMLoaderPlugin(parser));
  return loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
}

const [avatarFile, clipFile, flag] = process.argv.slice(2);
const { vrm } = (await load(avatarFile)).userData;
const [clip] = (await load(clipFile)).animations;
const mixer = new AnimationMixer(vrm.scene);
const action = mixer.clipAction(clip).setLoop(LoopOnce).play();
action.clampWhenFinished = true;

function moveTo(seconds) {
  mixer.setTime(seconds);
  vrm.scene.updateMatrixWorld(true);
}

function step(seconds) {
  moveTo(seconds);
  vrm.springBoneManager.update(STEP_SECONDS);
  vrm.scene.updateMatrixWorld(true);
}

for (const joint of flag === "--fresh-lengths" ? vrm.springBoneManager.joints : []) {
  const update = joint.update.bind(joint);
  joint.update = (seconds) => {
    joint.bone.updateMatrixWorld(true);
    update(seconds);
  };
}

const joints = [...vrm.springBoneManager.joints].map((joint) => ({
  bone: joint.bone,
  name: joint.bone.userData.name,
  tail: joint.initialLocalChildPosition.toArray(),
  ends: [],
  end: () => joint.bone.localToWorld(joint.initialLocalChildPosition.clone()).toArray(),
}));
moveTo(0);
vrm.springBoneManager.reset();
for (let count = 0; count < SETTLING_STEPS; count++) step(0);
for (let count = 0; count * STEP_SECONDS <= clip.duration; count++) {
  step(count * STEP_SECONDS);
  if (count % STEPS_PER_FRAME === 0) joints.forEach((joint) => joint.ends.push(joint.end()));
}

const { expressions } = vrm.expressionManager ?? { expressions: [] };
console.log(
  JSON.stringify({
    title: vrm.meta.title ?? vrm.meta.name,
    human_bones: Object.keys(vrm.humanoid.rawHumanBones).length,
    bound_expressions: expressions.filter((one) => one.binds.length > 0).length,
    joints: joints.map(({ name, tail, ends }) => ({ name, tail, ends })),
  }),
);
