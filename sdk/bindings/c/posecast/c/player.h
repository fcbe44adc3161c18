// libposecast_player: the whole client of a stream, with no thread, socket or clock of its own. No call blocks.
// docs/player.md is its manual, and docs/languages.md has the rules for errors and lifetimes.
#ifndef POSECAST_C_PLAYER_H
#define POSECAST_C_PLAYER_H

#include "posecast/c/scene.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C.
#ifdef __cplusplus
extern "C" {
#endif

typedef struct posecast_player posecast_player;

// Returns the error message of this thread's last failed call to this library.
const char* posecast_player_error(void);

typedef struct posecast_player_options {
  uint32_t size;
  posecast_axes axes;
  int32_t encoding;
  double send_rate;  // The frames to send in a second. Default: the tick rate.
  const char* name;  // What the game server calls this subscriber.
  const posecast_interest* interest;
  const char* token;  // The access token. It is sent in the first message, so the connection must be private.
  const posecast_playback_options* playback;
  int32_t delivery;  // What the connection promises: POSECAST_RELIABLE or POSECAST_DATAGRAMS.
} posecast_player_options;

// Makes a player that will subscribe to `world`. `options` may be null.
posecast_code posecast_player_open(const char* world, const posecast_player_options* options, posecast_player** player);
void posecast_player_close(posecast_player* player);

// The connection. It carries whole messages as a binary WebSocket does, or else datagrams. One thread at a time may
// call these seven functions, which need not be the thread that calls the rest.

// What the player needs done with the connection. After POSECAST_CLOSE, pass on nothing more from it.
enum { POSECAST_NO_ACTION = 0, POSECAST_CONNECT, POSECAST_CLOSE };

// Runs the timers, and gives one of those actions. Call it on every frame. The first call asks to connect. On a channel
// that the game keeps open by itself, the action can be ignored.
posecast_code posecast_player_poll(posecast_player* player, int32_t* action);
// Takes one whole message from the server. One that cannot be read ends the stream, but such a datagram is ignored.
posecast_code posecast_player_receive(posecast_player* player, const void* message, size_t size);
// Gives the next message to send, or a size of 0 if there is none. Call it only while the connection is open. The bytes
// are good until the next call.
posecast_code posecast_player_take_message(posecast_player* player, posecast_bytes* message);
// Says that the connection has closed, or could not be opened. `reason` may be null. The player will ask for another
// and resume, unless no frame has ever arrived.
posecast_code posecast_player_disconnected(posecast_player* player, const char* reason);
// Gives the HOST:PORT of the server's UDP port when it is time to try that, and otherwise null. An empty host stands
// for the one that the player is connected to. The text is good until the next call.
posecast_code posecast_player_take_udp_offer(posecast_player* player, const char** address);
// Says that the game has changed to another connection, which promises `delivery`. A stream that had started resumes on
// it. If that fails, the player asks for a new connection.
posecast_code posecast_player_change_connection(posecast_player* player, int32_t delivery);
// Gives the time in seconds on any steady clock. Without this, the player's time is the sum of its advances. If
// messages are received between frames, or while nothing is drawn, call it before each poll, receive and advance, on
// any thread. After the first call, advances no longer move the time.
posecast_code posecast_player_set_time(posecast_player* player, double seconds);

// The stream.

// Advances playback by `seconds`, the time since the last call, and gives the interpolated scene.
posecast_code posecast_player_advance(posecast_player* player, double seconds, const posecast_scene** scene);
// Gives the newest frame's scene without interpolation, or null if no frame of `tick` or later has arrived. It is for
// tools, and for stepped worlds.
posecast_code posecast_player_skip_to_tick(posecast_player* player, uint64_t tick, const posecast_scene** scene);
// Returns the error that ended the stream permanently, or else POSECAST_OK. Frames that had arrived still play.
posecast_code posecast_player_status(posecast_player* player);
posecast_code posecast_player_statistics(posecast_player* player, const posecast_statistics** statistics);
// Changes which characters are seen. An invalid interest leaves the previous one in place.
posecast_code posecast_player_set_interest(posecast_player* player, const posecast_interest* interest);
// Renews the stream's access token. The stream ends if its token expires, or if the server rejects `token`.
posecast_code posecast_player_set_token(posecast_player* player, const char* token);
// Drops the connection and resumes on a new one, as when the device has changed networks.
posecast_code posecast_player_reconnect(posecast_player* player);

// The characters. Each of these fails with POSECAST_NOT_FOUND unless the character is in the scene.

posecast_code posecast_player_rig(posecast_player* player, uint64_t character, const posecast_rig** rig);
posecast_code posecast_player_pose(posecast_player* player, uint64_t character, const posecast_pose** pose);
posecast_code posecast_player_facts(posecast_player* player, uint64_t character, const posecast_facts** facts);
// Gives where the character's socket called `name` is in the world.
posecast_code posecast_player_socket(posecast_player* player, uint64_t character, const char* name,
                                     posecast_placement* placement);
// Starts to download the mesh of the character's rig, and gives null until it has arrived. Ask again on later frames.
// The player keeps the mesh for as long as a character in the scene has that rig.
posecast_code posecast_player_mesh(posecast_player* player, uint64_t character, const posecast_mesh** mesh);

// Fits an engine's skeleton to the character's rig, and says how well it matches. The result is good until the next
// call. Its `id` stays good for any character whose rig fits the skeleton, and across reloads.
posecast_code posecast_player_bind_skeleton(posecast_player* player, uint64_t character,
                                            const posecast_engine_skeleton* skeleton,
                                            const posecast_skeleton_binding** binding);
// Writes the character's pose to `local`, as one transform for each of the `count` joints of a bound skeleton.
posecast_code posecast_player_skeleton_pose(posecast_player* player, uint64_t binding, uint64_t character,
                                            posecast_transform* local, size_t count);
posecast_code posecast_player_unbind_skeleton(posecast_player* player, uint64_t binding);

// Prediction. docs/prediction.md shows the game server's half.

// Starts to predict each character that this subscriber owns. `options` may be null.
posecast_code posecast_player_predict(posecast_player* player, const posecast_prediction_options* options);
// Runs commands at once, and gives the tick that they are for. They must all be for one character. The game server must
// send the same commands with that `tick`, and a POSECAST_MARK_INPUT. An input with no commands only gives the tick.
posecast_code posecast_player_predict_input(posecast_player* player, const posecast_command* commands, size_t count,
                                            uint64_t* tick);
// Fails with POSECAST_NOT_FOUND unless the subscriber owns the character, or with the reason why it cannot be
// predicted.
posecast_code posecast_player_predict_status(posecast_player* player, uint64_t character,
                                             const posecast_prediction_status** status);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#endif
