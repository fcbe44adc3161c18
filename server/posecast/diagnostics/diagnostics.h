#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "posecast/diagnostics/source.h"

namespace posecast {

// Collects what is wrong with users' files, so that one run reports all of it.
class Diagnostics {
 public:
  void Error(const Source& where, std::string_view message);
  void Warning(const Source& where, std::string_view message);

  // Counts an error each time that it is reported, so a step has failed if it made this grow.
  int error_count() const { return error_count_; }
  // Each as "FILE:LINE:COLUMN: error: what is wrong", once, in the order found.
  const std::vector<std::string>& lines() const { return lines_; }
  // OK without errors; otherwise all the lines.
  absl::Status status() const;

 private:
  void Add(const Source& where, std::string_view severity, std::string_view message);

  std::vector<std::string> lines_;
  int error_count_ = 0;
};

}  // namespace posecast
