// libposecast_world_c: a world in your own process, with no gRPC. docs/languages.md has the rules for errors, threads
// and lifetimes.
#ifndef POSECAST_C_WORLD_H
#define POSECAST_C_WORLD_H

#include "posecast/c/common.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.
#ifdef __cplusplus
extern "C" {
#endif

typedef struct posecast_world posecast_world;

// Returns the error message of this thread's last failed call to this library.
const char* posecast_world_error(void);

// Loads the assets and makes an empty world. `assets` is a folder, a pack, or one graph. `options` may be null.
posecast_code posecast_world_open(const char* assets, const posecast_world_options* options, posecast_axes axes,
                                  posecast_world** world);
void posecast_world_close(posecast_world* world);

// Gives a list of posecast_parameter with the names and types of a graph's parameters, and no values.
posecast_code posecast_world_parameters(posecast_world* world, const char* graph, posecast_list* parameters);

// Adds a character, which appears on the next tick.
posecast_code posecast_world_spawn(posecast_world* world, const posecast_new_character* character, uint64_t* id);
posecast_code posecast_world_despawn(posecast_world* world, uint64_t character);
// Sends commands, which apply on their tick. Consecutive commands for the same character and tick form a run, which
// applies atomically and independently of the other runs. Returns the first failure. If `codes` is not null, it
// receives `count` codes: for each command, the result of its run.
posecast_code posecast_world_send(posecast_world* world, const posecast_command* commands, size_t count,
                                  posecast_code* codes);
// Runs one tick, and gives its report.
posecast_code posecast_world_step(posecast_world* world, const posecast_report** report);

// Gives a character's state as of the last tick.
posecast_code posecast_world_get(posecast_world* world, uint64_t character, const posecast_state** state);
// Gives a list of posecast_hit, with the nearest first.
posecast_code posecast_world_find_hits(posecast_world* world, const posecast_hit_query* query, posecast_list* hits);
// Answers any query of control.proto, such as "Explain" or "Locate". The request and the response are JSON, in the
// handle's axes, and the request need not name the world.
posecast_code posecast_world_query(posecast_world* world, const char* name, const char* request, const char** response);
// These two give a character's rig, and its pose as of the last tick.
posecast_code posecast_world_rig(posecast_world* world, uint64_t character, const posecast_rig** rig);
posecast_code posecast_world_pose(posecast_world* world, uint64_t character, const posecast_pose** pose);

// These two save and restore one character, or with a `character` of 0 the whole world. A snapshot is the bytes of a
// snapshot file.
posecast_code posecast_world_save_snapshot(posecast_world* world, uint64_t character, posecast_bytes* snapshot);
posecast_code posecast_world_load_snapshot(posecast_world* world, uint64_t character, const void* snapshot,
                                           size_t size);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
