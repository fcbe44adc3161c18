// Collects the errors and warnings that are found while users' files are read.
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
  // Whether to report *advice*: warnings about things that work, but are probably mistakes. Only `posecast check` asks
  // for it.
  enum class Advice : uint8_t { kLeftOut, kGiven };

  // One error or warning.
  struct Finding {
    Source where;
    bool is_error;
    std::string message;
  };

  // A progress callback for slow work. `what` describes the work, and `share` is the fraction done, from 0 to 1.
  using OnProgress = std::function<void(std::string_view what, double share)>;

  explicit Diagnostics(Advice advice = Advice::kLeftOut, OnProgress on_progress = {})
      : advice_(advice), on_progress_(std::move(on_progress)) {}

  void Error(const Source& where, std::string_view message);
  // Reports an error whose message is slow to make, such as one that suggests a name. `message` is not called once
  // there are too many errors to show.
  void Error(const Source& where, absl::FunctionRef<std::string()> message);
  void Warning(const Source& where, std::string_view message);
  // Reports a warning, but only if advice was asked for.
  void Advise(const Source& where, std::string_view message) {
    if (gives_advice()) Warning(where, message);
  }

  // Reports the progress of slow work to the OnProgress callback, if there is one.
  void Progress(std::string_view what, double share) const {
    if (on_progress_) on_progress_(what, share);
  }

  bool gives_advice() const { return advice_ == Advice::kGiven; }

  // Returns how many errors have been reported, duplicates included. Compare it before and after a step to tell whether
  // the step failed.
  int error_count() const { return error_count_; }
  // Returns each finding once, in the order found, as "FILE:LINE:COLUMN: error: what is wrong".
  const std::vector<std::string>& lines() const { return lines_; }
  // Returns the same findings as lines(), with position and message as separate fields.
  const std::vector<Finding>& findings() const { return findings_; }
  // Returns OK if there are no errors, and otherwise INVALID_ARGUMENT with all the lines.
  absl::Status status() const;

 private:
  // Records a finding, unless it is a duplicate or the list is full.
  void Add(const Source& where, bool is_error, std::string_view message);

  Advice advice_;
  OnProgress on_progress_;
  std::vector<std::string> lines_;
  std::vector<Finding> findings_;
  int error_count_ = 0;
};

}  // namespace posecast
