// Generated from the C headers by sdk/bindings/generator. Do not edit.
// The C interface in WebAssembly. A struct is the byte offset of each field, and its `sizeof`.

export const OK = 0;
export const CONNECT = 1;
export const CLOSE = 2;
export const POSES = 0;
export const PLAIN = 1;
export const RECIPES = 2;
export const JSON = 18;
export const CUE = 1;
export const NATIVE_EVENT = 2;
export const POINT = 1;
export const BEGIN = 2;
export const BOOL = 1;
export const ID = 4;
export const VECTOR = 5;
export const TARGET = 6;

export const List = {
  items: 0,
  count: 4,
  stride: 8,
  sizeof: 12,
} as const;

export const Placement = {
  position: 0,
  rotation: 24,
  sizeof: 56,
} as const;

export const Transform = {
  translation: 0,
  rotation: 12,
  scale: 28,
  sizeof: 40,
} as const;

export const Command = {
  size: 0,
  kind: 4,
  character: 8,
  name: 16,
  text: 20,
  number: 24,
  placement: 32,
  tick: 88,
  inertial: 96,
  sizeof: 104,
} as const;

export const Event = {
  tick: 0,
  character: 8,
  name: 16,
  payload: 20,
  source: 24,
  kind: 28,
  phase: 32,
  weight: 36,
  fraction: 40,
  parent: 48,
  index: 56,
  is_view_change: 60,
  sizeof: 64,
} as const;

export const Moment = {
  from_tick: 0,
  to_tick: 8,
  fraction: 16,
  sizeof: 24,
} as const;

export const Parameter = {
  name: 0,
  type: 4,
  number: 8,
  text: 16,
  position: 24,
  sizeof: 48,
} as const;

export const NamedNumber = {
  name: 0,
  number: 8,
  sizeof: 16,
} as const;

export const Joint = {
  name: 0,
  parent: 4,
  rest: 8,
  sizeof: 48,
} as const;

export const Socket = {
  name: 0,
  joint: 4,
  offset: 8,
  sizeof: 48,
} as const;

export const Hitbox = {
  name: 0,
  group: 4,
  joint: 8,
  offset: 12,
  half_extents: 56,
  radius: 80,
  sizeof: 88,
} as const;

export const SkinBinding = {
  joint: 0,
  inverse_bind: 4,
  sizeof: 68,
} as const;

export const Rig = {
  id: 0,
  joints: 8,
  sockets: 20,
  hitboxes: 32,
  bindings: 44,
  name: 56,
  morphs: 60,
  parts: 72,
  sizeof: 88,
} as const;

export const Pose = {
  joint_count: 0,
  local: 4,
  joint_matrices: 8,
  binding_count: 12,
  skinning_matrices: 16,
  sizeof: 20,
} as const;

export const Bytes = {
  data: 0,
  size: 4,
  sizeof: 8,
} as const;

export const Vertex = {
  position: 0,
  normal: 12,
  bindings: 24,
  weights: 40,
  texture_coordinates: 56,
  sizeof: 64,
} as const;

export const MorphOffset = {
  vertex: 0,
  position: 4,
  normal: 16,
  sizeof: 28,
} as const;

export const MorphShape = {
  morph: 0,
  offset_count: 4,
  offsets: 8,
  start: 12,
  peak: 16,
  end: 20,
  has_end: 24,
  sizeof: 28,
} as const;

export const MeshPart = {
  vertex_count: 0,
  vertices: 4,
  index_count: 8,
  indices: 12,
  base_color: 16,
  texture: 32,
  name: 36,
  shapes: 40,
  alpha_cutoff: 52,
  sizeof: 56,
} as const;

export const Mesh = {
  parts: 0,
  textures: 12,
  sizeof: 24,
} as const;

export const Interest = {
  size: 0,
  nearest: 4,
  around: 8,
  has_centre: 16,
  centre: 24,
  radius: 48,
  bytes_per_second: 56,
  characters: 64,
  character_count: 68,
  tier_distances: 72,
  tier_distance_count: 76,
  finest_tier: 80,
  sizeof: 88,
} as const;

export const PlaybackOptions = {
  size: 0,
  reconnect_seconds: 8,
  min_delay_seconds: 16,
  max_delay_seconds: 24,
  max_extrapolation_seconds: 32,
  sizeof: 40,
} as const;

