#include "posecast/stream/clip_store.h"

#include <fmt/format.h>

#include "posecast/wire/hash.h"
#include "posecast/wire/internal/clip_messages.h"
#include "posecast/wire/internal/try.h"

namespace posecast {

uint64_t ClipStore::Add(const Clip& clip, const Skeleton& skeleton) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = ids_.try_emplace(&clip);
  if (is_new) {
    std::string bytes = wire::SerializeClip(clip, skeleton);
    entry->second = Hash(bytes);
    bytes_[entry->second] = std::move(bytes);
  }
  return entry->second;
}

absl::StatusOr<std::string> ClipStore::Find(uint64_t id) const {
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
