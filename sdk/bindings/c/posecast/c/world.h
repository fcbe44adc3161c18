// libposecast_world_c: a world in your own process, with no gRPC. docs/languages.md has the rules for errors, threads
// and lifetimes.
#ifndef POSECAST_C_WORLD_H
#define POSECAST_C_WORLD_H

#include "posecast/c/scene.h"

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

// Graphs.

// Gives a list of posecast_graph: all the graphs that characters can be spawned from.
posecast_code posecast_world_graphs(posecast_world* world, posecast_list* graphs);
// Gives a list of posecast_parameter with the names and types of a graph's parameters, and no values.
posecast_code posecast_world_parameters(posecast_world* world, const char* graph, posecast_list* parameters);
// Compiles `json` as if it were the file NAME.graph.json among the assets. It may refer only to rigs and graphs that
// are loaded. Gives a list of const char*: its warnings.
posecast_code posecast_world_add_graph(posecast_world* world, const char* name, const char* json,
                                       posecast_list* warnings);

// Commands.

// Adds a character, which appears on the next tick.
posecast_code posecast_world_spawn(posecast_world* world, const posecast_new_character* character, uint64_t* id);
posecast_code posecast_world_despawn(posecast_world* world, uint64_t character);
// Sends commands, which apply on their tick. Consecutive commands for the same character and tick form a run, which
// applies atomically and independently of the other runs. Returns the first failure. If `codes` is not null, it
// receives `count` codes: for each command, the result of its run.
posecast_code posecast_world_send(posecast_world* world, const posecast_command* commands, size_t count,
                                  posecast_code* codes);
// Writes to a blackboard, a named set of values that drive the parameters of the characters that are bound to it. The
// blackboard is made if it is new. `values` are commands that set parameters, whose `character` and `tick` are not
// read.
posecast_code posecast_world_write_blackboard(posecast_world* world, const char* blackboard,
                                              const posecast_command* values, size_t count);
// Gives a list of posecast_parameter: the blackboard's values, sorted by name.
posecast_code posecast_world_read_blackboard(posecast_world* world, const char* blackboard, posecast_list* values);
// Deletes a blackboard. The characters that were bound to it keep the values of their parameters.
posecast_code posecast_world_delete_blackboard(posecast_world* world, const char* blackboard);
// Changes what stops ragdolls and hits. Removes the obstacles that `removed` names, and then adds `obstacles`, each of
// which replaces any of the same name.
posecast_code posecast_world_set_obstacles(posecast_world* world, const posecast_obstacle* obstacles, size_t count,
                                           const char* const* removed, size_t removed_count);

// Ticks. A report is good until the next call that gives one.

// Runs one tick, and gives its report.
posecast_code posecast_world_step(posecast_world* world, const posecast_report** report);
// Runs the first half of a tick, which applies commands and advances the graphs. Its report has all but the strikes.
// No other tick can run until posecast_world_end_step.
posecast_code posecast_world_begin_step(posecast_world* world, const posecast_report** report);
// Moves characters to where the game's own collision put them, and runs the second half of the tick. Each correction is
// a POSECAST_PLACE, a POSECAST_TELEPORT or a POSECAST_SET_ROTATION, whose `tick` is not read. The report has only what
// this half adds: `strikes`, `retracted_strikes` and `failures`. A correction that the world refuses is among those
// failures, and the tick ends all the same.
posecast_code posecast_world_end_step(posecast_world* world, const posecast_command* corrections, size_t count,
                                      const posecast_report** report);
// Makes the ticks up to `tick` final: after a rollback, none of their events or strikes is delivered or retracted.
posecast_code posecast_world_confirm(posecast_world* world, uint64_t tick);

// Queries.

