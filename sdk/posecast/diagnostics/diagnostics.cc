#include "posecast/diagnostics/diagnostics.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"

namespace posecast {
namespace {

constexpr size_t kMostLines = 200;  // The most findings that are shown. One more line then says that there are others.

}  // namespace

void Diagnostics::Error(const Source& where, std::string_view message) {
  // If warnings have filled the list, the first error takes the place of the last one, so that a failure says why.
  if (++error_count_ == 1 && lines_.size() >= kMostLines) {
    lines_.resize(kMostLines - 1);
    findings_.erase(findings_.begin() + kMostLines - 1, findings_.end());
  }
  Add(where, /*is_error=*/true, message);
}

void Diagnostics::Error(const Source& where, absl::FunctionRef<std::string()> message) {
  Error(where, error_count_ > 0 && lines_.size() > kMostLines ? "" : message());
}

void Diagnostics::Warning(const Source& where, std::string_view message) { Add(where, /*is_error=*/false, message); }

void Diagnostics::Add(const Source& where, bool is_error, std::string_view message) {
  if (lines_.size() > kMostLines) return;
  const std::string position = where.ToString();
  const std::string_view severity = is_error ? "error" : "warning";
  std::string line = Printable(fmt::format("{}{}{}: {}", position, position.empty() ? "" : ": ", severity, message));
  if (std::ranges::find(lines_, line) != lines_.end()) return;
  findings_.push_back({where.Shifted(0), is_error, Printable(std::string(message))});
  lines_.push_back(lines_.size() < kMostLines ? std::move(line) : "and more: mend these first");
}

absl::Status Diagnostics::status() const {
  if (error_count_ == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::to_string(fmt::join(lines_, "\n")));
}

}  // namespace posecast
