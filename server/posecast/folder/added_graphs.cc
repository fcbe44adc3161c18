#include "posecast/folder/added_graphs.h"

#include <algorithm>
#include <ranges>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/import/files.h"

namespace posecast {

absl::Status CheckGraphName(const std::string& name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.'; };
  const auto is_part = [&](const std::string& part) {
    return !part.empty() && part[0] != '.' && std::ranges::all_of(part, is_plain);
  };
  const std::vector<std::string> parts = absl::StrSplit(name, '/');
  if (name.size() <= 200 && std::ranges::all_of(parts, is_part)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("a graph's name is up to 200 letters, digits, '_', '-' and '.', in parts that '/' joins and no '.' "
                  "starts; {} is not",
                  Quoted(name)));
}

bool AddedGraphs::Has(const std::string& name, const std::string& json) const {
  const auto found = texts_.find(name);
  return found != texts_.end() && found->second == json;
}

absl::Status AddedGraphs::CheckRoomFor(const std::string& json) const {
  if (json.size() <= kMaxJsonBytes && texts_.size() < GraphFolder::kMaxAddedGraphs &&
      total_bytes_ + json.size() <= GraphFolder::kMaxAddedBytes)
    return absl::OkStatus();
  return absl::ResourceExhaustedError(fmt::format("a server takes at most {} graphs, of {} MiB each and {} MiB in all",
                                                  GraphFolder::kMaxAddedGraphs, kMaxJsonBytes >> 20,
                                                  GraphFolder::kMaxAddedBytes >> 20));
}

void AddedGraphs::Add(const std::string& name, const std::string& json) {
  POSECAST_ASSERT(!texts_.contains(name));
  texts_[name] = json;
  total_bytes_ += json.size();
}

void AddedGraphs::AddRefused(const std::string& name, const std::string& json) {
  refused_.emplace(texts_.size(), NamedText(name, json));
}

std::vector<AddedGraphs::NamedText> AddedGraphs::WithRefused(std::vector<NamedText> added) const {
  for (const auto& [index, text] : std::views::reverse(refused_)) {
    POSECAST_ASSERT(index <= added.size());
    added.insert(added.begin() + static_cast<ptrdiff_t>(index), text);
  }
  return added;
}

}  // namespace posecast
