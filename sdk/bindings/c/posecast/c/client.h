// libposecast_client_c: control of a server's world, and playback of its stream. docs/languages.md has the rules for
// errors, threads and lifetimes.
#ifndef POSECAST_C_CLIENT_H
#define POSECAST_C_CLIENT_H

#include "posecast/c/common.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C.
#ifdef __cplusplus
extern "C" {
#endif

// Returns why this thread's last call of this library failed.
const char* posecast_client_error(void);

// How a client knows its server, and proves who it is. A server on loopback needs none of this by default.
typedef struct posecast_credentials {
  uint32_t size;
  int32_t tls;  // Turns on TLS. Giving any file, or a `server_name`, turns it on too.
  const char* token;
  const char* ca_file;
  const char* server_name;
  const char* certificate_file;
  const char* key_file;
  int32_t insecure;  // Lets the token go without TLS to an address that is not loopback.
} posecast_credentials;

// A control handle lets a game server drive one world on a server. Its calls block for one round trip.

typedef struct posecast_control posecast_control;

typedef struct posecast_control_options {
  uint32_t size;
  posecast_axes axes;
  // How long a call is tried again for while the server is unavailable. To carry on through a restart, make this longer
  // than the restart takes. Default: 2.
  double retry_seconds;
  const posecast_credentials* credentials;
} posecast_control_options;

// Makes a handle, which connects at its first call. The world need not exist yet. `options` may be null.
posecast_code posecast_control_open(const char* address, const char* world, const posecast_control_options* options,
                                    posecast_control** control);
// Frees the handle. The world goes on running on its server.
void posecast_control_close(posecast_control* control);
posecast_code posecast_control_set_token(posecast_control* control, const char* token);

posecast_code posecast_control_create_world(posecast_control* control, const posecast_world_options* options);
posecast_code posecast_control_delete_world(posecast_control* control);

// Gives the next report of a world that runs on its own clock, or null if none comes in time. Every tick since the
// first of these calls is reported, in order.
posecast_code posecast_control_next_report(posecast_control* control, double wait_seconds,
                                           const posecast_report** report);

// These work as the functions of the same names in world.h do.
posecast_code posecast_control_parameters(posecast_control* control, const char* graph, posecast_list* parameters);
posecast_code posecast_control_spawn(posecast_control* control, const posecast_new_character* character, uint64_t* id);
posecast_code posecast_control_despawn(posecast_control* control, uint64_t character);
posecast_code posecast_control_send(posecast_control* control, const posecast_command* commands, size_t count,
                                    posecast_code* codes);
posecast_code posecast_control_step(posecast_control* control, const posecast_report** report);
posecast_code posecast_control_get(posecast_control* control, uint64_t character, const posecast_state** state);
posecast_code posecast_control_find_hits(posecast_control* control, const posecast_hit_query* query,
                                         posecast_list* hits);
posecast_code posecast_control_query(posecast_control* control, const char* name, const char* request,
                                     const char** response);
posecast_code posecast_control_save_snapshot(posecast_control* control, uint64_t character, posecast_bytes* snapshot);
posecast_code posecast_control_load_snapshot(posecast_control* control, uint64_t character, const void* snapshot,
                                             size_t size);

// A stream handle lets a game client watch a world. Frames arrive and are decoded in the background.

typedef struct posecast_stream posecast_stream;

// The encodings of a stream.
enum { POSECAST_POSES = 0, POSECAST_PLAIN, POSECAST_RECIPES };

// Says which characters a subscriber sees. With all fields at their defaults, it sees everyone.
typedef struct posecast_interest {
  uint32_t size;
  uint32_t nearest;  // If this is not 0, only this many of the nearest characters are seen.
  uint64_t around;   // While this character exists, distances are measured from it.
  int32_t has_centre;
  double centre[3];  // Otherwise they are measured from here, if `has_centre` is set.
  double radius;
  double bytes_per_second;
} posecast_interest;

typedef struct posecast_stream_options {
  uint32_t size;
  posecast_axes axes;
  int32_t encoding;
  double send_rate;  // The frames to send in a second. Default: the tick rate.
  const char* name;  // What the game server calls this subscriber.
  const posecast_interest* interest;
  const posecast_credentials* credentials;
} posecast_stream_options;

// A character as it is to be drawn.
typedef struct posecast_character {
  uint64_t id;
  uint64_t game_id;
  uint64_t rig;  // The id of the character's rig.
  posecast_placement placement;
  const char* state;  // The state of its first machine, or empty if it has none.
  const char* clip;   // The clip to show, if the rig has no joints. Otherwise it is empty.
  double clip_time;
} posecast_character;

// All that the subscriber sees at one moment.
typedef struct posecast_scene {
  posecast_moment moment;
  posecast_list characters;  // A list of posecast_character, in order of id.
  // The remaining fields say what has happened since the scene was last advanced.
  posecast_list events;       // A list of posecast_event.
  posecast_list entered;      // A list of uint64_t: the characters that came into view.
  posecast_list left;         // A list of uint64_t: the characters that went out of view.
  int32_t is_new_world;       // If this is set, everyone has left, and ticks and ids start again.
  int32_t has_missed_events;  // The stream fell so far behind that the server no longer had some events.
} posecast_scene;

// Subscribes to a world, and returns once the first frame has arrived. `options` may be null.
posecast_code posecast_stream_open(const char* address, const char* world, const posecast_stream_options* options,
                                   posecast_stream** stream);
void posecast_stream_close(posecast_stream* stream);

// Moves the scene on by the time since the last call. It never blocks.
posecast_code posecast_stream_advance(posecast_stream* stream, double seconds, const posecast_scene** scene);
// Waits for the frame of `tick` or a later one, and shows the newest frame without interpolation. It is for tools,
// and for stepped worlds.
posecast_code posecast_stream_wait(posecast_stream* stream, uint64_t tick, double timeout_seconds,
                                   const posecast_scene** scene);
// Returns why the stream has ended for good, or POSECAST_OK if it has not. What had arrived by then still plays.
posecast_code posecast_stream_status(posecast_stream* stream);

// These two give the rig and the pose of a character that is in the scene.
posecast_code posecast_stream_rig(posecast_stream* stream, uint64_t character, const posecast_rig** rig);
posecast_code posecast_stream_pose(posecast_stream* stream, uint64_t character, const posecast_pose** pose);

// Changes which characters are seen. It never blocks, and an interest that is refused leaves the last one in force.
posecast_code posecast_stream_set_interest(posecast_stream* stream, const posecast_interest* interest);
posecast_code posecast_stream_set_token(posecast_stream* stream, const char* token);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#endif
