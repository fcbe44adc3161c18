#include "posecast/import/mirror/mirrored_settings.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/humanoid/joint_name.h"
#include "posecast/import/rig/overlay.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// Returns the name that a track's event has, whatever its kind.
std::string NameOfEvent(const v1::TrackEvent& event) {
  return event.has_foot() ? v1::FootPhase_Name(event.foot()) : event.cue() + event.id() + event.native();
}

// Swaps the sides in the settings of clips.
class SettingsMirror {
 public:
  SettingsMirror(const v1::Rig& rig, const Skeleton& skeleton) {
    for (const Joint& joint : skeleton.joints()) known_.insert(joint.name);
    for (const auto& [name, socket] : rig.sockets()) known_.insert(name);
    for (const auto& [name, type] : rig.cues()) known_.insert(name);
    for (const auto& [name, clip] : rig.clips()) {
      for (const auto& [curve, keys] : clip.curves()) known_.insert(curve);
      for (const v1::Track& track : clip.tracks()) {
        for (const v1::TrackEvent& event : track.events()) known_.insert(NameOfEvent(event));
      }
    }
  }

  void Apply(v1::RigClip& clip) const {
    for (v1::Track& track : *clip.mutable_tracks()) Apply(track);
    for (v1::RootKey& key : *clip.mutable_root_track()) {
      if (!key.position().empty()) key.set_position(0, -key.position(0));
      key.set_turn(-key.turn());
    }
    google::protobuf::Map<std::string, v1::FloatCurve> curves;
    for (const auto& [name, curve] : clip.curves()) curves[Swapped(name)] = curve;
    clip.mutable_curves()->swap(curves);
  }

 private:
  // Returns the text with its sides swapped, if it is only the word for a side, or if the rig has something of the
  // swapped name. Other text stays, since "right" need not be a side.
  std::string Swapped(const std::string& text) const {
    const std::string swapped = WithSidesSwapped(text);
    const std::string lower = absl::AsciiStrToLower(text);
    return lower == "left" || lower == "right" || lower == "l" || lower == "r" || known_.contains(swapped) ? swapped
                                                                                                           : text;
  }

  void Apply(v1::TrackEvent& event) const {
    if (event.has_cue()) event.set_cue(Swapped(event.cue()));
    if (event.has_id()) event.set_id(Swapped(event.id()));
    if (v1::FootPhase other{}; event.has_foot() && v1::FootPhase_Parse(WithSidesSwapped(NameOfEvent(event)), &other))
      event.set_foot(other);
    if (!event.has_payload()) return;
    for (auto& [key, value] : *event.mutable_payload()->mutable_fields()) {
      if (value.has_string_value()) value.set_string_value(Swapped(value.string_value()));
    }
  }

  // The first sync marker starts the cycle, so the list is rotated to start with the same foot as before. Markers that
  // name no side are taken to be half a cycle apart.
  void Apply(v1::Track& track) const {
    auto& events = *track.mutable_events();
    if (events.empty()) return;
    const v1::TrackEvent first = events[0];
    for (v1::TrackEvent& event : events) Apply(event);
    if (!track.sync()) return;
    const auto is_like_first = [&](const v1::TrackEvent& event) {
      return NameOfEvent(event) == NameOfEvent(first) &&
             std::ranges::all_of(first.payload().fields(), [&](const auto& field) {
               const auto own = event.payload().fields().find(field.first);
               return own != event.payload().fields().end() &&
                      own->second.string_value() == field.second.string_value();
             });
    };
    const auto start = is_like_first(events[0]) ? events.begin() + (events.size() % 2 == 0 ? events.size() / 2 : 0)
                                                : std::ranges::find_if(events, is_like_first);
    std::ranges::rotate(events, start);
  }

  std::set<std::string> known_;  // The names of the rig's joints, sockets, events and curves.
};

}  // namespace

void MirrorSettings(const v1::Rig& message, const Skeleton& skeleton, v1::RigClip& clip) {
  SettingsMirror(message, skeleton).Apply(clip);
}

std::pair<v1::Rig, Source> CompleteMirrors(const v1::Rig& message, const Source& source, const Skeleton& skeleton,
                                           Diagnostics& diagnostics) {
  std::pair<v1::Rig, Source> completed(message, source);
  const SettingsMirror mirror(message, skeleton);
  for (const auto* entry : SortedByKey(message.clips())) {
    const auto& [name, clip] = *entry;
    const auto original = message.clips().find(clip.from());
    if (!clip.mirror() || clip.from() == name || original == message.clips().end()) continue;
    if (original->second.mirror()) {
      diagnostics.Error(source["clips"][name]["from"], fmt::format("clip {} is a mirror itself", Quoted(clip.from())));
      completed.first.mutable_clips()->erase(name);
      continue;
    }
    v1::RigClip whole = original->second;
    Source where = source["clips"][clip.from()];
    mirror.Apply(whole);
    Overlay(clip, source["clips"][name], whole, where);
    if (original->second.has_from()) whole.set_from(original->second.from());
    (*completed.first.mutable_clips())[name] = std::move(whole);
    completed.second = completed.second.With("clips", completed.second["clips"].With(name, where));
  }
  return completed;
}

}  // namespace posecast
