// Users' names in messages.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace posecast {

// The length of the UTF-8 character that `text` starts with, or 0 if it starts with none.
size_t Utf8Length(std::string_view text);

// Control characters and stray bytes as \xNN, so that text cannot forge a line of a log or drive a terminal.
std::string Printable(std::string_view text);

// Printable, in quotes, and cut short if it is very long.
std::string Quoted(std::string_view name);

// "there is no clip 'Wakl'; did you mean 'Walk'?", or with a list of the names if none is near.
std::string NoSuchName(std::string_view what, std::string_view name, std::vector<std::string> names);

// The same, for any range of things that have names.
template <typename Range, typename Projection = std::identity>
std::string NoSuch(std::string_view what, std::string_view name, const Range& things, Projection name_of = {}) {
  std::vector<std::string> names;
  names.reserve(std::distance(things.begin(), things.end()));
  for (const auto& thing : things) names.emplace_back(std::invoke(name_of, thing));
  return NoSuchName(what, name, std::move(names));
}

// A projection for maps.
inline constexpr auto kKeyOf = [](const auto& entry) -> const auto& { return entry.first; };

// The entries of a Protobuf map, whose own order changes from run to run.
template <typename Map>
auto SortedByKey(const Map& map) {
  std::vector<const typename Map::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::ranges::sort(entries, [](const auto* a, const auto* b) { return a->first < b->first; });
  return entries;
}

}  // namespace posecast
