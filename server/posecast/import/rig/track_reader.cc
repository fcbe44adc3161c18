#include "posecast/import/rig/track_reader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "posecast/diagnostics/names.h"
#include "posecast/import/rig/clip_edits.h"
#include "posecast/rig/references.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// Two sync markers closer than this fraction of the clip's duration get a warning. The other clips of a blend would
// have to race through their matching span.
constexpr double kNearMarkers = 0.02;

// Validates a rig file's event tracks and curves, and adds them to one clip.
class TrackReader {
 public:
  TrackReader(const PayloadReader& payloads, double frame_rate, RigClip& clip, Diagnostics& diagnostics)
      : payloads_(payloads), frame_rate_(frame_rate), clip_(clip), diagnostics_(diagnostics) {}

  // Adds the track's events to the clip. A sync track also adds a sync marker at each event.
  void ReadTrack(const v1::Track& track, const Source& source) {
    for (int i = 0; i < track.events_size(); ++i) {
      const v1::TrackEvent& event = track.events(i);
      const Source where = source["events"][i];
      if (event.has_time() == event.has_frame())
        diagnostics_.Error(where, "an event needs a 'time', or else a 'frame'");
      if (event.has_end() && event.has_end_frame())
        diagnostics_.Error(where, "an event has either an 'end' or an 'end_frame'");
      const double time = event.has_frame() ? ReadFrame(event.frame(), "frame", where)
                                            : ReadClipTime(event.time(), "time", where, clip_, diagnostics_);
      double end = event.has_end() ? ReadClipTime(event.end(), "end", where, clip_, diagnostics_) : time;
      if (event.has_end_frame()) end = ReadFrame(event.end_frame(), "end_frame", where);
      if (std::optional<EventType> type = ReadType(event, where)) clip_.AddEvent(*std::move(type), time, end);
      if (track.sync()) AddMarker(time, where["time"]);
    }
  }

  // Adds a curve to the clip, with its keys sorted by time.
  void ReadCurve(const std::string& name, const v1::FloatCurve& message, const Source& source) {
    if (message.keys().empty()) return diagnostics_.Error(source, fmt::format("curve {} needs a key", Quoted(name)));
    FloatCurve& curve = clip_.curves.emplace_back(FloatCurve{Hash(name), name});
    for (int i = 0; i < message.keys_size(); ++i) {
      const v1::FloatCurve::Key& key = message.keys(i);
      if (!key.has_time() || !key.has_value() || std::abs(key.value()) > kMaxDistance) {
        diagnostics_.Error(source[i], fmt::format("a key needs a 'time', and a 'value' of at most {:g}", kMaxDistance));
      }
      curve.keys.push_back({ReadClipTime(key.time(), "time", source[i], clip_, diagnostics_), key.value()});
    }
    std::ranges::stable_sort(curve.keys, {}, &FloatCurve::Key::time);
  }

 private:
  // Returns the time of a frame in seconds, and reports errors at the field `key`.
  double ReadFrame(double frame, std::string_view key, const Source& source) const {
    return TimeOfFrame(frame, frame_rate_, clip_.name, clip_.duration(), source[key], diagnostics_);
  }

  // Returns the event's kind, name and payload, or nothing if it has no name.
  std::optional<EventType> ReadType(const v1::TrackEvent& event, const Source& source) const {
    using enum EventKind;
    if (event.has_payload() && (event.has_id() || event.has_foot())) {
      diagnostics_.Error(source["payload"], "only a cue or a native event has a payload");
    }
    if (!event.cue().empty()) return EventType(kCue, event.cue(), clip_.name, payloads_.ReadCuePayload(event, source));
    if (!event.native().empty()) return ReadNative(event, source);
    if (!event.id().empty()) return EventType(kId, event.id(), clip_.name);
    if (event.has_foot()) {
      const std::string keyword = v1::FootPhase_Name(event.foot()).substr(std::string_view("FOOT_PHASE_").size());
      return EventType(kFoot, absl::AsciiStrToLower(keyword), clip_.name);
    }
    diagnostics_.Error(source, "an event needs a name in one of 'cue', 'native', 'id' and 'foot'");
    return std::nullopt;
  }

  // Reads a native event, which is one for the engine. If it sets a body group (a switchable part of the mesh), the
  // group and its value are also copied out of the payload.
  EventType ReadNative(const v1::TrackEvent& event, const Source& source) const {
    EventType type(EventKind::kNative, event.native(), clip_.name, payloads_.ReadNativePayload(event, source));
    if (type.name != "AE_CL_BODYGROUP_SET_VALUE" || type.payload.empty()) return type;
    nlohmann::json payload = nlohmann::json::parse(type.payload);
    if (!payload["bodygroup"].is_string() || !payload["value"].is_number_integer()) return type;
    type.body_group = payload["bodygroup"].get<std::string>();
    type.body_group_value =
        static_cast<int32_t>(std::clamp<int64_t>(payload["value"].get<int64_t>(), INT32_MIN, INT32_MAX));
    return type;
  }

  // Adds a sync marker, and reports an error if the clip already has one at `time`.
  void AddMarker(double time, const Source& source) {
    for (const double marker : clip_.markers) {
      const double gap = std::abs(marker - time);
      if (gap < kTimeTolerance) {
        return diagnostics_.Error(source,
                                  fmt::format("clip {} has two sync markers at {} s", Quoted(clip_.name), time));
      }
      if (diagnostics_.gives_advice() && std::min(gap, clip_.duration() - gap) < kNearMarkers * clip_.duration()) {
        diagnostics_.Advise(source, fmt::format("clip {} has sync markers at {} s and {} s, which nearly coincide",
                                                Quoted(clip_.name), marker, time));
      }
    }
    clip_.markers.push_back(time);
  }

  const PayloadReader& payloads_;
  double frame_rate_;
  RigClip& clip_;
  Diagnostics& diagnostics_;
};

}  // namespace

void ReadTracks(const v1::RigClip& message, const Source& source, const PayloadReader& payloads, double frame_rate,
                RigClip& clip, Diagnostics& diagnostics) {
  TrackReader reader(payloads, frame_rate, clip, diagnostics);
  bool has_sync_track = false;
  for (int i = 0; i < message.tracks_size(); ++i) {
    const v1::Track& track = message.tracks(i);
    const Source where = source["tracks"][i];
    if (track.disabled()) continue;
    if (clip.events.size() + track.events_size() > kMaxEventsInClip) {
      return diagnostics.Error(
          where, fmt::format("clip {} has more than the limit of {} events", Quoted(clip.name), kMaxEventsInClip));
    }
    if (track.sync() && std::exchange(has_sync_track, true)) {
      diagnostics.Error(where["sync"], fmt::format("clip {} has a sync track already", Quoted(clip.name)));
    } else {
      reader.ReadTrack(track, where);
    }
  }

  if (message.curves_size() > kMaxCurvesInClip) {
    return diagnostics.Error(source["curves"], fmt::format("clip {} has more than the limit of {} curves",
                                                           Quoted(clip.name), kMaxCurvesInClip));
  }
  for (const auto* entry : SortedByKey(message.curves()))
    reader.ReadCurve(entry->first, entry->second, source["curves"][entry->first]);
}

}  // namespace posecast
