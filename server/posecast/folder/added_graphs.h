// Keeps the texts of the graphs that clients add to a GraphFolder, and enforces the limits on them.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>

namespace posecast {

// Validates the name that a client gives to a graph. The name becomes a path, so it must not be able to escape the
// folder.
absl::Status CheckGraphName(const std::string& name);

// Records the graphs that clients have added to one GraphFolder, and those that an earlier run of the server saved but
// which no longer compile. It is not thread-safe: the caller must serialize calls.
class AddedGraphs {
 public:
  // A graph's name, and then its JSON.
  using NamedText = std::pair<std::string, std::string>;

  // Returns whether exactly this `json` was already added under `name`. That lets a retried call succeed.
  bool Has(const std::string& name, const std::string& json) const;
  // Fails if adding `json` would exceed the limit on the number of graphs, on one graph's size or on their total size.
  absl::Status CheckRoomFor(const std::string& json) const;
  // Records a graph that compiled. `name` must not have been added before.
  void Add(const std::string& name, const std::string& json);

  // Records a saved graph that could not be added to the newest edition. It may still compile in an earlier edition.
  void AddRefused(const std::string& name, const std::string& json);
  // Merges the graphs from AddRefused into `added`, which lists the successfully added graphs, oldest first. The result
  // is in the order in which the graphs were originally submitted.
  std::vector<NamedText> WithRefused(std::vector<NamedText> added) const;

 private:
  std::map<std::string, std::string> texts_;  // The key is the graph's name.
  size_t total_bytes_ = 0;
  std::multimap<size_t, NamedText> refused_;  // The key is the number of graphs that had been added before.
};

}  // namespace posecast
