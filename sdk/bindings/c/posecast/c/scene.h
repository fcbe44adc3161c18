// The types with which a client watches a world, through a player (player.h) or a stream (client.h), and with which a
// game server limits what a client sees.
#ifndef POSECAST_C_SCENE_H
#define POSECAST_C_SCENE_H

#include "posecast/c/common.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C.

// The encodings of a stream: compressed poses, uncompressed floats, or recipes that the client evaluates itself.
enum { POSECAST_POSES = 0, POSECAST_PLAIN, POSECAST_RECIPES };

// What a connection promises. A reliable one carries whole messages once and in order. Datagrams have at most 1,200
// bytes, and may be lost, repeated or reordered.
enum { POSECAST_RELIABLE = 0, POSECAST_DATAGRAMS };

// Says which characters a subscriber sees. With all fields at their defaults, it sees everyone.
typedef struct posecast_interest {
  uint32_t size;
  uint32_t nearest;  // If this is not 0, only this many of the nearest characters are seen.
  uint64_t around;   // While this character exists, distances are measured from it.
  int32_t has_centre;
  double centre[3];         // Otherwise they are measured from here, if `has_centre` is set.
  double radius;            // If this is not 0, only characters within this distance are seen.
  double bytes_per_second;  // A bandwidth budget, or 0 for no limit.
  // If this is not null, these characters are seen wherever they are, and without a radius nobody else is.
  const uint64_t* characters;
  size_t character_count;
  // Up to 16 rising distances, past each of which characters are in the next tier. Default: 15 m and 40 m.
  const double* tier_distances;
  size_t tier_distance_count;
  uint64_t finest_tier;  // No character is in a finer tier than this.
} posecast_interest;

// The limits that a game server puts on what one subscriber sees. A follower is shown or hidden with its parent.
typedef struct posecast_view_rule {
  uint32_t size;
  int32_t has_only;                   // If this is set, `only` is used even when it is empty, which shows nobody.
  const posecast_interest* interest;  // If this is not null, it replaces the subscriber's own.
  const uint64_t* only;               // If there are any, the subscriber sees no characters but these.
  size_t only_count;
  const uint64_t* hidden;  // The subscriber never sees these.
  size_t hidden_count;
  const uint64_t* owned;  // The subscriber gets the whole state of these, so that it can predict them.
  size_t owned_count;
} posecast_view_rule;

// How a stream is played. Times are in seconds, and a negative one stands for 0.
typedef struct posecast_playback_options {
  uint32_t size;
  double reconnect_seconds;  // How long to keep trying to reconnect. Default: 60.
  // The limits on how far the scene is shown behind the newest frame. Default: 0 and 0.5.
  double min_delay_seconds;
  double max_delay_seconds;
  double max_extrapolation_seconds;  // How long motion carries on when frames stop. Default: 0.05.
} posecast_playback_options;

// A character as it is to be drawn.
typedef struct posecast_character {
  uint64_t id;
  uint64_t game_id;
  uint64_t rig;  // The id of the character's rig.
  posecast_placement placement;
  const char* state;  // The state of its first machine, or empty if it has none.
  const char* clip;   // The clip to show, if the rig has no joints. Otherwise it is empty.
  double clip_time;
  posecast_moment moment;  // The two ticks that its pose is mixed from. Send this with a shot that is aimed at it.
  uint64_t parent;         // The character that it follows, or 0.
  uint32_t tier;           // The level of detail that it is sent in. 0 is the finest.
  int32_t is_predicted;    // Whether it is shown ahead of the rest of the scene.
  double scale;            // Its size, where 1 is that of its rig. Its pose already includes this.
} posecast_character;

// An event that lasts for a while, and has begun but not yet ended.
typedef struct posecast_window {
  const posecast_event* begin;
  double seconds;  // The time since it began.
} posecast_window;

