// The types that all the C libraries share. docs/languages.md has the rules for errors, threads and lifetimes.
//
// A struct that you pass in starts with a `size` field. Zero the struct, and set `size` to its sizeof. A field left at
// zero has its default. The library owns the structs that it returns, and later versions may append fields to them.
#ifndef POSECAST_C_COMMON_H
#define POSECAST_C_COMMON_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C.
#include <stddef.h>
#include <stdint.h>

// The result of a call. The numbers are gRPC's status codes, and a server may also give those that are not listed here.
typedef int32_t posecast_code;
enum {
  POSECAST_OK = 0,
  POSECAST_INVALID_ARGUMENT = 3,
  POSECAST_DEADLINE_EXCEEDED = 4,
  POSECAST_NOT_FOUND = 5,
  POSECAST_ALREADY_EXISTS = 6,
  POSECAST_PERMISSION_DENIED = 7,
  POSECAST_RESOURCE_EXHAUSTED = 8,
  POSECAST_FAILED_PRECONDITION = 9,
  POSECAST_OUT_OF_RANGE = 11,
  POSECAST_INTERNAL = 13,
  POSECAST_UNAVAILABLE = 14,
  POSECAST_DATA_LOSS = 15,
  POSECAST_UNAUTHENTICATED = 16
};

// The axes and unit of every position, rotation and length that goes through a handle.
typedef int32_t posecast_axes;
enum {
  POSECAST_AXES_POSECAST = 0,  // Right-handed metres. +Y is up, and a character faces +Z.
  POSECAST_AXES_GODOT = 1,     // Godot's are the same as Posecast's.
  POSECAST_AXES_UNITY = 2,     // Left-handed metres. +Y is up, and a character faces +Z.
  POSECAST_AXES_UNREAL = 3     // Left-handed centimetres. +Z is up, and a character faces +X.
};

// A list of structs. Its items are `stride` bytes apart, so that later versions can add fields. Get one with
// POSECAST_ITEM.
typedef struct posecast_list {
  const void* items;
  size_t count;
  size_t stride;
} posecast_list;

#define POSECAST_ITEM(type, list, index) ((const type*)((const char*)(list).items + (index) * (list).stride))

// A position and a rotation. Later versions add no fields to this struct, or to posecast_transform.
typedef struct posecast_placement {
  double position[3];
  double rotation[4];  // The order is x, y, z, w. All zeros stand for no rotation.
} posecast_placement;

// The transform of a joint or a socket. The rotation is x, y, z, w.
typedef struct posecast_transform {
  float translation[3];
  float rotation[4];
  float scale[3];
} posecast_transform;

// A level of detail of a world's streams. Later versions add no fields to it.
typedef struct posecast_tier {
  double error;       // How far a joint may be from where it should be. Default: 1 mm.
  double drop_below;  // Joints whose body part is shorter than this stay at rest.
  uint32_t every;     // A character is updated once in this many frames. Default: 1.
} posecast_tier;

typedef struct posecast_world_options {
  uint32_t size;
  int32_t stepped;         // If this is set, a server's world ticks only when it is told to.
  double tick_rate;        // Default: 30.
  double history_seconds;  // How far back hit queries can look. Default: 1.
  // The most ticks between the `from_tick` and `to_tick` of a hit query's moment. Default: enough for the slowest tier
  // and a few late frames.
  uint64_t max_moment_ticks;
  int32_t has_history_seconds;  // If this is set, `history_seconds` is used even when it is 0.
  int32_t has_no_ground;        // If this is set, ragdolls land only on obstacles.
  double ground;                // The height of the plane that ragdolls land on.
  const posecast_tier* tiers;   // The streams' levels of detail, from the finest. Default: those of docs/streams.md.
  size_t tier_count;
  // Subscribers get the values of these parameters and curves, for each character that has them.
  const char* const* exposed_parameters;
  size_t exposed_parameter_count;
  const char* const* exposed_curves;
  size_t exposed_curve_count;
} posecast_world_options;

