#include "posecast/import/rig/animation_files.h"

#include <algorithm>
#include <set>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/body/clip_names.h"
#include "posecast/import/files.h"
#include "posecast/import/formats/read_model.h"
#include "posecast/import/message_file.h"
#include "posecast/import/model_search.h"
#include "posecast/import/text.h"
#include "posecast/rig/rig.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// Returns whether any clip of the rig file names `clip` as its `from`, and so gives it a new name.
bool IsRenamed(const v1::Rig& message, const std::string& clip) {
  return std::ranges::any_of(message.clips(), [&](const auto& entry) { return entry.second.from() == clip; });
}

// Names the model's default-named clips after `file`, for a model that is also listed under `animations`. `names` holds
// the clip names that are taken.
void NameClipsAfterFile(const std::filesystem::path& file, Model& model, std::set<std::string>& names) {
  for (size_t i = 0; i < model.clips.size(); ++i) {
    ModelClip& clip = model.clips[i];
    if (clip.joints.empty() || !IsDefaultTakeName(clip.name)) continue;
    names.erase(clip.name);
    clip.name = UniqueName(ClipNameFromFile(file), "animation", i + 1, names);
  }
}

// Whether the clip changes the weight of any of the model's morph targets as it plays.
bool AnimatesMorphs(const ModelClip& clip, const Model& model) {
  return std::ranges::any_of(clip.morph_tracks, [&](const MorphTrack& track) {
    return std::ranges::count(model.morphs, track.morph, &Morph::name) > 0 &&
           track.Leaves(static_cast<float>(track.weight(0, StepSide::kAfter)), clip.duration);
  });
}

// Returns the clips of `other` as clips of the model. Those that only animate morph targets need no skeleton, and come
// last.
std::vector<ModelClip> AdaptClips(Model other, const std::filesystem::path& file, const Source& where, Model& model,
                                  ClipAdapter& adapter, std::vector<std::string>& warnings) {
  // A capture of a face also turns a head and eyes, which are too few joints to be retargeted.
  const auto has_face = [&](const ModelClip& clip) { return AnimatesMorphs(clip, model); };
  if (std::ranges::any_of(other.clips, has_face) && !adapter.CanAdapt(other, file)) {
    if (!std::ranges::all_of(other.clips, &std::vector<int>::empty, &ModelClip::joints))
      warnings.emplace_back("only its morph targets are played; list joints in the rig's 'retarget' to play those too");
    std::erase_if(other.clips, std::not_fn(has_face));
    for (ModelClip& clip : other.clips) clip.joints.clear();
  }
  std::vector<ModelClip> faces;
  for (const ModelClip& clip : other.clips) {
    if (!clip.joints.empty()) continue;
    ModelClip& face = faces.emplace_back(clip);
    face.sample = ModelClip::Of("", 0, model.skeleton, {}).sample;
  }
  std::erase_if(other.clips, [](const ModelClip& clip) { return clip.joints.empty(); });
  model.differs_from_revision_1 |= other.differs_from_revision_1 || !faces.empty();
  std::vector<ModelClip> clips =
      other.clips.empty() ? std::vector<ModelClip>() : adapter.Adapt(std::move(other), file, where);
  std::ranges::move(faces, std::back_inserter(clips));
  return clips;
}

// Reads a file of clips for `model`, and leaves out those that animate nothing.
absl::StatusOr<Model> ReadClipFile(const std::filesystem::path& file, const Model& model, const ModelAccess& access,
                                   ReadCallback on_read) {
  POSECAST_TRY(on_read(file));
  POSECAST_ASSIGN(Model other, ReadModel(file, ModelParts::kAnimation, access));
  for (const std::filesystem::path& other_file : other.other_files) POSECAST_TRY(on_read(other_file));
  const bool has_morphs = !std::ranges::all_of(other.clips, &std::vector<MorphTrack>::empty, &ModelClip::morph_tracks);
  // Mixamo's files have an empty take beside the real one.
  std::erase_if(other.clips,
                [&](const ModelClip& clip) { return clip.joints.empty() && !AnimatesMorphs(clip, model); });
  if (other.clips.empty())
    other.warnings.emplace_back(has_morphs ? "it animates no morph target that the model has" : "it has no animation");
  return other;
}

