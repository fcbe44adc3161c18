// Helpers for the text that the importers read and write: names, numbers and error messages.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/status.h>
#include <fmt/core.h>

namespace posecast {

// Returns an InvalidArgument error with a formatted message.
template <typename... Arguments>
absl::Status Invalid(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

// Returns `bytes` as valid UTF-8. Those that are not UTF-8 are read as Latin-1.
std::string AsUtf8(std::string_view bytes);

// Returns a name that is not in `taken`, and adds it there. Names in a model are optional, and need not be unique: an
// unnamed thing becomes KIND_INDEX, and a repeated name becomes NAME_INDEX. Bytes that are not UTF-8 are read as
// Latin-1.
std::string UniqueName(std::string_view name, std::string_view kind, size_t index, std::set<std::string>& taken);

// Joins the first few strings of `all` with the separator `between`, and adds "and N more" for the rest.
std::string JoinFirstFew(std::span<const std::string> all, std::string_view between);

// Parses the whole of `text` as a number, whatever the locale. The result may be infinite or NaN.
std::optional<double> ParseNumber(std::string_view text);

}  // namespace posecast
