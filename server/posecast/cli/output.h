// Helpers with which the subcommands print their errors, progress and JSON.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

#include <absl/strings/str_join.h>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/pose/transform.h"

namespace posecast::cli {

// Creates a Diagnostics that reports progress once a second during slow work, such as an import. Each line of progress
// goes to `say` if that is given, and otherwise to standard error.
Diagnostics MakeProgressDiagnostics(Diagnostics::Advice advice = Diagnostics::Advice::kLeftOut,
                                    std::function<void(const std::string&)> say = {});

// Prints the errors and warnings. Returns an exit status: 1 if there were errors, and otherwise 0.
int PrintDiagnostics(const Diagnostics& diagnostics, std::FILE* to = stderr);
// Prints `status` to standard error if it is an error. Returns an exit status: 1 for an error, and otherwise 0.
int PrintFailure(const absl::Status& status);

// Converts each element of `range` to a string with `format`, and joins the strings with commas.
template <typename Range, typename Format>
std::string Joined(const Range& range, Format format) {
  return absl::StrJoin(range, ", ", [&](std::string* text, const auto& each) { *text += format(each); });
}

// Returns the text as a JSON string, with its quotes. Bytes that are not UTF-8 are replaced.
std::string JsonString(std::string_view text);
// Returns two members of a JSON object, as in `"position": [x, y, z], "rotation": [x, y, z, w]`.
std::string JsonMembers(const Placement& placement);
// Returns one member of a JSON object, as in `"NAME": {"position": ..., "rotation": ...}`.
std::string JsonMember(std::string_view name, const Transform& transform);

}  // namespace posecast::cli
