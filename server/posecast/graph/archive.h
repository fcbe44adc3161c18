#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "posecast/graph/program.h"

namespace posecast::graph {

class Catalog;

// Every program of a catalog and of its later editions, since histories, streams and saved states may point into any of
// them. Any thread may use it.
class Archive {
 public:
  // Gives an edition by its number, or null.
  using Recall = std::function<std::shared_ptr<const Catalog>(uint64_t edition)>;

  // Returns the one that it has of that version, so that going back and forth between edits takes no more memory.
  const Program* Keep(std::shared_ptr<Program> program, uint64_t edition);
  // The latest with that id and those assets, or null.
  const Program* Find(uint64_t id, uint64_t assets) const;
  const Rig* FindRig(uint64_t id) const;
  // Whether any graph has more than one version.
  bool has_versions() const { return has_versions_; }

  void SetRecall(Recall recall);
  std::shared_ptr<const Catalog> RecallEdition(uint64_t edition) const;

  // The names and texts of the graphs that came from no file, in the order that they were added.
  void NoteText(const std::string& name, const std::string& json);
  std::vector<std::pair<std::string, std::string>> TextsFrom(size_t first) const;

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, std::vector<std::shared_ptr<const Program>>> versions_;  // By id.
  std::map<uint64_t, const Rig*> rigs_;
  std::atomic<bool> has_versions_ = false;
  Recall recall_;
  std::vector<std::pair<std::string, std::string>> texts_;
};

}  // namespace posecast::graph
