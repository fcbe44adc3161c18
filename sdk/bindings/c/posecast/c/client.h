// libposecast_client_c: control of a server's world, and playback of its stream.
#ifndef POSECAST_C_CLIENT_H
#define POSECAST_C_CLIENT_H

#include "posecast/c/common.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C.
#ifdef __cplusplus
extern "C" {
#endif

// Why this thread's last call of this library failed.
const char* posecast_client_error(void);

// A server on loopback needs none of this by default.
typedef struct posecast_credentials {
  uint32_t size;
  int32_t tls;  // Any file or `server_name` implies it.
  const char* token;
  const char* ca_file;
  const char* server_name;
  const char* certificate_file;
  const char* key_file;
  int32_t insecure;  // Lets the token go without TLS to an address that is not loopback.
} posecast_credentials;

// Control, for a game server. Calls block for one round trip.

typedef struct posecast_control posecast_control;

typedef struct posecast_control_options {
  uint32_t size;
  posecast_axes axes;
  double retry_seconds;  // To carry on through a server's restart, longer than that takes. Default: 2.
  const posecast_credentials* credentials;
} posecast_control_options;

// It connects at the first call, and the world need not be there yet. `options` may be null.
posecast_code posecast_control_open(const char* address, const char* world, const posecast_control_options* options,
                                    posecast_control** control);
// The world runs on.
void posecast_control_close(posecast_control* control);
posecast_code posecast_control_set_token(posecast_control* control, const char* token);

posecast_code posecast_control_create_world(posecast_control* control, const posecast_world_options* options);
posecast_code posecast_control_delete_world(posecast_control* control);

// For a world on its own clock: the report of each tick since the first of these calls, in order. It is null if none
// comes in time.
posecast_code posecast_control_next_report(posecast_control* control, double wait_seconds,
                                           const posecast_report** report);

// These are as in world.h.
posecast_code posecast_control_parameters(posecast_control* control, const char* graph, posecast_list* parameters);
posecast_code posecast_control_spawn(posecast_control* control, const posecast_new_character* character, uint64_t* id);
posecast_code posecast_control_despawn(posecast_control* control, uint64_t character);
posecast_code posecast_control_send(posecast_control* control, const posecast_command* commands, size_t count,
                                    posecast_code* codes);
posecast_code posecast_control_step(posecast_control* control, const posecast_report** report);
posecast_code posecast_control_get(posecast_control* control, uint64_t character, const posecast_state** state);
posecast_code posecast_control_find_hits(posecast_control* control, const posecast_hit_query* query,
                                         posecast_list* hits);
posecast_code posecast_control_save_snapshot(posecast_control* control, uint64_t character, posecast_bytes* snapshot);
posecast_code posecast_control_load_snapshot(posecast_control* control, uint64_t character, const void* snapshot,
                                             size_t size);

// Playback, for a game client. Frames arrive and are decoded in the background.

typedef struct posecast_stream posecast_stream;

enum { POSECAST_POSES = 0, POSECAST_PLAIN, POSECAST_RECIPES };

// Whom a subscriber sees. With none of this, everyone.
typedef struct posecast_interest {
  uint32_t size;
  uint32_t nearest;  // At most this many: the nearest.
  uint64_t around;   // The centre is this character while it is there,
  int32_t has_centre;
  double centre[3];  // and else this.
  double radius;
  double bytes_per_second;
} posecast_interest;

typedef struct posecast_stream_options {
  uint32_t size;
  posecast_axes axes;
  int32_t encoding;
  double send_rate;  // Frames a second. Default: the tick rate.
  const char* name;  // What the game server calls this subscriber.
  const posecast_interest* interest;
  const posecast_credentials* credentials;
} posecast_stream_options;

typedef struct posecast_character {
  uint64_t id;
  uint64_t game_id;
  uint64_t rig;  // Its id.
  posecast_placement placement;
  const char* state;  // Of its first machine, or empty.
  const char* clip;   // For a rig without joints, the clip to show; or else empty.
  double clip_time;
} posecast_character;

typedef struct posecast_scene {
  posecast_moment moment;
  posecast_list characters;  // posecast_character, by id
  // Since it was last advanced.
  posecast_list events;       // posecast_event
  posecast_list entered;      // uint64_t
  posecast_list left;         // uint64_t
  int32_t is_new_world;       // Everyone has left, and ticks and ids start again.
  int32_t has_missed_events;  // It was so far behind that the server no longer had some.
} posecast_scene;

// Returns once the first frame has arrived. `options` may be null.
posecast_code posecast_stream_open(const char* address, const char* world, const posecast_stream_options* options,
                                   posecast_stream** stream);
void posecast_stream_close(posecast_stream* stream);

// Moves the scene on by the time since the last call. It never blocks.
posecast_code posecast_stream_advance(posecast_stream* stream, double seconds, const posecast_scene** scene);
// Waits for the frame of `tick` or a later one, and shows the newest as it is: for tools, and stepped worlds.
posecast_code posecast_stream_wait(posecast_stream* stream, uint64_t tick, double timeout_seconds,
                                   const posecast_scene** scene);
// Why it has ended for good. What had arrived by then still plays.
posecast_code posecast_stream_status(posecast_stream* stream);

// Of a character of the scene.
posecast_code posecast_stream_rig(posecast_stream* stream, uint64_t character, const posecast_rig** rig);
posecast_code posecast_stream_pose(posecast_stream* stream, uint64_t character, const posecast_pose** pose);

// It never blocks. One that is refused leaves the last in force.
posecast_code posecast_stream_set_interest(posecast_stream* stream, const posecast_interest* interest);
posecast_code posecast_stream_set_token(posecast_stream* stream, const char* token);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#endif
