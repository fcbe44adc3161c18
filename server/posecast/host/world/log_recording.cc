#include "posecast/host/world/log_recording.h"

#include <spdlog/spdlog.h>

#include "posecast/world/world.h"

namespace posecast {

void LogRecording::Start(const std::filesystem::path& folder, const LogOptions& options) {
  absl::Status status = absl::AlreadyExistsError("");
  for (int number = 1; absl::IsAlreadyExists(status); ++number)
    status = world_.Record(folder / fmt::format("{}.{}.log", world_name_, number), options);
  has_reported_failure_ = !status.ok();
  if (!status.ok()) spdlog::error("world {} is not recorded: {}", world_name_, std::string(status.message()));
}

void LogRecording::ReportFailure() {
  if (world_.recording_status().ok() || std::exchange(has_reported_failure_, true)) return;
  spdlog::error("world {} is no longer recorded: {}", world_name_, std::string(world_.recording_status().message()));
}

}  // namespace posecast
