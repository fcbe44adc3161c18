#include "posecast/authoring/clip_tidying.h"

#include <map>
#include <set>

#include "posecast/authoring/gaits.h"
#include "posecast/base/assert.h"
#include "posecast/import/body/clip_names.h"
#include "posecast/v1/rig.pb.h"

namespace posecast::authoring {
namespace {

// A clip whose keys start within this many seconds is not trimmed, so that its events keep the times that the artist
// sees.
constexpr double kMaxUntrimmedStart = 0.11;

// Returns the name that each of the rig's clips should have, by the rule that TidyClips describes.
std::vector<std::string> ChooseClipNames(const Rig& rig, std::span<const ClipOrigin> origins) {
  std::vector<std::string> names;
  std::map<std::filesystem::path, std::vector<size_t>> moving_clips_of_file;
  std::map<std::string, int> files_with_take;
  for (size_t i = 0; i < rig.clips.size(); ++i) {
    names.push_back(rig.clips[i].name);
    if (!PoseChanges(rig.skeleton(), rig.clips[i])) continue;
    moving_clips_of_file[origins[i].file].push_back(i);
    ++files_with_take[origins[i].take];
  }
  std::set<std::string> given;
  for (const auto& [file, moving] : moving_clips_of_file) {
    const size_t clip = moving.front();
    const std::string& take = origins[clip].take;
    const bool was_renamed_on_import = IsDefaultTakeName(take) && names[clip] != take;
    const bool is_shared = files_with_take[take] > 1 && !NameMeansLocomotion(take);
    if (moving.size() > 1 || !(was_renamed_on_import || is_shared)) continue;
    // The name may be taken from another clip only if that is a motionless take of the same file.
    const std::string wanted = ClipNameFromFile(file);
    const auto holder = rig.clip_indices.find(wanted);
    const bool is_free = holder == rig.clip_indices.end() || origins[holder->second].file == file;
    if (is_free && given.insert(wanted).second) names[clip] = wanted;
  }
  return names;
}

}  // namespace

void TidyClips(const Rig& rig, std::span<const ClipOrigin> origins, v1::Rig& settings) {
  POSECAST_ASSERT(origins.size() == rig.clips.size());
  const std::vector<std::string> names = ChooseClipNames(rig, origins);
  for (size_t i = 0; i < rig.clips.size(); ++i) {
    const RigClip& clip = rig.clips[i];
    if (names[i] != clip.name) (*settings.mutable_clips())[names[i]].set_from(clip.name);
    if (clip.loop_start > kMaxUntrimmedStart && PoseChanges(rig.skeleton(), clip))
      (*settings.mutable_clips())[names[i]].set_start(clip.loop_start);
  }
}

}  // namespace posecast::authoring
