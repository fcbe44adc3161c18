#include "posecast/graph/archive.h"

#include <algorithm>
#include <ranges>

#include "posecast/base/assert.h"

namespace posecast::graph {

std::shared_ptr<const Program> Archive::Register(std::shared_ptr<Program> program, uint64_t edition) {
  const std::lock_guard lock(mutex_);
  std::vector<std::weak_ptr<const Program>>& versions = versions_[program->id];
  for (const std::weak_ptr<const Program>& version : versions) {
    if (auto known = version.lock(); known != nullptr && known->version == program->version) return known;
  }
  if (!versions.empty()) has_versions_ = true;
  std::erase_if(versions, [](const auto& version) { return version.expired(); });
  program->edition = edition;
  versions.emplace_back(program);
  return program;
}

std::shared_ptr<const Program> Archive::Find(uint64_t id, uint64_t assets) const {
  const std::lock_guard lock(mutex_);
  const auto versions = versions_.find(id);
  if (versions == versions_.end()) return nullptr;
  for (const std::weak_ptr<const Program>& version : std::views::reverse(versions->second)) {
    if (auto program = version.lock(); program != nullptr && program->assets == assets) return program;
  }
  return nullptr;
}

std::shared_ptr<const Program> Archive::FindAny(Test test) const {
  const std::lock_guard lock(mutex_);
  for (const std::weak_ptr<const Program>& version : versions_ | std::views::values | std::views::join) {
    if (auto program = version.lock(); program != nullptr && test(*program)) return program;
  }
  return nullptr;
}

void Archive::KeepForSnapshot(const Program& program) {
  std::shared_ptr<const Program> owner = program.shared_from_this();
  const std::lock_guard lock(mutex_);
  std::deque<std::shared_ptr<const Program>>& kept = kept_for_snapshots_[program.id];
  std::erase(kept, owner);
  kept.push_back(std::move(owner));
  if (kept.size() > kSnapshotVersions) kept.pop_front();
}

std::shared_ptr<const uint64_t> Archive::LeaseEdition(uint64_t edition) {
  auto lease = std::make_shared<const uint64_t>(edition);
  const std::lock_guard lock(mutex_);
  std::erase_if(leases_, [](const auto& other) { return other.expired(); });
  leases_.emplace_back(lease);
  return lease;
}

std::set<uint64_t> Archive::EditionsInUse() const {
  const std::lock_guard lock(mutex_);
  std::set<uint64_t> editions;
  for (const std::weak_ptr<const uint64_t>& lease : leases_) {
    if (const auto edition = lease.lock()) editions.insert(*edition);
  }
  for (const std::weak_ptr<const Program>& version : versions_ | std::views::values | std::views::join) {
    if (const auto program = version.lock()) editions.insert(program->edition);
  }
  return editions;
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

void Archive::RecordAddedGraph(const std::string& name, const std::string& json) {
  const std::lock_guard lock(mutex_);
  texts_.emplace_back(name, json);
}

std::vector<std::pair<std::string, std::string>> Archive::AddedGraphsFrom(size_t first) const {
  const std::lock_guard lock(mutex_);
  POSECAST_ASSERT(first <= texts_.size());
  return {texts_.begin() + static_cast<ptrdiff_t>(first), texts_.end()};
}

}  // namespace posecast::graph