// The kinds of command. Beside each are the fields of posecast_command that it reads. A fade is in seconds. Any other
// command of command.proto is sent as POSECAST_JSON.
enum {
  POSECAST_SET_BOOL = 1,       // name, number
  POSECAST_SET_INT,            // name, number
  POSECAST_SET_FLOAT,          // name, number
  POSECAST_SET_ID,             // name, text
  POSECAST_SET_VECTOR,         // name, position
  POSECAST_SET_TARGET,         // name, position in the world
  POSECAST_SET_TRIGGER,        // name
  POSECAST_RESET_TRIGGER,      // name
  POSECAST_PLACE,              // placement; with a rotation of all zeros, the character keeps its own
  POSECAST_TELEPORT,           // placement, as for POSECAST_PLACE
  POSECAST_SET_RATE,           // number
  POSECAST_PLAY,               // name: the machine, by default "main"; text: the state; number: the fade
  POSECAST_ATTACH,             // name: the slot; text: the graph, which replaces any other; number: the fade
  POSECAST_DETACH,             // name: the slot; number: the fade
  POSECAST_SET_LAYER_WEIGHT,   // name, number
  POSECAST_CHANGE_GRAPH,       // text: the graph; number: the fade
  POSECAST_APPLY_ROOT_MOTION,  // number
  POSECAST_JSON,               // text: any Command of command.proto as JSON, in the handle's axes
  POSECAST_SET_ROTATION,       // rotation; number: not 0 to teleport. The character keeps its position.
  POSECAST_MARK_INPUT,         // tick: that of a predicted input, which the commands beside this one have too
  POSECAST_BIND,               // name: the blackboard
  POSECAST_UNBIND,             // name: the blackboard
  POSECAST_SET_SCALE,          // number: the character's size, from 0.01 to 100
  POSECAST_SHOW_PART           // name: a part of the mesh; number: 0 to hide it
};

// One command for one character. Its `kind`, from the list above, says which of the other fields are read.
typedef struct posecast_command {
  uint32_t size;
  int32_t kind;
  uint64_t character;
  const char* name;
  const char* text;
  double number;
  posecast_placement placement;
  // The tick that the command is for, or 0 for the next. A command for a later tick is checked when that tick comes.
  uint64_t tick;
  int32_t inertial;  // If this is set, the command's fade is an inertial one, and not a cross-fade.
} posecast_command;

// Describes a character to spawn.
typedef struct posecast_new_character {
  uint32_t size;
  uint32_t groups;  // A bitmask that hit queries filter by. Default: 1. To be in no group, set `has_groups` too.
  const char* graph;
  const char* variation;
  const char* rig;  // A rig to run the graph on, in place of the graph's own. It may also be given without a graph.
  uint64_t game_id;
  posecast_placement placement;
  uint64_t has_groups;  // If this is not 0, `groups` is used even when it is 0.
  // Commands that set parameters, whose values are in force when the graph starts. Their `character` and `tick` are
  // not read.
  const posecast_command* parameters;
  size_t parameter_count;
  const char* const* blackboards;  // The blackboards to bind to. Their values apply after `parameters`.
  size_t blackboard_count;
  uint64_t seed;                // Seeds the graph's random choices. Default: the character's id.
  int32_t has_seed;             // If this is set, `seed` is used even when it is 0.
  int32_t ignores_root_motion;  // If this is set, root motion is reported, but does not move the character.
  double scale;                 // The character's size, from 0.01 to 100. Default: 1.
} posecast_new_character;

// The kinds of event.
enum { POSECAST_CUE = 1, POSECAST_NATIVE_EVENT, POSECAST_GRAPH_EVENT, POSECAST_ID_EVENT, POSECAST_FOOT_EVENT };
// The phases of an event. A window's begin is followed by exactly one end.
enum { POSECAST_POINT = 1, POSECAST_BEGIN, POSECAST_END };

// Something that happened in a character's animation, such as a footstep, or the begin or end of a window.
typedef struct posecast_event {
  uint64_t tick;
  uint64_t character;
  const char* name;
  const char* payload;  // The event's data as a JSON object, or empty if it has none.
  const char* source;   // The clip that it came from, or MACHINE/STATE.
  int32_t kind;
  int32_t phase;
  float weight;            // The blend weight of the event's clip.
  float fraction;          // When it happened, from 0 at the tick before to 1 at this one.
  uint64_t parent;         // The character that this one follows, or 0.
  uint32_t index;          // With `tick` and `character`, this identifies the event.
  int32_t is_view_change;  // The window began or ended only because its character came into view or left it.
} posecast_event;

// Where a character is after a tick, and how its animation moved it.
typedef struct posecast_movement {
  uint64_t character;
  uint64_t game_id;
  posecast_placement placement;
  // The tick's root motion, whether or not it was applied, in the character's own space at the start of the tick.
  posecast_placement root_motion;
} posecast_movement;

// The active state of one state machine.
typedef struct posecast_active_state {
  const char* machine;
  const char* state;
} posecast_active_state;

