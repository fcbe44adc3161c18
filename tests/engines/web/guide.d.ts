// The names that the guide's fragments take from the reader's own game, or from earlier fragments.
declare const player: import("posecast").Player;
declare const characters: import("posecast/three").CharacterGroup;
declare const knight: import("three/addons/loaders/GLTFLoader.js").GLTF;
declare const hat: import("three").Object3D;
declare const heroId: number;
declare const token: string;
declare const channel: RTCDataChannel;
declare function playStep(position: Float64Array, side: unknown): void;
declare function showTrail(character: number): void;
declare function hideTrail(character: number): void;
declare function sendToGameServer(message: object): void;

// The types of three.js refer to this WebGPU class, which TypeScript's DOM library does not declare.
type GPUCanvasContext = object;
