// What both C libraries share. docs/languages.md has the rules for errors, threads and lifetimes.
//
// A struct that you pass in starts with its `size`: zero all of it, set that to its sizeof, and each field that you
// leave is at its default. Structs that you get are the library's, and later versions may add fields to their ends.
#ifndef POSECAST_C_COMMON_H
#define POSECAST_C_COMMON_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C.
#include <stddef.h>
#include <stdint.h>

// The numbers are gRPC's, and any of those may come from a server.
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
  POSECAST_AXES_GODOT = 1,     // The same.
  POSECAST_AXES_UNITY = 2,     // Left-handed metres. +Y is up, and a character faces +Z.
  POSECAST_AXES_UNREAL = 3     // Left-handed centimetres. +Z is up, and a character faces +X.
};

// Its items are `stride` bytes apart, so that they can grow.
typedef struct posecast_list {
  const void* items;
  size_t count;
  size_t stride;
} posecast_list;

#define POSECAST_ITEM(type, list, index) ((const type*)((const char*)(list).items + (index) * (list).stride))

// These two never grow.
typedef struct posecast_placement {
  double position[3];
  double rotation[4];  // x, y, z, w. If you pass all zeros, there is none.
} posecast_placement;

typedef struct posecast_transform {
  float translation[3];
  float rotation[4];
  float scale[3];
} posecast_transform;

typedef struct posecast_world_options {
  uint32_t size;
  int32_t stepped;         // For a server's world: it ticks only when it is told to.
  double tick_rate;        // Default: 30.
  double history_seconds;  // How far back hit queries can look. Default: 1.
  // How far apart the two ticks of a hit query's moment may be. Default: enough for the tiers and a few late frames.
  uint64_t max_moment_ticks;
} posecast_world_options;

typedef struct posecast_new_character {
  uint32_t size;
  uint32_t groups;  // Bits for hit queries. Default: 1. To be in no group, set `has_groups` too.
  const char* graph;
  const char* variation;
  const char* rig;  // In place of a graph.
  uint64_t game_id;
  posecast_placement placement;
  uint64_t has_groups;  // If this is not 0, `groups` is used even when it is 0.
} posecast_new_character;

// Each with the fields of a command that it reads. A fade is in seconds.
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
  POSECAST_TELEPORT,           // the same
  POSECAST_SET_RATE,           // number
  POSECAST_PLAY,               // name: the machine, by default "main"; text: the state; number: the fade
  POSECAST_ATTACH,             // name: the slot; text: the graph, which replaces any other; number: the fade
  POSECAST_DETACH,             // name: the slot; number: the fade
  POSECAST_SET_LAYER_WEIGHT,   // name, number
  POSECAST_CHANGE_GRAPH,       // text: the graph; number: the fade
  POSECAST_APPLY_ROOT_MOTION,  // number
  POSECAST_JSON,               // text: any Command of command.proto as JSON, in the handle's axes
  POSECAST_SET_ROTATION        // rotation; number: not 0 to teleport. The character keeps its position.
};

typedef struct posecast_command {
  uint32_t size;
  int32_t kind;
  uint64_t character;
  const char* name;
  const char* text;
  double number;
  posecast_placement placement;
} posecast_command;

enum { POSECAST_CUE = 1, POSECAST_NATIVE_EVENT, POSECAST_GRAPH_EVENT, POSECAST_ID_EVENT, POSECAST_FOOT_EVENT };
// A window's begin is followed by exactly one end.
enum { POSECAST_POINT = 1, POSECAST_BEGIN, POSECAST_END };

typedef struct posecast_event {
  uint64_t tick;
  uint64_t character;
  const char* name;
  const char* payload;  // A JSON object, or empty.
  const char* source;   // The clip that it came from, or MACHINE/STATE.
  int32_t kind;
  int32_t phase;
  float weight;
  float fraction;  // When it happened, from 0 at the tick before to 1 at this one.
} posecast_event;

