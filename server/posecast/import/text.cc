#include "posecast/import/text.h"

#include <algorithm>

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/diagnostics/utf8.h"
#include "posecast/import/files.h"

namespace posecast {

std::string AsUtf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t length = Utf8Length(bytes);
    if (length == 0) AppendUtf8(static_cast<uint8_t>(bytes.front()), text);
    text += bytes.substr(0, length);
    bytes.remove_prefix(std::max<size_t>(length, 1));
  }
  return text;
}

std::string UniqueName(std::string_view name, std::string_view kind, size_t index, std::set<std::string>& taken) {
  std::string unique = name.empty() ? fmt::format("{}_{}", kind, index) : AsUtf8(name);
  while (!taken.insert(unique).second) unique += fmt::format("_{}", index);
  return unique;
}

std::string JoinFirstFew(std::span<const std::string> all, std::string_view between) {
  constexpr size_t kMostListed = 6;
  const size_t listed = std::min(all.size(), kMostListed);
  return fmt::format("{}{}", fmt::join(all.first(listed), between),
                     all.size() > listed ? fmt::format(" and {} more", all.size() - listed) : "");
}

std::optional<double> ParseNumber(std::string_view text) {
  double number = 0;
  return absl::SimpleAtod({text.data(), text.size()}, &number) ? std::optional(number) : std::nullopt;
}

}  // namespace posecast
