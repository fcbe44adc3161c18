// Helpers for putting users' names into error messages: safely, and with a suggestion where one is misspelled.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace posecast {

// Returns the text with its control characters and invalid bytes written as \xNN, so that it cannot forge a line of a
// log or drive a terminal.
std::string Printable(std::string_view text);

// Returns the name made printable and put in quotes. A very long name is cut short.
std::string Quoted(std::string_view name);

// Returns a message such as "there is no clip 'Wakl'; did you mean 'Walk'?". `what` is the kind of thing, such as
// "clip". If none of `names` is similar enough to suggest, the message lists some of them instead.
std::string NoSuchName(std::string_view what, std::string_view name, std::vector<std::string> names);

// Returns the message of NoSuchName() for a range of `things`. `name_of` returns the name of each.
template <typename Range, typename Projection = std::identity>
std::string NoSuch(std::string_view what, std::string_view name, const Range& things, Projection name_of = {}) {
  std::vector<std::string> names;
  names.reserve(std::distance(things.begin(), things.end()));
  for (const auto& thing : things) names.emplace_back(std::invoke(name_of, thing));
  return NoSuchName(what, name, std::move(names));
}

// A projection that gives the key of a map's entry, for use as NoSuch()'s `name_of`.
inline constexpr auto kKeyOf = [](const auto& entry) -> const auto& { return entry.first; };

// Returns pointers to a Protobuf map's entries in order of key. The map's own order changes from run to run.
template <typename Map>
auto SortedByKey(const Map& map) {
  std::vector<const typename Map::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::ranges::sort(entries, [](const auto* a, const auto* b) { return a->first < b->first; });
  return entries;
}

}  // namespace posecast