// A hitbox that a query or a weapon touched.
typedef struct posecast_hit {
  uint64_t character;
  uint64_t game_id;
  const char* joint;
  const char* hitbox;
  const char* group;
  double point[3];
  double normal[3];
  double distance;
  // These two are set only for a weapon's strike.
  uint64_t attacker;
  const char* weapon;
  // If the character that was hit is a follower, its parent. Otherwise 0.
  uint64_t parent;
  uint64_t parent_game_id;
  double fraction;  // When a weapon struck, from 0 at the tick before to 1 at this one.
  // These two say what the character was doing at the time that it was hit.
  posecast_list windows;  // A list of const char*, sorted: the names of its open windows.
  posecast_list states;   // A list of posecast_active_state.
} posecast_hit;

// Something that a tick could not do for a character, such as sweep a weapon that has lost its socket.
typedef struct posecast_failure {
  uint64_t character;
  const char* message;
  posecast_code code;
} posecast_failure;

// A machine's move from one state to another. `from` is empty if the machine has started, and `to` if it has stopped.
typedef struct posecast_state_change {
  uint64_t character;
  const char* machine;
  const char* from;
  const char* to;
} posecast_state_change;

// All that happened in one tick.
typedef struct posecast_report {
  uint64_t tick;
  posecast_list events;         // A list of posecast_event.
  posecast_list movements;      // A list of posecast_movement, with one for every character.
  posecast_list strikes;        // A list of posecast_hit.
  posecast_list failures;       // A list of posecast_failure.
  posecast_list state_changes;  // A list of posecast_state_change.
  // These two were reported before a rollback, and did not happen when their ticks ran again.
  posecast_list retracted;          // A list of posecast_event.
  posecast_list retracted_strikes;  // A list of posecast_hit.
} posecast_report;

// The time that a client shows: `fraction` of the way from `from_tick` to `to_tick`.
typedef struct posecast_moment {
  uint64_t from_tick;
  uint64_t to_tick;
  double fraction;
} posecast_moment;

// The shapes of a hit query.
enum {
  POSECAST_RAY = 0,       // Finds the first character in the ray's way.
  POSECAST_PIERCING_RAY,  // Finds each character in the ray's way.
  POSECAST_OVERLAP,       // Finds each hitbox within `radius` of `origin`.
  POSECAST_CAPSULE        // Finds each hitbox within `radius` of the line from `origin` to `end`.
};

// A ray, a sphere or a capsule to test against hitboxes, now or in the recent past.
typedef struct posecast_hit_query {
  uint32_t size;
  int32_t shape;
  double origin[3];
  double direction[3];
  double length;  // Default: 1,000 m.
  double radius;
  double seconds_ago;
  posecast_moment moment;   // This is used instead of `seconds_ago` if it has a `to_tick`.
  uint64_t ignore;          // This character and its followers are never hit.
  uint32_t groups;          // A character is hit only if it has one of these bits. Default: all.
  uint64_t has_groups;      // If this is not 0, `groups` is used even when it is 0, which finds nobody.
  const uint64_t* ignored;  // More characters to ignore, besides `ignore`.
  size_t ignored_count;
  const char* const* hitbox_groups;  // If there are any, only hitboxes of these groups are hit.
  size_t hitbox_group_count;
  double end[3];
  const char* const* skip_windows;  // A character that has a window of one of these names open is not hit.
  size_t skip_window_count;
  int32_t blocked_by_obstacles;  // If this is set, nothing behind one of the world's obstacles is hit.
} posecast_hit_query;

// The answer to one hit query of a batch.
typedef struct posecast_hit_answer {
  posecast_code code;
  const char* message;  // Says why the query failed. It is empty if `code` is POSECAST_OK.
  posecast_list hits;   // A list of posecast_hit, with the nearest first.
} posecast_hit_answer;

// The reasons why a query hit or missed.
enum {
  POSECAST_REASON_HIT = 1,
  POSECAST_REASON_MISSED,        // The shape touched no hitbox. `hit` is the nearest, and `gap` is how far.
  POSECAST_REASON_NOBODY,        // The filter allows no hitbox near the shape.
  POSECAST_REASON_IGNORED,       // The query ignores the character, or the one that carries it.
  POSECAST_REASON_GROUPS,        // The character has none of the query's `groups`.
  POSECAST_REASON_HITBOX_GROUP,  // The hitbox is in none of the query's `hitbox_groups`.
  POSECAST_REASON_WINDOW,        // The character had the window `name` open, which is in `skip_windows`.
  POSECAST_REASON_OBSTACLE,      // The obstacle `name` was in the way, at `point`.
  POSECAST_REASON_PROP           // The character is a prop that another was carrying.
};