typedef struct posecast_movement {
  uint64_t character;
  uint64_t game_id;
  posecast_placement placement;
  posecast_placement root_motion;  // The tick's, in the frame that it started from, whether or not it was applied.
} posecast_movement;

typedef struct posecast_hit {
  uint64_t character;
  uint64_t game_id;
  const char* joint;
  const char* hitbox;
  const char* group;
  double point[3];
  double normal[3];
  double distance;
  // For a weapon's strike.
  uint64_t attacker;
  const char* weapon;
  // The character that the one who was hit follows, or 0.
  uint64_t parent;
  uint64_t parent_game_id;
} posecast_hit;

// Something that a tick could not do for a character, such as sweep a weapon that has lost its socket.
typedef struct posecast_failure {
  uint64_t character;
  const char* message;
  posecast_code code;
} posecast_failure;

typedef struct posecast_report {
  uint64_t tick;
  posecast_list events;     // posecast_event
  posecast_list movements;  // posecast_movement, for everyone
  posecast_list strikes;    // posecast_hit
  posecast_list failures;   // posecast_failure
} posecast_report;

// The mix of two ticks that a client shows.
typedef struct posecast_moment {
  uint64_t from_tick;
  uint64_t to_tick;
  double fraction;
} posecast_moment;

enum {
  POSECAST_RAY = 0,       // Finds the first character.
  POSECAST_PIERCING_RAY,  // Finds each one.
  POSECAST_OVERLAP        // Finds each hitbox within `radius` of `origin`.
};

typedef struct posecast_hit_query {
  uint32_t size;
  int32_t shape;
  double origin[3];
  double direction[3];
  double length;  // Default: 1,000 m.
  double radius;
  double seconds_ago;
  posecast_moment moment;  // In place of that, if it has a `to_tick`.
  uint64_t ignore;         // A character, and whatever follows it.
  uint32_t groups;         // Only characters with one of these bits. Default: all.
  uint64_t has_groups;     // If this is not 0, `groups` is used even when it is 0, which finds nobody.
} posecast_hit_query;

typedef struct posecast_machine {
  const char* name;
  const char* state;
  double seconds;               // Since the state was entered.
  double normalized_time;       // From 0 to 1 in every loop.
  const char* transition_from;  // Empty unless it is fading into `state`.
  double transition_progress;
} posecast_machine;

enum {
  POSECAST_BOOL = 1,
  POSECAST_INT,
  POSECAST_FLOAT,
  POSECAST_ID,
  POSECAST_VECTOR,
  POSECAST_TARGET,
  POSECAST_TRIGGER
};

// A trigger's value is a bool. A target's position is in the space that the target was set in.
typedef struct posecast_parameter {
  const char* name;
  int32_t type;
  double number;
  const char* text;
  double position[3];
} posecast_parameter;

typedef struct posecast_state {
  uint64_t tick;
  const char* graph;
  posecast_placement placement;
  double rate;
  posecast_list machines;    // posecast_machine
  posecast_list parameters;  // posecast_parameter
} posecast_state;

typedef struct posecast_joint {
  const char* name;
  int32_t parent;  // An earlier joint, or -1.
  posecast_transform rest;
} posecast_joint;

typedef struct posecast_socket {
  const char* name;
  int32_t joint;
  posecast_transform offset;
} posecast_socket;

typedef struct posecast_rig {
  uint64_t id;
  posecast_list joints;   // posecast_joint
  posecast_list sockets;  // posecast_socket
} posecast_rig;

// A matrix is 16 floats, column by column.
typedef struct posecast_pose {
  size_t joint_count;
  const posecast_transform* local;  // Each joint, relative to its parent.
  const float* joint_matrices;      // Each joint, in character space.
  size_t binding_count;
  const float* skinning_matrices;  // From the mesh to character space.
} posecast_pose;

typedef struct posecast_bytes {
  const void* data;
  size_t size;
} posecast_bytes;
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#endif
