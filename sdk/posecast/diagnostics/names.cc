#include "posecast/diagnostics/names.h"

#include <cstdint>
#include <numeric>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "posecast/diagnostics/utf8.h"

namespace posecast {
namespace {

constexpr size_t kLongestShown = 100;  // Names are truncated to this many bytes.
constexpr size_t kMostListed = 12;     // The most valid names that a message lists.

// Returns how many insertions, deletions, substitutions and transpositions turn `a` into `b`. Letter case is ignored.
size_t EditDistance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) { return absl::ascii_tolower(a[i]) == absl::ascii_tolower(b[j]); };
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({previous[j + 1] + 1, row[j] + 1, previous[j] + (same(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    const size_t length = Utf8Length(text);
    const auto lead = static_cast<uint8_t>(text[0]);
    const bool control = lead < 0x20 || lead == 0x7f || (length == 2 && text.substr(0, 2) < "\xc2\xa0");
    const size_t taken = length == 0 || control ? 1 : length;
    printable += length == 0 || control ? fmt::format("\\x{:02x}", lead) : text.substr(0, length);
    text.remove_prefix(taken);
  }
  return printable;
}

std::string Quoted(std::string_view name) {
  return fmt::format("'{}{}'", Printable(name.substr(0, kLongestShown)), name.size() > kLongestShown ? "..." : "");
}

std::string NoSuchName(std::string_view what, std::string_view name, std::vector<std::string> names) {
  std::string message = fmt::format("there is no {} {}", what, Quoted(name));
  std::ranges::sort(names);
  const std::string* nearest = nullptr;
  size_t shortest = std::max<size_t>(name.size() / 3, 1) + 1;
  for (const std::string& candidate : names) {
    const size_t distance = EditDistance(name.substr(0, kLongestShown), candidate.substr(0, kLongestShown));
    if (distance >= shortest) continue;
    shortest = distance;
    nearest = &candidate;
  }
  if (nearest != nullptr) return fmt::format("{}; did you mean {}?", message, Quoted(*nearest));
  if (names.empty()) return message;

  const size_t unlisted = names.size() - std::min(names.size(), kMostListed);
  names.resize(names.size() - unlisted);
  for (std::string& listed : names) listed = Quoted(listed);
  return fmt::format("{}; choose from {}{}", message, fmt::join(names, ", "),
                     unlisted > 0 ? fmt::format(" and {} more", unlisted) : "");
}

}  // namespace posecast