// Adds the `clips` of one file to the model, and their origins to `origins`. `names` holds the clip names that are
// taken.
void AddClipsOfFile(const v1::Rig& message, const std::filesystem::path& file, std::vector<ModelClip> clips,
                    Model& model, std::vector<ClipOrigin>& origins, std::set<std::string>& names,
                    std::vector<std::string>& warnings) {
  for (size_t i = 0; i < clips.size(); ++i) {
    const std::string take = clips[i].name;
    const std::string wanted = IsDefaultTakeName(take) ? ClipNameFromFile(file) : take;
    const bool is_taken = names.contains(wanted);
    clips[i].name = UniqueName(is_taken && wanted == take ? ClipNameFromFile(file) + '.' + take : wanted, "animation",
                               i + 1, names);
    if (is_taken && !IsRenamed(message, clips[i].name))
      warnings.push_back(
          fmt::format("there is a clip {} already, so this one is {}", Quoted(wanted), Quoted(clips[i].name)));
    origins.push_back({take, file});
    model.clips.push_back(std::move(clips[i]));
  }
}

}  // namespace

// Unity names a file of clips MODEL@CLIP.
std::string ClipNameFromFile(const std::filesystem::path& file) {
  const std::string stem = file.stem().string();
  return stem.ends_with('@') ? stem : stem.substr(stem.rfind('@') + 1);
}

std::vector<ClipOrigin> AddAnimations(const v1::Rig& message, const Source& source,
                                      const std::filesystem::path& rig_file, Model& model, ClipAdapter& adapter,
                                      const ModelAccess& access, ReadCallback on_read, Diagnostics& diagnostics) {
  std::set<std::string> names;
  std::vector<ClipOrigin> origins;
  for (const ModelClip& clip : model.clips) {
    names.insert(clip.name);
    origins.push_back({clip.name, Utf8Path(message.model())});
  }
  std::error_code ignored;
  const std::filesystem::path own_file = weakly_canonical(ResolvePath(rig_file, message.model()), ignored);
  std::set<std::filesystem::path> seen;
  for (int i = 0; i < message.animations_size(); ++i) {
    const Source where = source["animations"][i];
    const auto may_list = [&](const std::filesystem::path& folder) {
      const absl::Status status = on_read(folder);
      if (!status.ok()) ReportFileError(folder, status, where, diagnostics);
      return status.ok();
    };
    const std::vector<std::filesystem::path> files = FindModels(rig_file, message.animations(i), may_list);
    if (files.empty()) diagnostics.Error(where, fmt::format("no model file matches {}", Quoted(message.animations(i))));
    for (size_t next = 0; next < files.size() && model.clips.size() <= kMaxClips; ++next) {
      const auto [file, is_new] = seen.insert(weakly_canonical(files[next], ignored));
      if (is_new && *file == own_file) NameClipsAfterFile(files[next], model, names);
      if (!is_new || *file == own_file) continue;
      diagnostics.Progress("reading " + message.animations(i),
                           static_cast<double>(next) / static_cast<double>(files.size()));
      absl::StatusOr<Model> other = ReadClipFile(files[next], model, access, on_read);
      if (!other.ok()) {
        ReportFileError(files[next], other.status(), where, diagnostics);
        continue;
      }
      std::vector<std::string> warnings = std::move(other->warnings);
      AddClipsOfFile(message, files[next], AdaptClips(*std::move(other), files[next], where, model, adapter, warnings),
                     model, origins, names, warnings);
      for (const std::string& warning : warnings)
        diagnostics.Warning(where, fmt::format("{}: {}", files[next].string(), warning));
    }
  }
  return origins;
}

}  // namespace posecast
