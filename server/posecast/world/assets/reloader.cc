#include "posecast/world/assets/reloader.h"

#include <algorithm>
#include <map>
#include <utility>

#include "posecast/v1/saved.pb.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/commands/blackboards.h"
#include "posecast/world/commands/command_trials.h"
#include "posecast/world/log/checkpoints.h"
#include "posecast/world/log/world_log.h"

namespace posecast::world_internal {

absl::Status Reloader::Reload(std::shared_ptr<const graph::Catalog> catalog) {
  if (catalog == nullptr || &catalog->archive() != &assets_.catalog()->archive())
    return absl::InvalidArgumentError("a world can reload only another edition of its own catalog");
  const uint64_t edition = catalog->edition();
  const bool is_same_edition = edition == assets_.catalog()->edition();
  assets_.set_catalog(std::move(catalog));
  if (is_same_edition) return absl::OkStatus();
  UndoUpgrades();
  MarkOutdated();
  checkpoints_.DropPreparation();
  log_.Add([&](v1::LogEntry& entry) { entry.set_reload(edition); });
  return absl::OkStatus();
}

void Reloader::QueueForEachOutdated() {
  may_be_outdated_ = false;
  assets_.NoteCatalogUsed();
  const std::shared_ptr<const graph::Catalog>& catalog = assets_.catalog();
  if (!catalog->archive().has_versions()) return;
  std::map<const graph::Program*, const graph::Program*> versions;
  const auto version_of = [&](const graph::Program& program) {
    const graph::Program*& version = versions[&program];
    return version != nullptr ? version : version = catalog->VersionOf(program);
  };
  for (size_t index = 0; index < characters_.size(); ++index) {
    LiveCharacter& character = characters_[index];
    std::vector<graph::ResolvedCommand>& waiting = character.graph_commands.list;
    // A waiting command may bring in a program of the old edition, so it calls for an upgrade too.
    if (!character.instance.IsOutdated(version_of) && std::ranges::none_of(waiting, graph::DependsOnState)) continue;
    const graph::Program& old = character.next_program();
    const graph::Program* program = version_of(old);
    uncommitted_.push_back(MarkQueue(characters_, index));
    waiting.emplace_back(graph::ChangeProgram{program, 0, catalog});
    character.graph_commands.next_program = program;
    if (program == &old) continue;
    // The new version may have more parameters for blackboards to set. One whose type does not fit keeps its default.
    std::vector<graph::SetCells> assignments;
    for (const std::string& name : blackboards_.BindingsOf(characters_.id_at(index)))
      blackboards_.ResolveValues(name, *program, assignments).IgnoreError();
    waiting.insert(waiting.end(), assignments.begin(), assignments.end());
  }
}

void Reloader::UndoUpgrades() {
  if (uncommitted_.empty()) return;
  UndoTo(uncommitted_, characters_);
  uncommitted_.clear();
  trials_.ForgetAll();
  MarkOutdated();
}

}  // namespace posecast::world_internal
