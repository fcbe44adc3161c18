#include "posecast/stream/clip_store.h"

#include <set>

#include <fmt/format.h>

#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/clip_messages.h"

namespace posecast {

uint64_t ClipStore::Add(const std::shared_ptr<const Clip>& clip, const Skeleton& skeleton) {
  const std::lock_guard lock(mutex_);
  Added& added = added_[clip.get()];
  if (!added.clip.expired()) return added.id;

  auto bytes = std::make_shared<const std::string>(wire::SerializeClip(*clip, skeleton));
  added = {clip, Hash(*bytes)};
  bytes_.try_emplace(added.id, std::move(bytes));
  if (added_.size() >= next_cleanup_size_ || bytes_.size() >= next_cleanup_size_) RemoveUnused();
  return added.id;
}

void ClipStore::RemoveUnused() {
  std::erase_if(added_, [](const auto& entry) { return entry.second.clip.expired(); });
  std::set<uint64_t> ids;
  for (const auto& [address, added] : added_) ids.insert(added.id);
  std::erase_if(bytes_, [&](const auto& entry) { return !ids.contains(entry.first); });
  next_cleanup_size_ = added_.size() + added_.size() / 4 + 1;
}

absl::StatusOr<std::string> ClipStore::Find(uint64_t id) const {
  POSECAST_ASSIGN(const std::shared_ptr<const std::string> bytes, FindShared(id));
  return *bytes;
}

absl::StatusOr<std::shared_ptr<const std::string>> ClipStore::FindShared(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  const auto found = bytes_.find(id);
  if (found == bytes_.end()) return absl::NotFoundError(fmt::format("no stream has named a clip {}", id));
  return found->second;
}

absl::StatusOr<std::vector<std::string>> ClipStore::FindAll(std::span<const uint64_t> ids) const {
  std::vector<std::string> clips(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    POSECAST_ASSIGN(clips[i], Find(ids[i]));
  }
  return clips;
}

}  // namespace posecast
