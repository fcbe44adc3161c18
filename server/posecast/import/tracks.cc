#include "posecast/import/tracks.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "posecast/diagnostics/names.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// People round a clip's length when they put an event on its last frame.
constexpr double kRoundingSeconds = 0.001;

nlohmann::json ToJson(const google::protobuf::Value& value);

nlohmann::json ToJson(const google::protobuf::Struct& object) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [key, value] : object.fields()) json[key] = ToJson(value);
  return json;
}

nlohmann::json ToJson(const google::protobuf::Value& value) {
  if (value.has_struct_value()) return ToJson(value.struct_value());
  if (value.has_string_value()) return value.string_value();
  if (value.has_bool_value()) return value.bool_value();
  if (const double number = value.number_value(); value.has_number_value()) {
    const bool is_whole = number == std::trunc(number) && std::abs(number) < 0x1p53;
    return is_whole ? nlohmann::json(static_cast<int64_t>(number)) : nlohmann::json(number);
  }
  if (!value.has_list_value()) return nullptr;
  nlohmann::json list = nlohmann::json::array();
  for (const google::protobuf::Value& element : value.list_value().values()) list.push_back(ToJson(element));
  return list;
}

std::optional<EventType> ReadType(const v1::TrackEvent& event, const Source& source, Diagnostics& diagnostics) {
  using enum EventType::Kind;
  if (event.has_payload() && (event.has_id() || event.has_foot())) {
    diagnostics.Error(source["payload"], "only a cue or a native event has a payload");
  }
  const std::string payload = event.has_payload() ? ToJson(event.payload()).dump() : "";
  if (!event.cue().empty()) return EventType(kCue, event.cue(), payload);
  if (!event.native().empty()) return EventType(kNative, event.native(), payload);
  if (!event.id().empty()) return EventType(kId, event.id());
  if (event.has_foot()) {
    const std::string keyword = v1::FootPhase_Name(event.foot()).substr(std::string_view("FOOT_PHASE_").size());
    return EventType(kFoot, absl::AsciiStrToLower(keyword));
  }
  diagnostics.Error(source, "an event needs a name in one of 'cue', 'native', 'id' and 'foot'");
  return std::nullopt;
}

double ReadTime(double time, std::string_view key, const Source& source, const RigClip& clip,
                Diagnostics& diagnostics) {
  if (!(time >= 0 && time <= clip.duration() + kRoundingSeconds)) {
    diagnostics.Error(source[key], fmt::format("'{}' is {} s, outside clip {}, which lasts {:.6g} s", key, time,
                                               Quoted(clip.name), clip.duration()));
  }
  return std::clamp(time, 0.0, clip.duration());
}

void ReadTrack(const v1::Track& track, const Source& source, RigClip& clip, Diagnostics& diagnostics) {
  for (int i = 0; i < track.events_size(); ++i) {
    const v1::TrackEvent& event = track.events(i);
    const Source where = source["events"][i];
    if (!event.has_time()) diagnostics.Error(where, "an event needs a 'time'");
    const double time = ReadTime(event.time(), "time", where, clip, diagnostics);
    double end = event.has_end() ? ReadTime(event.end(), "end", where, clip, diagnostics) : time;
    if (std::abs(end - time) < kTimeTolerance) end = time;
    if (end < time) {
      clip.seam_reach = std::max({clip.seam_reach, end, clip.duration() - time});
      end += clip.duration();
    }
    if (std::optional<EventType> type = ReadType(event, where, diagnostics)) {
      clip.events.push_back({*std::move(type), time, end});
    }

    if (!track.sync()) continue;
    const auto coincides = [&](double marker) { return std::abs(marker - time) < kTimeTolerance; };
    if (std::ranges::any_of(clip.markers, coincides)) {
      diagnostics.Error(where["time"], fmt::format("clip {} has two sync markers at {} s", Quoted(clip.name), time));
    }
    clip.markers.push_back(time);
  }
}

}  // namespace

void ReadTracks(const v1::RigClip& message, const Source& source, RigClip& clip, Diagnostics& diagnostics) {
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
      continue;
    }
    ReadTrack(track, where, clip, diagnostics);
  }
  std::ranges::stable_sort(clip.events, {}, &ClipEvent::time);
}

}  // namespace posecast