// All that the subscriber sees at one moment.
typedef struct posecast_scene {
  posecast_moment moment;    // What is shown. A character that is far away or held up by loss may have another.
  posecast_list characters;  // A list of posecast_character, in order of id.
  // These say what has happened since the scene was last advanced.
  posecast_list events;       // A list of posecast_event.
  posecast_list entered;      // A list of uint64_t: the characters that came into view.
  posecast_list left;         // A list of uint64_t: the characters that went out of view.
  int32_t is_new_world;       // If this is set, everyone has left, and ticks and ids start again.
  int32_t has_missed_events;  // The stream fell so far behind that the server no longer had some events.
  posecast_list retracted;    // A list of posecast_event: those that were predicted earlier, and did not happen.

  posecast_list windows;  // A list of posecast_window: those that are open.
} posecast_scene;

// All that a subscriber knows of a character besides its placement and its joints.
typedef struct posecast_facts {
  posecast_list states;        // A list of posecast_active_state.
  posecast_list parameters;    // A list of posecast_parameter: those that the world exposes.
  posecast_list curves;        // A list of posecast_named_number: those that the world exposes.
  posecast_list body_groups;   // A list of posecast_named_number: the variant to show of each switchable part.
  const char* parent_socket;   // The socket of its parent that the character follows, or empty.
  posecast_list morphs;        // A list of posecast_named_number: each morph target's weight, in the rig's order.
  posecast_list hidden_parts;  // A list of const char*: those of the rig's `parts` that are not to be drawn.
} posecast_facts;

// Counts of what has been received since subscribing, and the state of playback.
typedef struct posecast_statistics {
  uint64_t frames;
  uint64_t bytes;       // The total size of the frames.
  uint64_t clip_bytes;  // The total size of the clips that were downloaded.
  uint64_t events;
  uint64_t dropped_frames;  // The frames that the server left out because this client was behind, or over its budget.
  uint64_t reconnections;
  double delay_seconds;     // The delay that playback aims for, on top of the network's.
  double jitter_seconds;    // How much the arrival times of recent frames have varied.
  double buffered_seconds;  // The time from what is shown to the newest frame.
  int32_t is_connected;
  int32_t delivery;  // POSECAST_DATAGRAMS if the stream travels in those.
} posecast_statistics;

// A skeleton as an engine's importer made it, in the engine's axes. docs/skeletons.md explains binding.
typedef struct posecast_engine_skeleton {
  uint32_t size;
  posecast_list joints;  // A list of posecast_joint in any order. A parent may come after its children.
  // The transform, relative to the character, of whatever the root joints hang from. Default: none.
  const posecast_transform* root_parent;
} posecast_engine_skeleton;

// How an engine's skeleton fits a character's rig. Each list is of int32_t.
typedef struct posecast_skeleton_binding {
  uint64_t id;
  const char* mismatches;    // Names the joints of the last three lists, for a log. It is empty if all match.
  posecast_list rig_joints;  // For each of the engine's joints, the rig's joint that drives it, or -1.
  posecast_list unmatched;   // The engine's joints that the rig lacks. They keep their rest pose.
  posecast_list misplaced;   // The engine's joints that rest somewhere else than the rig's of the same name.
  posecast_list missing;     // The rig's joints that the engine lacks.
} posecast_skeleton_binding;

// docs/prediction.md explains these. Times are in seconds.
typedef struct posecast_prediction_options {
  uint32_t size;
  double smoothing_seconds;      // How long a correction takes to fade from view. Default: 0.2. A negative time is 0.
  double extra_latency_seconds;  // How much longer an input takes to reach the world than the stream's messages do.
} posecast_prediction_options;

// How the prediction of one character is going.
typedef struct posecast_prediction_status {
  int32_t is_active;     // Whether the character is being shown ahead.
  uint64_t tick;         // The last whole tick that has been shown.
  uint64_t hash;         // The hash of the predicted state at that tick.
  uint64_t corrections;  // How many frames have disagreed with the prediction.
  double lead_seconds;   // How far the character is shown ahead of the newest frame.
} posecast_prediction_status;
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#endif
