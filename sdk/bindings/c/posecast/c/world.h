// libposecast_world_c: a world in your own process, with no gRPC.
#ifndef POSECAST_C_WORLD_H
#define POSECAST_C_WORLD_H

#include "posecast/c/common.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.
#ifdef __cplusplus
extern "C" {
#endif

typedef struct posecast_world posecast_world;

// Why this thread's last call of this library failed.
const char* posecast_world_error(void);

// `assets` is a folder, a pack, or one graph. `options` may be null.
posecast_code posecast_world_open(const char* assets, const posecast_world_options* options, posecast_axes axes,
                                  posecast_world** world);
void posecast_world_close(posecast_world* world);

// Of posecast_parameter: the names and types of those that a graph has, without values.
posecast_code posecast_world_parameters(posecast_world* world, const char* graph, posecast_list* parameters);

// The character appears on the next tick.
posecast_code posecast_world_spawn(posecast_world* world, const posecast_new_character* character, uint64_t* id);
posecast_code posecast_world_despawn(posecast_world* world, uint64_t character);
// They apply on the next tick. Each run of commands for one character applies whole or not at all, whatever becomes of
// the others. It returns the first failure; `codes`, unless it is null, gets that of each command's run.
posecast_code posecast_world_send(posecast_world* world, const posecast_command* commands, size_t count,
                                  posecast_code* codes);
posecast_code posecast_world_step(posecast_world* world, const posecast_report** report);

// As of the last tick.
posecast_code posecast_world_get(posecast_world* world, uint64_t character, const posecast_state** state);
// Of posecast_hit, with the nearest first.
posecast_code posecast_world_find_hits(posecast_world* world, const posecast_hit_query* query, posecast_list* hits);
posecast_code posecast_world_rig(posecast_world* world, uint64_t character, const posecast_rig** rig);
posecast_code posecast_world_pose(posecast_world* world, uint64_t character, const posecast_pose** pose);

// A `character` of 0 is the whole world. A snapshot is the bytes of its file.
posecast_code posecast_world_save_snapshot(posecast_world* world, uint64_t character, posecast_bytes* snapshot);
posecast_code posecast_world_load_snapshot(posecast_world* world, uint64_t character, const void* snapshot,
                                           size_t size);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
