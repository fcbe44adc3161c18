#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "posecast/service/hosted_world.h"

namespace posecast {

// A server's worlds, by name. Any thread may use it.
class Worlds {
 public:
  static constexpr size_t kMaxWorlds = 1024;

  // With a `log_folder`, each world that is created is recorded there.
  Worlds(std::shared_ptr<const graph::Catalog> catalog, std::filesystem::path log_folder)
      : catalog_(std::move(catalog)), log_folder_(std::move(log_folder)) {}

  const graph::Catalog& catalog() const { return *catalog_; }

  const ClipStore& clips() const { return *clips_; }

  absl::Status Create(const std::string& name, const WorldOptions& options);
  absl::StatusOr<std::shared_ptr<HostedWorld>> Borrow(const std::string& name, World& world);
  absl::StatusOr<std::shared_ptr<HostedWorld>> Find(const std::string& name) const;
  std::vector<WorldInfo> List() const;
  absl::Status Delete(const std::string& name);

  // Closes every world, and refuses all that follows.
  void ShutDown();

 private:
  absl::Status CheckRoom(const std::string& name, const WorldOptions& options) const;
  absl::Status Missing(const std::string& name) const;

  const std::shared_ptr<const graph::Catalog> catalog_;
  const std::filesystem::path log_folder_;
  const std::shared_ptr<ClipStore> clips_ = std::make_shared<ClipStore>();
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<HostedWorld>> worlds_;
  bool shut_down_ = false;
};

}  // namespace posecast
