// Records a hosted world to a log file, which `posecast replay` can play.
#pragma once

#include <filesystem>
#include <string>
#include <utility>

namespace posecast {

class World;
struct LogOptions;

// Starts a world's recording, and tells the operator if the recording fails. The world runs on in that case. Only the
// world's thread may use this class.
class LogRecording {
 public:
  LogRecording(std::string world_name, World& world) : world_name_(std::move(world_name)), world_(world) {}

  // Records to NAME.N.log in `folder`, where N is the first number from 1 that no file has yet.
  void Start(const std::filesystem::path& folder, const LogOptions& options);
  // Logs an error, once, if the recording has failed. Call this after each tick.
  void ReportFailure();

 private:
  const std::string world_name_;
  World& world_;
  bool has_reported_failure_ = false;
};

}  // namespace posecast