// The answer to a hit query, with why it hit or missed.
typedef struct posecast_hit_explanation {
  posecast_list hits;  // A list of posecast_hit, with the nearest first.
  int32_t reason;
  const char* text;  // The whole explanation, as a sentence for a log. Its lengths are in metres.
  // The hit that was made or prevented, or for a miss the nearest point of the nearest hitbox. It may be null.
  const posecast_hit* hit;
  double gap;
  const char* name;
  double point[3];  // For a miss, the point of the shape's axis that came nearest.
} posecast_hit_explanation;

// Asks where a character and its parts are, or were in the recent past.
typedef struct posecast_locate_query {
  uint32_t size;
  int32_t hitboxes;  // Set this to ask for all of the character's hitboxes too.
  uint64_t character;
  double seconds_ago;
  posecast_moment moment;  // This is used instead of `seconds_ago` if it has a `to_tick`.
  const char* const* joints;
  size_t joint_count;
  const char* const* sockets;
  size_t socket_count;
} posecast_locate_query;

// The answer to a posecast_locate_query. Each list is of posecast_placement, in the world.
typedef struct posecast_location {
  posecast_code code;
  const char* message;  // Says why the query failed. It is empty if `code` is POSECAST_OK.
  posecast_placement placement;
  posecast_list joints;    // These are in the query's order.
  posecast_list sockets;   // These are in the query's order.
  posecast_list hitboxes;  // These are in the rig's order.
} posecast_location;

// A static shape that ragdolls collide with, and that can block hits: a box whose edges are rounded by `radius`. With
// no `half_extents` it is a sphere, and with `vertices` and `indices` it is a triangle mesh instead.
typedef struct posecast_obstacle {
  uint32_t size;
  const char* name;
  posecast_placement placement;
  double half_extents[3];
  double radius;
  const float* vertices;  // Each vertex is three floats, relative to the placement.
  size_t vertex_count;
  const uint32_t* indices;  // Each triangle has three.
  size_t index_count;
} posecast_obstacle;

// The active state of one of a character's machines.
typedef struct posecast_machine {
  const char* name;
  const char* state;
  double seconds;               // The time since the state was entered.
  double normalized_time;       // How far the state has played, from 0 to 1 in every loop.
  const char* transition_from;  // The state that is fading out, or empty if there is none.
  double transition_progress;
} posecast_machine;

// The types of parameter.
enum {
  POSECAST_BOOL = 1,
  POSECAST_INT,
  POSECAST_FLOAT,
  POSECAST_ID,
  POSECAST_VECTOR,
  POSECAST_TARGET,
  POSECAST_TRIGGER
};

// A parameter and its value. A trigger's value is a bool. A target's position is in the space that the target was set
// in.
typedef struct posecast_parameter {
  const char* name;
  int32_t type;
  double number;
  const char* text;
  double position[3];
} posecast_parameter;

// The names that a graph offers to game code.
typedef struct posecast_graph {
  const char* name;
  posecast_list parameters;  // A list of posecast_parameter, with names and types, and no values.
  posecast_list variations;  // A list of const char*.
  posecast_list slots;       // A list of const char*.
  posecast_list layers;      // A list of const char*.
} posecast_graph;

// The value of a curve, a body group or a morph target.
typedef struct posecast_named_number {
  const char* name;
  double number;
} posecast_named_number;

// A window of a character that has begun and not yet ended.
typedef struct posecast_open_window {
  const char* name;
  const char* source;  // The clip or the state that it came from, as in a posecast_event.
  int32_t kind;
  float progress;  // How far it has played, from 0 to 1. It stays at 0 if its end is not known.
  float weight;
} posecast_open_window;

// A character as of a tick.
typedef struct posecast_state {
  uint64_t tick;
  const char* graph;
  posecast_placement placement;
  double rate;
  posecast_list machines;    // A list of posecast_machine.
  posecast_list parameters;  // A list of posecast_parameter.
  posecast_list windows;     // A list of posecast_open_window.
  posecast_list curves;      // A list of posecast_named_number, sorted by name.
  const char* clip;          // The dominant clip, or empty if there is none.
  double clip_time;
  posecast_list blackboards;  // A list of const char*: the blackboards that the character is bound to.
  uint64_t game_id;
  uint64_t parent;       // The character that it follows, or 0.
  int32_t is_limp;       // Whether it is a ragdoll.
  int32_t is_asleep;     // Whether it is a ragdoll that has come to rest.
  double scale;          // Its size, where 1 is that of its rig.
  const char* rig;       // The name of its rig.
  posecast_list morphs;  // A list of posecast_named_number, sorted by name: the morph targets whose weight is not 0.
  int32_t is_face_up;    // Whether its ragdoll lies on its back, or did when it was last limp.
} posecast_state;

