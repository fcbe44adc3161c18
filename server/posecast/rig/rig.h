// A rig: the skeleton, mesh and clips that a character is made of, with all that a rig file adds to them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/base/hash.h"
#include "posecast/pose/recipe.h"
#include "posecast/rig/clip_extent.h"
#include "posecast/rig/hit_bounds.h"
#include "posecast/rig/ragdoll_body.h"
#include "posecast/rig/retargeting.h"
#include "posecast/rig/root_motion.h"
#include "posecast/wire/event.h"
#include "posecast/wire/query.h"
#include "posecast/wire/rig_info.h"

namespace posecast {

inline constexpr int kMaxClips = 16'384;
inline constexpr double kMaxClipSeconds = 86'400;
inline constexpr int kMaxEventsInClip = 4096;
inline constexpr int kMaxCurvesInClip = 256;
inline constexpr int kMaxMasks = 1024;  // The masks in one file.

// The importer's revision. Raise it whenever a fix changes the skeleton or the keys that the same files import as.
inline constexpr uint32_t kImportRevision = 2;

// The definition of an event: its kind, name, source and payload, but not its time. Clips and compiled graphs own
// these, and everything else only points to them.
struct EventType {
  // What makes a graph event fire: a state being entered, fully faded in or left, a set time, or a tag (a window that
  // the graph opens). It is kNone for the other kinds of event.
  enum class Cause : uint8_t { kNone, kEnter, kSettle, kExit, kTimed, kTag };

  EventType(EventKind event_kind, std::string_view event_name, std::string origin, std::string json = "")
      : kind(event_kind), id(Hash(event_name)), name(event_name), source(std::move(origin)), payload(std::move(json)) {}

  // Returns whether the event is only for the graph's own queries, and is not passed on to game code.
  bool is_query_only() const { return kind >= EventKind::kId; }

  EventKind kind;
  Cause cause = Cause::kNone;
  bool is_from_state = false;  // Whether `source` is MACHINE/STATE, and not the name of a clip.
  uint64_t id;                 // The hash of `name`.
  std::string name;
  std::string source;   // The clip or the state that the event is on.
  std::string payload;  // A JSON object, or empty.
  // The body group (a switchable part of the mesh) that an AE_CL_BODYGROUP_SET_VALUE event sets, and its new value,
  // which the character keeps afterwards.
  std::string body_group;
  int32_t body_group_value = 0;
};

// An event at its time in a clip, in seconds.
struct ClipEvent {
  EventType type;
  double time = 0;
  // A window covers [time, end), and an end past the clip's duration lies in the next loop. An instant has end == time.
  double end = 0;

  bool is_window() const { return end > time; }
};

// A number that changes over a clip. It is linear between its keys, and constant before the first and after the last.
struct FloatCurve {
  struct Key {
    double time;
    double value;
  };

  // Returns the curve's value at a time in seconds.
  double At(double time) const;

  uint64_t id;  // The hash of `name`.
  std::string name;
  std::vector<Key> keys;  // At least one key, sorted by time. A jump in value is two keys at one time.
};

// One of a rig's clips: its keys, with its events, curves, sync markers and root motion. Times are in seconds.
struct RigClip {
  // The time interval that one event covers, with the same meaning as ClipEvent's `time` and `end`.
  struct Stretch {
    double start;
    double end;
  };

  std::string name;
  std::shared_ptr<const Clip> keys;
  std::vector<ClipEvent> events;  // The events of every track that is not disabled, sorted by time.
  // A compact copy of the times in `events`, for checking quickly whether a tick crosses any event. Foot events come
  // first, so that they can be skipped.
  std::vector<Stretch> stretches;
  size_t foot_events = 0;              // How many of `stretches` are those of foot events.
  std::vector<double> markers;         // The times of the sync markers, in the order in which the file lists them.
  double seam_reach = 0;               // How far any window that crosses the loop's end extends to either side of it.
  std::vector<FloatCurve> curves;      // Sorted by name.
  std::optional<double> ground_speed;  // Metres a second, if it is known.
  glm::dvec2 direction{0.0};           // The direction of travel, as (x, z). Zero if it is not known.
  RootTrack root;                      // Empty without root motion.
  double error = 0;                    // The worst error of `keys` against the source, in metres in model space.
  double frame_rate = 30;              // The rate for editors to snap to: that of the clip's file, or else a guess.
  // The time of the first key in the clip's file, which exporters often put after 0. A loop runs from here to the end.
  double loop_start = 0;

