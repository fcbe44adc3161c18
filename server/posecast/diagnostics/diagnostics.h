#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "posecast/diagnostics/source.h"

namespace posecast {

// Collects what is wrong with users' files, so that one run reports all of it.
class Diagnostics {
 public:
  // Advice is about what works, but is likely not what was meant. Only `posecast check` asks for it.
  enum class Advice : uint8_t { kLeftOut, kGiven };

  struct Finding {
    Source where;
    bool is_error;
    std::string message;
  };

  // Hears of work that may take long, and what share of it is done.
  using OnProgress = std::function<void(std::string_view what, double share)>;

  explicit Diagnostics(Advice advice = Advice::kLeftOut, OnProgress on_progress = {})
      : advice_(advice), on_progress_(std::move(on_progress)) {}

  void Error(const Source& where, std::string_view message);
  // For a message that is slow to make, such as one that suggests a name. It is not made once no more are shown.
  void Error(const Source& where, absl::FunctionRef<std::string()> message);
  void Warning(const Source& where, std::string_view message);
  void Advise(const Source& where, std::string_view message) {
    if (gives_advice()) Warning(where, message);
  }

  void Progress(std::string_view what, double share) const {
    if (on_progress_) on_progress_(what, share);
  }

  bool gives_advice() const { return advice_ == Advice::kGiven; }

  // Counts an error each time that it is reported, so a step has failed if it made this grow.
  int error_count() const { return error_count_; }
  // Each as "FILE:LINE:COLUMN: error: what is wrong", once, in the order found.
  const std::vector<std::string>& lines() const { return lines_; }
  // The same in their parts.
  const std::vector<Finding>& findings() const { return findings_; }
  // OK without errors; otherwise all the lines.
  absl::Status status() const;

 private:
  void Add(const Source& where, bool is_error, std::string_view message);

  Advice advice_;
  OnProgress on_progress_;
  std::vector<std::string> lines_;
  std::vector<Finding> findings_;
  int error_count_ = 0;
};

}  // namespace posecast
