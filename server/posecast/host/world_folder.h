#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

namespace posecast {

// One world's files. It is as checkpoint N has it, and then journal N, N + 1 and so on, for as long as each is sealed.
class WorldFolder {
 public:
  explicit WorldFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path checkpoint(uint64_t number) const { return path_ / (std::to_string(number) + ".checkpoint"); }
  std::filesystem::path journal(uint64_t number) const { return path_ / (std::to_string(number) + ".journal"); }
  // While this is there, the world is not.
  std::filesystem::path departure() const { return path_ / "departure"; }

  absl::StatusOr<std::optional<uint64_t>> NewestCheckpoint() const;
  // Removes all but the checkpoints and journals of these numbers, the mark and the departure. The oldest go first.
  void KeepOnly(uint64_t first, uint64_t last) const;
  void KeepNone() const { KeepOnly(1, 0); }
  absl::Status Remove() const;

  // Whether the files have all that anyone was told. They do after the process was killed, but perhaps not after the
  // machine was, nor after a write failed.
  bool is_whole() const;
  // Says so for as long as this machine runs; or for good, once all is on the disk.
  absl::Status MarkWhole(bool is_synced) const;
  // This needs no room on the disk.
  void MarkBroken() const;

 private:
  std::filesystem::path mark() const { return path_ / "whole"; }

  std::filesystem::path path_;
};

}  // namespace posecast
