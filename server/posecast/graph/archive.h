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

// Finds the versions of programs that a catalog and its other editions have had. A version lives only while a catalog,
// a character, a world's recent past or a recent snapshot needs it. Any thread may use the archive.
class Archive : public std::enable_shared_from_this<Archive> {
 public:
  // How many versions of each program are kept because a snapshot names them.
  static constexpr size_t kSnapshotVersions = 32;

  // Gives an edition by its number, or null.
  using Recall = std::function<std::shared_ptr<const Catalog>(uint64_t edition)>;

  // Returns the program, or the copy of the same version that is still in use, so that no version is in memory twice.
  std::shared_ptr<const Program> Register(std::shared_ptr<Program> program, uint64_t edition);
  // Returns the latest version with that id and those assets, or null.
  std::shared_ptr<const Program> Find(uint64_t id, uint64_t assets) const;
  std::shared_ptr<const Rig> FindRig(uint64_t id) const;
  // Whether any graph has had more than one version.
  bool has_versions() const { return has_versions_; }

  // Keeps the program alive, so that a snapshot which has been handed out still loads after a reload.
  void KeepForSnapshot(const Program& program);

  // The edition counts as in use for as long as the result lives.
  std::shared_ptr<const uint64_t> LeaseEdition(uint64_t edition);
  // Returns the editions of the living catalogs, and the edition that each living program first came from.
  std::set<uint64_t> EditionsInUse() const;

  void SetRecall(Recall recall);
  std::shared_ptr<const Catalog> RecallEdition(uint64_t edition) const;

  // The names and texts of the graphs that came from no file, in the order that they were added.
  void NoteText(const std::string& name, const std::string& json);
  std::vector<std::pair<std::string, std::string>> TextsFrom(size_t first) const;

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, std::vector<std::weak_ptr<const Program>>> versions_;  // By id, and the oldest first.
  std::map<uint64_t, std::deque<std::shared_ptr<const Program>>> of_snapshots_;
  std::vector<std::weak_ptr<const uint64_t>> leases_;
  std::atomic<bool> has_versions_ = false;
  Recall recall_;
  std::vector<std::pair<std::string, std::string>> texts_;
};

}  // namespace posecast::graph
