#include "posecast/graph/archive.h"

#include <ranges>

namespace posecast::graph {

const Program* Archive::Keep(std::shared_ptr<Program> program, uint64_t edition) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<const Program>>& versions = versions_[program->id];
  for (const std::shared_ptr<const Program>& kept : versions) {
    if (kept->version == program->version) return kept.get();
  }
  if (!versions.empty()) has_versions_ = true;
  program->edition = edition;
  rigs_.try_emplace(program->rig->info.id, program->rig.get());
  return versions.emplace_back(std::move(program)).get();
}

const Program* Archive::Find(uint64_t id, uint64_t assets) const {
  const std::lock_guard lock(mutex_);
  const auto versions = versions_.find(id);
  if (versions == versions_.end()) return nullptr;
  for (const std::shared_ptr<const Program>& program : std::views::reverse(versions->second)) {
    if (program->assets == assets) return program.get();
  }
  return nullptr;
}

const Rig* Archive::FindRig(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  const auto found = rigs_.find(id);
  return found != rigs_.end() ? found->second : nullptr;
}

void Archive::SetRecall(Recall recall) {
  const std::lock_guard lock(mutex_);
  recall_ = std::move(recall);
}

std::shared_ptr<const Catalog> Archive::RecallEdition(uint64_t edition) const {
  std::unique_lock lock(mutex_);
  const Recall recall = recall_;
  lock.unlock();
  return recall ? recall(edition) : nullptr;
}

void Archive::NoteText(const std::string& name, const std::string& json) {
  const std::lock_guard lock(mutex_);
  texts_.emplace_back(name, json);
}

std::vector<std::pair<std::string, std::string>> Archive::TextsFrom(size_t first) const {
  const std::lock_guard lock(mutex_);
  return {texts_.begin() + static_cast<ptrdiff_t>(first), texts_.end()};
}

}  // namespace posecast::graph
