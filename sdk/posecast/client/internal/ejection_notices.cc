#include "posecast/client/internal/ejection_notices.h"

#include <map>
#include <mutex>

namespace posecast::internal {
namespace {

// The process's notices that no ejection has come for yet.
struct AwaitedNotices {
  static AwaitedNotices& Get() {
    static auto* const notices = new AwaitedNotices;  // It is never destroyed, since threads may outlive main().
    return *notices;
  }

  std::mutex mutex;
  std::map<RemoteSubscriber, std::weak_ptr<EjectionNotice>> by_subscriber;
};

}  // namespace

std::shared_ptr<const EjectionNotice> EjectionNotice::Await(const RemoteSubscriber& subscriber) {
  AwaitedNotices& notices = AwaitedNotices::Get();
  const std::lock_guard lock(notices.mutex);
  std::erase_if(notices.by_subscriber, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<EjectionNotice>& awaited = notices.by_subscriber[subscriber];
  std::shared_ptr<EjectionNotice> notice = awaited.lock();
  if (notice == nullptr) awaited = notice = std::make_shared<EjectionNotice>();
  return notice;
}

void EjectionNotice::Announce(const RemoteSubscriber& subscriber, const std::string& reason) {
  AwaitedNotices& notices = AwaitedNotices::Get();
  const std::lock_guard lock(notices.mutex);
  const auto entry = notices.by_subscriber.extract(subscriber);
  const std::shared_ptr<EjectionNotice> notice = entry.empty() ? nullptr : entry.mapped().lock();
  if (notice == nullptr) return;
  notice->why_ = absl::PermissionDeniedError(reason.empty() ? "ejected" : "ejected: " + reason);
  notice->has_come_ = true;
}

}  // namespace posecast::internal
