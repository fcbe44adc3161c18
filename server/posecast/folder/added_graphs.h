// Keeps the texts of the graphs that clients add to a GraphFolder, and enforces the limits on them.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>

namespace posecast {

// Fails unless a client may give a graph this name. The name becomes a path, so it must not be able to leave a folder.
absl::Status CheckGraphName(const std::string& name);

// The graphs that were added to one folder, and those that an earlier run saved but which no longer compile. The
// caller must serialize calls.
class AddedGraphs {
 public:
  // A graph's name, and then its JSON.
  using NamedText = std::pair<std::string, std::string>;

  // Whether this very text was added under this name, so that a call which is tried again can succeed again.
  bool Has(const std::string& name, const std::string& json) const;
  // Fails if one more graph of this text would go over a limit.
  absl::Status CheckRoomFor(const std::string& json) const;
  // Records a graph that has been compiled, under a name that is new.
  void Add(const std::string& name, const std::string& json);

  // Records a saved graph that the newest edition refuses. An earlier edition may still compile it.
  void AddRefused(const std::string& name, const std::string& json);
  // Takes the added graphs in order, and returns them with each refused graph where it was tried among them.
  std::vector<NamedText> WithRefused(std::vector<NamedText> added) const;

 private:
  std::map<std::string, std::string> texts_;  // The key is the graph's name.
  size_t total_bytes_ = 0;
  std::multimap<size_t, NamedText> refused_;  // The key is the number of graphs that had been added before.
};

}  // namespace posecast