// Gives a character's state as of the last tick.
posecast_code posecast_world_get(posecast_world* world, uint64_t character, const posecast_state** state);
// Gives a list of posecast_hit, with the nearest first.
posecast_code posecast_world_find_hits(posecast_world* world, const posecast_hit_query* query, posecast_list* hits);
// Gives a list with a posecast_hit_answer for each query. A query that fails has its own code, and the call succeeds.
posecast_code posecast_world_find_hits_batch(posecast_world* world, const posecast_hit_query* queries, size_t count,
                                             posecast_list* answers);
// Answers a hit query, and says why it hit or missed. That takes several times as long as finding its hits.
posecast_code posecast_world_explain_hits(posecast_world* world, const posecast_hit_query* query,
                                          const posecast_hit_explanation** explanation);
// Gives a list with a posecast_location for each query. A query that fails has its own code, and the call succeeds.
posecast_code posecast_world_locate(posecast_world* world, const posecast_locate_query* queries, size_t count,
                                    posecast_list* locations);
// Answers any query of control.proto, such as "Explain". The request and the response are JSON, in the handle's axes,
// and the request need not name the world.
posecast_code posecast_world_query(posecast_world* world, const char* name, const char* request, const char** response);
// These three give a character's rig, that rig's mesh, and the character's pose as of the last tick.
posecast_code posecast_world_rig(posecast_world* world, uint64_t character, const posecast_rig** rig);
posecast_code posecast_world_mesh(posecast_world* world, uint64_t character, const posecast_mesh** mesh);
posecast_code posecast_world_pose(posecast_world* world, uint64_t character, const posecast_pose** pose);

// Snapshots and hashes. Each is of one character, or with a `character` of 0, of the whole world.

// These two save and restore the bytes of a snapshot file.
posecast_code posecast_world_save_snapshot(posecast_world* world, uint64_t character, posecast_bytes* snapshot);
posecast_code posecast_world_load_snapshot(posecast_world* world, uint64_t character, const void* snapshot,
                                           size_t size);
// Gives the number of the last tick, and a hash of the state at its end. Equal states have equal hashes everywhere.
posecast_code posecast_world_hash(posecast_world* world, uint64_t character, uint64_t* tick, uint64_t* hash);

// Subscribers.

// Sets the rule for what the present and future subscribers called `subscriber` see. The empty name stands for all that
// have no rule of their own. A null `rule` removes the rule.
posecast_code posecast_world_set_view(posecast_world* world, const char* subscriber, const posecast_view_rule* rule);
// Ends the streams of the subscribers called `subscriber`, whose present relays and tokens open no others. `reason` may
// be null.
posecast_code posecast_world_eject(posecast_world* world, const char* subscriber, const char* reason);

// A relay serves one player (player.h) through the game's own netcode, which carries either whole messages, reliably
// and in order, or datagrams. The player is not trusted, and needs no token. No call to a relay waits for the player or
// for a tick.

// Makes a relay, and gives its id. `subscriber` is the name that view rules go by. It must not be empty, and the player
// cannot choose another.
posecast_code posecast_world_open_relay(posecast_world* world, const char* subscriber, uint64_t* relay);
// The same for a player that was opened with POSECAST_DATAGRAMS. Take all this relay's messages at least once a tick.
posecast_code posecast_world_open_datagram_relay(posecast_world* world, const char* subscriber, uint64_t* relay);
// Unsubscribes the relay's player. Closing the world closes all its relays.
posecast_code posecast_world_close_relay(posecast_world* world, uint64_t relay);
// Takes one whole message from the player. A bad one does not fail the call: the stream ends, and the player is told
// why.
posecast_code posecast_world_relay_receive(posecast_world* world, uint64_t relay, const void* message, size_t size);
// Gives the next message for the player, or a size of 0 if there is none. The bytes are good until the next call, for
// any relay. Take messages on every frame, but only as fast as the connection sends them: while they wait here, frames
// are left out.
posecast_code posecast_world_relay_take_message(posecast_world* world, uint64_t relay, posecast_bytes* message);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