export const Character = {
  id: 0,
  game_id: 8,
  rig: 16,
  placement: 24,
  state: 80,
  clip: 84,
  clip_time: 88,
  moment: 96,
  parent: 120,
  tier: 128,
  is_predicted: 132,
  scale: 136,
  sizeof: 144,
} as const;

export const Window = {
  begin: 0,
  seconds: 8,
  sizeof: 16,
} as const;

export const Scene = {
  moment: 0,
  characters: 24,
  events: 36,
  entered: 48,
  left: 60,
  is_new_world: 72,
  has_missed_events: 76,
  retracted: 80,
  windows: 92,
  sizeof: 104,
} as const;

export const ActiveState = {
  machine: 0,
  state: 4,
  sizeof: 8,
} as const;

export const Facts = {
  states: 0,
  parameters: 12,
  curves: 24,
  body_groups: 36,
  parent_socket: 48,
  morphs: 52,
  hidden_parts: 64,
  sizeof: 76,
} as const;

export const Statistics = {
  frames: 0,
  bytes: 8,
  clip_bytes: 16,
  events: 24,
  dropped_frames: 32,
  reconnections: 40,
  delay_seconds: 48,
  jitter_seconds: 56,
  buffered_seconds: 64,
  is_connected: 72,
  delivery: 76,
  sizeof: 80,
} as const;

export const EngineSkeleton = {
  size: 0,
  joints: 4,
  root_parent: 16,
  sizeof: 20,
} as const;

export const SkeletonBinding = {
  id: 0,
  mismatches: 8,
  rig_joints: 12,
  unmatched: 24,
  misplaced: 36,
  missing: 48,
  sizeof: 64,
} as const;

export const PredictionOptions = {
  size: 0,
  smoothing_seconds: 8,
  extra_latency_seconds: 16,
  sizeof: 24,
} as const;

export const PredictionStatus = {
  is_active: 0,
  tick: 8,
  hash: 16,
  corrections: 24,
  lead_seconds: 32,
  sizeof: 40,
} as const;

export const PlayerOptions = {
  size: 0,
  axes: 4,
  encoding: 8,
  send_rate: 16,
  name: 24,
  interest: 28,
  token: 32,
  playback: 36,
  delivery: 40,
  sizeof: 48,
} as const;

export interface Functions {
  _posecast_player_error(): number;
  _posecast_player_open(world: number, options: number, player: number): number;
  _posecast_player_close(player: number): void;
  _posecast_player_poll(player: number, action: number): number;
  _posecast_player_receive(player: number, message: number, size: number): number;
  _posecast_player_take_message(player: number, message: number): number;
  _posecast_player_disconnected(player: number, reason: number): number;
  _posecast_player_take_udp_offer(player: number, address: number): number;
  _posecast_player_change_connection(player: number, delivery: number): number;
  _posecast_player_set_time(player: number, seconds: number): number;
  _posecast_player_advance(player: number, seconds: number, scene: number): number;
  _posecast_player_skip_to_tick(player: number, tick: bigint, scene: number): number;
  _posecast_player_status(player: number): number;
  _posecast_player_statistics(player: number, statistics: number): number;
  _posecast_player_set_interest(player: number, interest: number): number;
  _posecast_player_set_token(player: number, token: number): number;
  _posecast_player_reconnect(player: number): number;
  _posecast_player_rig(player: number, character: bigint, rig: number): number;
  _posecast_player_pose(player: number, character: bigint, pose: number): number;
  _posecast_player_facts(player: number, character: bigint, facts: number): number;
  _posecast_player_socket(player: number, character: bigint, name: number, placement: number): number;
  _posecast_player_mesh(player: number, character: bigint, mesh: number): number;
  _posecast_player_bind_skeleton(player: number, character: bigint, skeleton: number, binding: number): number;
  _posecast_player_skeleton_pose(player: number, binding: bigint, character: bigint, local: number, count: number): number;
  _posecast_player_unbind_skeleton(player: number, binding: bigint): number;
  _posecast_player_predict(player: number, options: number): number;
  _posecast_player_predict_input(player: number, commands: number, count: number, tick: number): number;
  _posecast_player_predict_status(player: number, character: bigint, status: number): number;
}
