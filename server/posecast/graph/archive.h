// Finds the earlier versions of graphs and rigs, which characters and snapshots may still need after a reload.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "posecast/graph/program.h"

namespace posecast::graph {

class Catalog;

// Finds the versions of programs that a catalog and its other editions have had. An edition is the catalog as one
// reload made it. A version lives only while a catalog, a character, a world's recent past or a recent snapshot needs
// it. Any thread may use the archive.
class Archive : public std::enable_shared_from_this<Archive> {
 public:
  // How many versions of each program are kept because a snapshot names them.
  static constexpr size_t kSnapshotVersions = 32;

  // Returns the edition of the catalog that has this number, or null.
  using Recall = std::function<std::shared_ptr<const Catalog>(uint64_t edition)>;

  // Adds a program of that edition. Returns the program, or the copy of the same version that is still in use, so that
  // no version is in memory twice.
  std::shared_ptr<const Program> Register(std::shared_ptr<Program> program, uint64_t edition);
  // Returns the latest version with that id and those assets, or null.
  std::shared_ptr<const Program> Find(uint64_t id, uint64_t assets) const;
  // Returns the rig with that id of any program that is still alive, or null.
  std::shared_ptr<const Rig> FindRig(uint64_t id) const;
  // Returns whether any graph has had more than one version.
  bool has_versions() const { return has_versions_; }

  // Keeps the program alive, so that a snapshot which has been handed out still loads after a reload.
  void KeepForSnapshot(const Program& program);

  // Makes the edition count as in use for as long as the result lives.
  std::shared_ptr<const uint64_t> LeaseEdition(uint64_t edition);
  // Returns the editions of the living catalogs, and the edition that each living program first came from.
  std::set<uint64_t> EditionsInUse() const;

  // Sets the function that can load an edition which is no longer in memory.
  void SetRecall(Recall recall);
  // Calls that function. Returns null if there is none, or if it does not have the edition.
  std::shared_ptr<const Catalog> RecallEdition(uint64_t edition) const;

  // Records the name and text of a graph that came from no file.
  void NoteText(const std::string& name, const std::string& json);
  // Returns the recorded names and texts, oldest first, starting with the one at index `first`.
  std::vector<std::pair<std::string, std::string>> TextsFrom(size_t first) const;

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, std::vector<std::weak_ptr<const Program>>> versions_;  // Each program id's versions, oldest first.
  std::map<uint64_t, std::deque<std::shared_ptr<const Program>>> kept_for_snapshots_;
  std::vector<std::weak_ptr<const uint64_t>> leases_;
  std::atomic<bool> has_versions_ = false;
  Recall recall_;
  std::vector<std::pair<std::string, std::string>> texts_;
};

}  // namespace posecast::graph
