// What the commands print.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/pose/transform.h"

namespace posecast::cli {

// They tell of work that has taken over a second: on standard error, unless `say` is given.
Diagnostics ShowingProgress(Diagnostics::Advice advice = Diagnostics::Advice::kLeftOut,
                            std::function<void(const std::string&)> say = {});

// Prints the errors and warnings, and returns the exit status that they call for.
int PrintDiagnostics(const Diagnostics& diagnostics, std::FILE* to = stderr);
// The same for a status.
int PrintFailure(const absl::Status& status);

// What `format` makes of each element, with commas between.
template <typename Range, typename Format>
std::string Joined(const Range& range, Format format) {
  std::string text;
  for (const auto& each : range) text += (text.empty() ? "" : ", ") + format(each);
  return text;
}

// With its quotes.
std::string JsonString(std::string_view text);
// "position": [x, y, z], "rotation": [x, y, z, w]
std::string JsonMembers(const Placement& placement);
// "NAME": {"position": ..., "rotation": ...}
std::string JsonMember(std::string_view name, const Transform& transform);

}  // namespace posecast::cli
