#include "posecast/import/rig/clip_adapter.h"

#include <algorithm>

#include "posecast/diagnostics/names.h"
#include "posecast/import/file_tracker.h"
#include "posecast/import/model/remap_clips.h"
#include "posecast/import/model_search.h"
#include "posecast/import/rig/scale_and_axes_reader.h"
#include "posecast/import/text.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {

ClipAdapter::ClipAdapter(const v1::Rig& message, const Source& source, const std::filesystem::path& rig_file,
                         Model& model, ReadCallback on_read, Diagnostics& diagnostics)
    : message_(message), source_(source), rig_file_(rig_file), model_(model), diagnostics_(diagnostics) {
  const auto may_list = [&](const std::filesystem::path& folder) { return on_read(folder).ok(); };
  for (const v1::RetargetRule& rule : message.retarget()) {
    std::set<std::filesystem::path>& files = rule_files_.emplace_back();
    for (const std::string& pattern : rule.files()) {
      for (const std::filesystem::path& file : FindModels(rig_file, pattern, may_list))
        files.insert(CanonicalPathOf(file));
    }
  }
}

std::vector<int> ClipAdapter::RulesFor(const std::filesystem::path& file) {
  std::vector<int> rules;
  for (int i = 0; i < message_.retarget_size(); ++i) {
    if (message_.retarget(i).files().empty() || rule_files_[i].contains(CanonicalPathOf(file))) rules.push_back(i);
  }
  used_rules_.insert(rules.begin(), rules.end());
  return rules;
}

std::vector<ModelClip> ClipAdapter::Adapt(Model other, const std::filesystem::path& file, const Source& where) {
  const std::vector<int> rules = RulesFor(file);
  absl::StatusOr<std::optional<RemappedClips>> remapped = RemapClips(other, model_.skeleton);
  if (!remapped.ok()) {
    Note(where, true, std::string(remapped.status().message()), file);
    return {};
  }
  // Skeletons may share half of their names by chance, so a joint map that is given for this very file always applies.
  const bool has_own_map = std::ranges::any_of(rules, [this](int rule) {
    return !message_.retarget(rule).files().empty() && !message_.retarget(rule).joints().empty();
  });
  if (std::optional<RemappedClips>& same = *remapped;
      same && !has_own_map && (rules.empty() || !same->keeps_other_bones)) {
    for (const std::string& warning : same->warnings)
      diagnostics_.Warning(where, fmt::format("{}: {}", file.string(), warning));
    return std::move(same->clips);
  }

  const std::optional<Retargeter> retargeter = Match(std::move(other), file, where);
  if (!retargeter) return {};
  absl::StatusOr<std::vector<ModelClip>> clips = retargeter->Clips();
  if (!clips.ok()) Note(where, true, std::string(clips.status().message()), file);
  Record(*retargeter, file);
  return std::move(clips).value_or(std::vector<ModelClip>());
}

bool ClipAdapter::CanAdapt(const Model& other, const std::filesystem::path& file) {
  const absl::StatusOr<std::optional<RemappedClips>> remapped = RemapClips(other, model_.skeleton);
  const auto has_joints = [this](int rule) { return !message_.retarget(rule).joints().empty(); };
  return !remapped.ok() || remapped->has_value() || std::ranges::any_of(RulesFor(file), has_joints) ||
         Retargeter::Create(model_, other, {}).ok();
}

std::optional<Retargeter> ClipAdapter::Match(Model other, const std::filesystem::path& file, const Source& where) {
  RetargetOptions options{.root_joint = message_.root_joint(),
                          .axes = ReadScaleAndAxes(message_, source_, diagnostics_).axes};
  Source blamed = where;
  for (const int index : RulesFor(file)) {
    const v1::RetargetRule& rule = message_.retarget(index);
    for (const auto& [joint, source_joint] : rule.joints()) options.joints[joint] = source_joint;
    if (!rule.joints().empty()) blamed = source_["retarget"][index]["joints"];
    if (rule.has_hands_together()) options.joins_hands = rule.hands_together();
  }
  absl::StatusOr<Retargeter> retargeter = Retargeter::Create(model_, std::move(other), options);
  if (!retargeter.ok()) {
    Note(blamed, true, std::string(retargeter.status().message()), file);
    return std::nullopt;
  }
  for (const std::string& doubt : retargeter->doubts())
    Note(where, false,
         doubt + "; see the map with `posecast inspect`, and confirm or correct it in the rig's 'retarget'", file);
  return *std::move(retargeter);
}

void ClipAdapter::Record(const Retargeter& retargeter, const std::filesystem::path& file) {
  Retargeting map = retargeter.Describe();
  auto same = std::ranges::find_if(model_.retargetings, [&](const Retargeting& other) {
    return other.joints == map.joints && other.unused == map.unused;
  });
  if (same == model_.retargetings.end()) same = model_.retargetings.insert(same, std::move(map));
  same->files.push_back(AsUtf8(file.lexically_proximate(rig_file_.parent_path()).generic_string()));
}

void ClipAdapter::Note(const Source& where, bool is_error, std::string_view message,
                       const std::filesystem::path& file) {
  auto same = std::ranges::find(findings_, message, &Finding::message);
  if (same == findings_.end()) same = findings_.insert(same, {where, is_error, std::string(message)});
  if (std::ranges::count(same->files, file.string()) == 0) same->files.push_back(file.string());
}

void ClipAdapter::Report() {
  for (const auto& [where, is_error, message, files] : findings_) {
    const std::string line = fmt::format("{}: {}", JoinFirstFew(files, ", "), message);
    is_error ? diagnostics_.Error(where, line) : diagnostics_.Advise(where, line);
  }
  for (int i = 0; i < message_.retarget_size(); ++i) {
    if (const auto& files = message_.retarget(i).files(); !files.empty() && !used_rules_.contains(i))
      diagnostics_.Error(source_["retarget"][i]["files"],
                         fmt::format("{} is none of the files in 'animations' or 'extends'", Quoted(files[0])));
  }
}

}  // namespace posecast
