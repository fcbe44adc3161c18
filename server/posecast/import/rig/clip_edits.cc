#include "posecast/import/rig/clip_edits.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/mirror/mirrored_clip.h"
#include "posecast/rig/rig.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// A time may be this many seconds past a clip's end, because users round the clip's length.
constexpr double kDurationSlack = 0.001;

// Returns the part of the clip between the start and the end that the rig file gives.
ModelClip Cut(ModelClip clip, const v1::RigClip& message, const Source& source, Diagnostics& diagnostics) {
  const auto frame = [&](double number, std::string_view key) {
    return TimeOfFrame(number, clip.frame_rate, clip.name, clip.duration, source[key], diagnostics);
  };
  const double start = message.has_start_frame() ? frame(message.start_frame(), "start_frame") : message.start();
  double end = message.has_end_frame() ? frame(message.end_frame(), "end_frame") : clip.duration;
  if (message.has_end()) end = message.end();
  if (!(start >= 0 && start <= end && end <= clip.duration + kDurationSlack)) {
    diagnostics.Error(source, fmt::format("{:g} to {:g} s is no part of clip {}, which lasts {:.6g} s", start, end,
                                          Quoted(clip.name), clip.duration));
    return clip;
  }
  end = std::min<double>(end, clip.duration);
  if (start == 0 && end == clip.duration) return clip;

  // A float's rounding grows with the time, and would leave keys just beside the cuts.
  const double margin = kTimeTolerance + 1.2e-7 * end;
  const auto cut = [&](std::vector<float>& times) {
    std::erase_if(times, [&](float time) { return time <= start + margin || time >= end - margin; });
    for (float& time : times) time = static_cast<float>(time - start);
  };
  cut(clip.times);
  for (MorphTrack& track : clip.morph_tracks) {
    cut(track.times);
    track.weight = [start, whole = std::move(track.weight)](double time, StepSide side) {
      return whole(start + time, side);
    };
  }
  clip.duration = static_cast<float>(std::max(end - start, 0.0));
  clip.StartLoopAt(clip.loop_start - start > margin ? clip.loop_start - start : 0);
  clip.sample = [start, whole = std::move(clip.sample)](double time, StepSide side, std::span<Transform> pose) {
    whole(start + time, side, pose);
  };
  return clip;
}

// Rotates a clip whose heading is `degrees` from +Z about the vertical axis, so that it heads along +Z.
void TurnToFaceForwards(double degrees, const Skeleton& skeleton, ModelClip& clip) {
  std::vector<int> top_joints;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    if (skeleton[joint].parent == kNoJoint) top_joints.push_back(joint);
  }
  clip.sample = [turn = RotationAbout(1, -degrees), top_joints = std::move(top_joints), inner = std::move(clip.sample)](
                    double time, StepSide side, std::span<Transform> pose) {
    inner(time, side, pose);
    for (const int joint : top_joints) {
      pose[joint].translation = turn * glm::dvec3(pose[joint].translation);
      pose[joint].rotation = turn * glm::dquat(pose[joint].rotation);
    }
  };
}

}  // namespace

double LikelyFrameRate(const ModelClip& clip) {
  if (clip.frame_rate > 0) return clip.frame_rate;
  for (const double rate : {30, 24, 25, 60, 50, 48, 120}) {
    const auto is_on_frame = [rate](float time) { return std::abs(std::remainder(time * rate, 1)) < 0.01; };
    if (std::ranges::all_of(clip.times, is_on_frame)) return rate;
  }
  return 30;
}

double TimeOfFrame(double frame, double frame_rate, const std::string& clip, double duration, const Source& source,
                   Diagnostics& diagnostics) {
  if (frame_rate == 0) {
    diagnostics.Error(source,
                      fmt::format("the file of clip {} has no frame rate; give the rig a 'frame_rate'", Quoted(clip)));
    return 0;
  }
  const double time = frame / frame_rate;
  if (!(time >= 0 && time <= duration + kDurationSlack)) {
    diagnostics.Error(
        source, fmt::format("frame {:g} is outside clip {}, which has frames 0 to {:.5g} at {:.5g} a second", frame,
                            Quoted(clip), duration * frame_rate, frame_rate));
  }
  return std::clamp(time, 0.0, duration);
}

std::vector<ModelClip> EditClips(const Model& model, const v1::Rig& message, const Source& source,
                                 Diagnostics& diagnostics) {
  const std::vector<ModelClip>& clips = model.clips;
  const bool has_rate = message.frame_rate() >= 1e-3 && message.frame_rate() <= 10'000;
  if (message.has_frame_rate() && !has_rate)
    diagnostics.Error(source["frame_rate"], "'frame_rate' must be from 0.001 to 10,000");
  std::map<std::string_view, const ModelClip*> by_name;
  for (const ModelClip& clip : clips) by_name[clip.name] = &clip;
  const auto edited = [&](const std::string& name, ModelClip clip) {
    if (has_rate) clip.frame_rate = message.frame_rate();
    if (message.clips().contains(name)) {
      const v1::RigClip& edits = message.clips().at(name);
      clip = Cut(std::move(clip), edits, source["clips"][name], diagnostics);
      if (!(std::abs(edits.heading()) <= 360)) {
        diagnostics.Error(source["clips"][name]["heading"], "'heading' must be from -360 to 360 degrees");
      } else if (edits.heading() != 0) {
        TurnToFaceForwards(edits.heading(), model.skeleton, clip);
      }
      if (edits.mirror()) clip = Mirrored(model.skeleton, model.morphs, std::move(clip));
    }
    clip.name = name;
    return clip;
  };

  std::vector<ModelClip> made;
  std::set<std::string_view> left_out;
  for (const auto* entry : SortedByKey(message.clips())) {
    const auto& [name, edits] = *entry;
    const std::string& from = edits.has_from() ? edits.from() : name;
    if (!by_name.contains(from)) {
      diagnostics.Error(source["clips"][name]["from"], [&] { return NoSuch("clip", from, clips, &ModelClip::name); });
    } else if (from != name) {
      made.push_back(edited(name, *by_name[from]));
      left_out.insert(name);
      if (!message.clips().contains(from) && !edits.mirror()) left_out.insert(from);
    }
  }

  std::vector<ModelClip> all;
  for (const ModelClip& clip : clips) {
    if (!left_out.contains(clip.name)) all.push_back(edited(clip.name, clip));
  }
  std::ranges::move(made, std::back_inserter(all));
  if (all.size() > kMaxClips) {
    diagnostics.Error(source["clips"], fmt::format("this rig has more than the limit of {} clips", kMaxClips));
    all.clear();
  }
  return all;
}

}  // namespace posecast
