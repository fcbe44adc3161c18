#include "posecast/access/keyring.h"

#include <fmt/core.h>

#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

constexpr size_t kMaxCachedTokens = 20'000;  // The cache is emptied when it reaches this size.

}  // namespace

absl::StatusOr<bool> Keyring::Reload() {
  if (files_.size() > kMaxKeys)
    return absl::InvalidArgumentError(fmt::format("a server takes at most {} keys for tokens", kMaxKeys));
  auto keys = std::make_shared<std::vector<TokenKey>>();
  for (const std::filesystem::path& file : files_) {
    POSECAST_ASSIGN(keys->emplace_back(), TokenKey::Read(file));
  }
  const std::lock_guard lock(mutex_);
  if (*keys == *keys_) return false;
  keys_ = std::move(keys);
  verified_.clear();
  return true;
}

absl::StatusOr<std::shared_ptr<const Grant>> Keyring::Verify(const std::string& token, double now) {
  std::unique_lock lock(mutex_);
  if (const auto found = verified_.find(token); found != verified_.end() && now < found->second->expires_at)
    return found->second;
  const std::shared_ptr<const std::vector<TokenKey>> keys = keys_;
  lock.unlock();

  POSECAST_ASSIGN(Grant read, ReadToken(token, *keys, now));
  auto grant = std::make_shared<const Grant>(std::move(read));
  lock.lock();
  if (verified_.size() >= kMaxCachedTokens) verified_.clear();
  // A token is not cached if the keys were replaced while it was being verified.
  if (keys == keys_) verified_[token] = grant;
  return grant;
}

}  // namespace posecast