  // The offset of this clip's time 0 into `keys`, in seconds. It is nonzero only in the result of AsLoop.
  double skipped = 0;
  std::shared_ptr<const ClipExtent> extent;  // Bounds on how far the clip moves each joint. Rig::AddClip sets it.

  double duration() const { return keys->duration() - skipped; }
  // Returns the metres that the clip covers, at its ground speed, from its first key to its last.
  double LoopMetres() const { return ground_speed.value_or(0) * (duration() - loop_start); }
  // Returns a copy for looping, which starts at `loop_start`, with its events, markers and root motion shifted to
  // match.
  RigClip AsLoop() const;

  // Adds an event, and keeps the events sorted. Both times are in the clip, and an `end` before `time` lies in the next
  // loop.
  void AddEvent(EventType type, double time, double end);
  // Returns the clip's name, duration, events and curve names, in the form that the API gives to game code.
  ClipInfo Describe() const;
};

// A character's skeleton and mesh, its clips with their events, and its masks and sockets. It is immutable once loaded,
// and any thread may then read it.
struct Rig {
  RigInfo info;
  Mesh mesh;
  std::vector<RigClip> clips;                               // The clips, as the model lists them.
  std::map<std::string, size_t, std::less<>> clip_indices;  // Each clip's index in `clips`, by its name.
  std::map<std::string, Mask, std::less<>> masks;
  // For each of info.sockets, the length in metres of the item that it holds. Streams keep the item's tip as accurate
  // as a joint.
  std::vector<double> socket_reaches;

  // For each joint, the metres in one unit of its space, to convert lengths from graphs. It is empty if all are 1.
  std::vector<double> joint_units;

  // Other names for joints: those of the rig that this one extends. They let that rig's graphs run on this one.
  std::map<std::string, int, std::less<>> joint_aliases;

  HitBounds hit_bounds;
  // Whether the rig is an object rather than a creature, and has only the hitboxes that are fitted by default. While
  // such a character follows another, as a sword follows a hand, hit queries pass through it.
  bool is_prop = false;
  std::vector<RagdollBody> ragdoll;

  // The joint maps of the files whose clips were retargeted. Only tools read them, so packs do not keep them.
  std::vector<Retargeting> retargetings;

  uint64_t assets = 0;  // A hash of the files that the rig was made from.
  // The earliest importer revision (see kImportRevision) that produces this skeleton and these keys from the rig's
  // files. A snapshot from before that revision has a different `assets` hash even if the files are unchanged.
  uint32_t import_revision = 1;

  const Skeleton& skeleton() const { return info.skeleton; }
  // Converts metres along a joint's axes to that joint's own space. kNoJoint stands for the character's space.
  glm::dvec3 InUnitsOf(int joint, const glm::dvec3& metres) const {
    return joint == kNoJoint || joint_units.empty() ? metres : metres / joint_units[joint];
  }
  // Adds a clip, and works out its `extent` and `direction`.
  void AddClip(RigClip clip);
  // Returns the index of the joint called `name`, or else of the joint with that alias, or else nothing.
  std::optional<int> FindJoint(std::string_view name) const;
  // These two return null if there is nothing called `name`.
  const RigClip* FindClip(std::string_view name) const;
  const Socket* FindSocket(std::string_view name) const;
};

// Returns `rig` if it is null or is called `name` already. Otherwise returns a copy with that name and an id of its
// own, which shares the clips' keys.
std::shared_ptr<const Rig> WithName(std::shared_ptr<const Rig> rig, const std::string& name);

// Returns whether clips made for one skeleton can play on the other: they have the same joints, in the same rest pose.
bool SameSkeleton(const Skeleton& a, const Skeleton& b);

}  // namespace posecast