typedef struct posecast_joint {
  const char* name;
  int32_t parent;  // The index of an earlier joint, or -1 for a root.
  posecast_transform rest;
} posecast_joint;

// A named attachment point, at a fixed offset from a joint.
typedef struct posecast_socket {
  const char* name;
  int32_t joint;
  posecast_transform offset;
} posecast_socket;

// A shape that hits are tested against: a box with rounded edges, in a joint's space.
typedef struct posecast_hitbox {
  const char* name;
  const char* group;
  int32_t joint;
  posecast_transform offset;
  double half_extents[3];
  double radius;
} posecast_hitbox;

// Ties vertices of the mesh to a joint. Its skinning matrix is the joint's matrix times `inverse_bind`.
typedef struct posecast_skin_binding {
  int32_t joint;  // It is -1 for a part of the mesh that follows no joint.
  float inverse_bind[16];
} posecast_skin_binding;

// A character's skeleton, and all that is attached to its joints.
typedef struct posecast_rig {
  uint64_t id;
  posecast_list joints;    // A list of posecast_joint.
  posecast_list sockets;   // A list of posecast_socket.
  posecast_list hitboxes;  // A list of posecast_hitbox.
  posecast_list bindings;  // A list of posecast_skin_binding.
  // The rig's path under the server's assets, without its suffix, such as "heroes/knight". One id has one name.
  const char* name;
  posecast_list morphs;  // A list of posecast_named_number: each morph target, with the weight that it has at rest.
  posecast_list parts;   // A list of const char*: the names of the mesh's parts, which a character can show or hide.
} posecast_rig;

// A character's pose. A matrix is 16 floats, column by column.
typedef struct posecast_pose {
  size_t joint_count;
  const posecast_transform* local;  // Each joint's transform, relative to its parent.
  const float* joint_matrices;      // Each joint's matrix, in character space.
  size_t binding_count;             // A binding is a joint that the mesh is skinned to.
  const float* skinning_matrices;   // Each binding's matrix, from the mesh to character space.
} posecast_pose;

typedef struct posecast_bytes {
  const void* data;
  size_t size;
} posecast_bytes;

// One vertex of a skinned mesh, which up to four joints move. Later versions add no fields to it.
typedef struct posecast_vertex {
  float position[3];
  float normal[3];
  uint32_t bindings[4];  // These index the rig's bindings, and so a pose's skinning matrices.
  float weights[4];
  float texture_coordinates[2];
} posecast_vertex;

// How a morph target changes one vertex, before it is skinned. Later versions add no fields to it.
typedef struct posecast_morph_offset {
  uint32_t vertex;
  float position[3];
  float normal[3];
} posecast_morph_offset;

// How a morph target changes a part of a mesh. Most shapes have a `start` of 0, a `peak` of 1 and no `end`, and their
// offsets are multiplied by the target's weight. docs/morphs.md has the rule for the others, the in-between shapes.
typedef struct posecast_morph_shape {
  uint32_t morph;  // An index of the rig's morph targets.
  size_t offset_count;
  const posecast_morph_offset* offsets;
  float start;
  float peak;
  float end;
  int32_t has_end;
} posecast_morph_shape;

// The triangles of a mesh that have one material.
typedef struct posecast_mesh_part {
  size_t vertex_count;
  const posecast_vertex* vertices;
  size_t index_count;
  const uint32_t* indices;  // Each triangle has three, counter-clockwise as seen from its front.
  float base_color[4];      // The colour is linear, and not sRGB.
  int32_t texture;          // The index of the texture that multiplies the base colour, or -1.
  const char* name;         // One of the rig's `parts`. Several materials may belong to one.
  posecast_list shapes;     // A list of posecast_morph_shape.
  float alpha_cutoff;       // A pixel whose alpha is below this is not drawn.
} posecast_mesh_part;

// A rig's skinned mesh, in its bind pose.
typedef struct posecast_mesh {
  posecast_list parts;     // A list of posecast_mesh_part.
  posecast_list textures;  // A list of posecast_bytes. Each is a PNG, JPEG or WebP file, in sRGB.
} posecast_mesh;
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#endif
