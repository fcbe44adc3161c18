// libposecast_client_c: control of a server's world, and playback of its stream. docs/languages.md has the rules for
// errors, threads and lifetimes.
#ifndef POSECAST_C_CLIENT_H
#define POSECAST_C_CLIENT_H

#include "posecast/c/scene.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C.
#ifdef __cplusplus
extern "C" {
#endif

// Returns the error message of this thread's last failed call to this library.
const char* posecast_client_error(void);

// The TLS settings and the access token of a client. A server on loopback needs none of them by default.
typedef struct posecast_credentials {
  uint32_t size;
  int32_t tls;  // Turns on TLS. Giving any file, or a `server_name`, turns it on too.
  const char* token;
  const char* ca_file;           // The CA certificates to trust. Default: the system's.
  const char* server_name;       // The name in the server's certificate, if it is not the address's host.
  const char* certificate_file;  // With `key_file`, the client's own certificate, for mutual TLS.
  const char* key_file;
  int32_t insecure;  // Allows sending the token without TLS to an address that is not loopback.
} posecast_credentials;

// A control handle lets a game server drive one world on a server. Its calls block for one round trip.

typedef struct posecast_control posecast_control;

typedef struct posecast_control_options {
  uint32_t size;
  posecast_axes axes;
  // How long to keep retrying a call while the server is unavailable. To survive a server's restart, make this longer
  // than the restart takes. Default: 2.
  double retry_seconds;
  const posecast_credentials* credentials;
} posecast_control_options;

// Makes a handle, which connects at its first call. The world need not exist yet. `options` may be null.
posecast_code posecast_control_open(const char* address, const char* world, const posecast_control_options* options,
                                    posecast_control** control);
// Frees the handle. The world goes on running on its server.
void posecast_control_close(posecast_control* control);
// Sets the access token that later calls send.
posecast_code posecast_control_set_token(posecast_control* control, const char* token);

// Creates the handle's world on the server. `options` may be null.
posecast_code posecast_control_create_world(posecast_control* control, const posecast_world_options* options);
posecast_code posecast_control_delete_world(posecast_control* control);

// Gives the next tick's report of a world that runs on its own clock, or null if none arrives within `wait_seconds`.
// Every tick since the first call of this function is reported, in order.
posecast_code posecast_control_next_report(posecast_control* control, double wait_seconds,
                                           const posecast_report** report);

// These work as the functions of the same names in world.h do, with these differences:
// - Only a stepped world can be stepped. A confirmation goes to the server with the next step.
// - The failures of an end_step are only those of its corrections.
// - A graph that is added is there for every world of the server.
// - A relay connects to the server with the handle's credentials. Its messages arrive in the background.
// - Rigs, meshes and poses come from a stream, below.
posecast_code posecast_control_graphs(posecast_control* control, posecast_list* graphs);
posecast_code posecast_control_parameters(posecast_control* control, const char* graph, posecast_list* parameters);
posecast_code posecast_control_add_graph(posecast_control* control, const char* name, const char* json,
                                         posecast_list* warnings);
posecast_code posecast_control_spawn(posecast_control* control, const posecast_new_character* character, uint64_t* id);
posecast_code posecast_control_despawn(posecast_control* control, uint64_t character);
posecast_code posecast_control_send(posecast_control* control, const posecast_command* commands, size_t count,
                                    posecast_code* codes);
posecast_code posecast_control_write_blackboard(posecast_control* control, const char* blackboard,
                                                const posecast_command* values, size_t count);
posecast_code posecast_control_read_blackboard(posecast_control* control, const char* blackboard,
                                               posecast_list* values);
posecast_code posecast_control_delete_blackboard(posecast_control* control, const char* blackboard);
posecast_code posecast_control_set_obstacles(posecast_control* control, const posecast_obstacle* obstacles,
                                             size_t count, const char* const* removed, size_t removed_count);
posecast_code posecast_control_step(posecast_control* control, const posecast_report** report);
posecast_code posecast_control_begin_step(posecast_control* control, const posecast_report** report);
posecast_code posecast_control_end_step(posecast_control* control, const posecast_command* corrections, size_t count,
                                        const posecast_report** report);
posecast_code posecast_control_confirm(posecast_control* control, uint64_t tick);
posecast_code posecast_control_get(posecast_control* control, uint64_t character, const posecast_state** state);
posecast_code posecast_control_find_hits(posecast_control* control, const posecast_hit_query* query,
                                         posecast_list* hits);
posecast_code posecast_control_find_hits_batch(posecast_control* control, const posecast_hit_query* queries,
                                               size_t count, posecast_list* answers);
posecast_code posecast_control_explain_hits(posecast_control* control, const posecast_hit_query* query,
                                            const posecast_hit_explanation** explanation);
posecast_code posecast_control_locate(posecast_control* control, const posecast_locate_query* queries, size_t count,
                                      posecast_list* locations);
posecast_code posecast_control_query(posecast_control* control, const char* name, const char* request,
                                     const char** response);
posecast_code posecast_control_save_snapshot(posecast_control* control, uint64_t character, posecast_bytes* snapshot);
posecast_code posecast_control_load_snapshot(posecast_control* control, uint64_t character, const void* snapshot,
                                             size_t size);
posecast_code posecast_control_hash(posecast_control* control, uint64_t character, uint64_t* tick, uint64_t* hash);
posecast_code posecast_control_set_view(posecast_control* control, const char* subscriber,
                                        const posecast_view_rule* rule);
posecast_code posecast_control_eject(posecast_control* control, const char* subscriber, const char* reason);
posecast_code posecast_control_open_relay(posecast_control* control, const char* subscriber, uint64_t* relay);
posecast_code posecast_control_open_datagram_relay(posecast_control* control, const char* subscriber, uint64_t* relay);
posecast_code posecast_control_close_relay(posecast_control* control, uint64_t relay);
posecast_code posecast_control_relay_receive(posecast_control* control, uint64_t relay, const void* message,
                                             size_t size);
posecast_code posecast_control_relay_take_message(posecast_control* control, uint64_t relay, posecast_bytes* message);

// A stream handle lets a game client watch a world. Frames arrive and are decoded in the background.

typedef struct posecast_stream posecast_stream;

typedef struct posecast_stream_options {
  uint32_t size;
  posecast_axes axes;
  int32_t encoding;
  double send_rate;  // The frames to send in a second. Default: the tick rate.
  const char* name;  // What the game server calls this subscriber.
  const posecast_interest* interest;
  const posecast_credentials* credentials;
  const posecast_playback_options* playback;
  const char* clip_cache;  // A folder that keeps downloaded clips between runs.
} posecast_stream_options;

// Subscribes to a world, and returns once the first frame has arrived. `options` may be null.
posecast_code posecast_stream_open(const char* address, const char* world, const posecast_stream_options* options,
                                   posecast_stream** stream);
void posecast_stream_close(posecast_stream* stream);

// Waits for the frame of `tick` or a later one, and shows the newest frame without interpolation. It is for tools,
// and for stepped worlds.
posecast_code posecast_stream_wait(posecast_stream* stream, uint64_t tick, double timeout_seconds,
                                   const posecast_scene** scene);

// These work as the functions of the same names in player.h do.
posecast_code posecast_stream_advance(posecast_stream* stream, double seconds, const posecast_scene** scene);
posecast_code posecast_stream_status(posecast_stream* stream);
posecast_code posecast_stream_statistics(posecast_stream* stream, const posecast_statistics** statistics);
posecast_code posecast_stream_set_interest(posecast_stream* stream, const posecast_interest* interest);
posecast_code posecast_stream_set_token(posecast_stream* stream, const char* token);
posecast_code posecast_stream_reconnect(posecast_stream* stream);
posecast_code posecast_stream_rig(posecast_stream* stream, uint64_t character, const posecast_rig** rig);
posecast_code posecast_stream_pose(posecast_stream* stream, uint64_t character, const posecast_pose** pose);
posecast_code posecast_stream_facts(posecast_stream* stream, uint64_t character, const posecast_facts** facts);
posecast_code posecast_stream_socket(posecast_stream* stream, uint64_t character, const char* name,
                                     posecast_placement* placement);
posecast_code posecast_stream_mesh(posecast_stream* stream, uint64_t character, const posecast_mesh** mesh);
posecast_code posecast_stream_bind_skeleton(posecast_stream* stream, uint64_t character,
                                            const posecast_engine_skeleton* skeleton,
                                            const posecast_skeleton_binding** binding);
posecast_code posecast_stream_skeleton_pose(posecast_stream* stream, uint64_t binding, uint64_t character,
                                            posecast_transform* local, size_t count);
posecast_code posecast_stream_unbind_skeleton(posecast_stream* stream, uint64_t binding);
posecast_code posecast_stream_predict(posecast_stream* stream, const posecast_prediction_options* options);
posecast_code posecast_stream_predict_input(posecast_stream* stream, const posecast_command* commands, size_t count,
                                            uint64_t* tick);
posecast_code posecast_stream_predict_status(posecast_stream* stream, uint64_t character,
                                             const posecast_prediction_status** status);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#endif
