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

#include <absl/functional/function_ref.h>

#include "posecast/graph/program.h"

namespace posecast::graph {

class Catalog;

// A registry of the program versions from all editions of a catalog, so that old versions can be found after a reload.
// It holds weak references: a version lives only while a catalog, a character, a world's history or a recent snapshot
// needs it. It is thread-safe.
class Archive : public std::enable_shared_from_this<Archive> {
 public:
  // How many versions of each program are kept because a snapshot names them.
  static constexpr size_t kSnapshotVersions = 32;

  // A function that returns the catalog of `edition`, loading it if necessary, or null if it cannot.
  using Recall = std::function<std::shared_ptr<const Catalog>(uint64_t edition)>;
  // A function that says whether a program is the one that is looked for.
  using Test = absl::FunctionRef<bool(const Program& program)>;

  // Registers `program` as part of `edition`, and returns it. If the same version is already in use, that copy is
  // returned instead, so that no version is in memory twice.
  std::shared_ptr<const Program> Register(std::shared_ptr<Program> program, uint64_t edition);
  // Returns the newest live program whose Program::id is `id` and whose Program::assets is `assets`, or null.
  std::shared_ptr<const Program> Find(uint64_t id, uint64_t assets) const;
  // Returns any live program that passes `test`, or null.
  std::shared_ptr<const Program> FindAny(Test test) const;
  // Returns whether any graph has had more than one version.
  bool has_versions() const { return has_versions_; }

  // Keeps the program alive, so that a snapshot which has been handed out still loads after a reload.
  void KeepForSnapshot(const Program& program);

  // Returns a lease that keeps `edition` among EditionsInUse until the lease is destroyed.
  std::shared_ptr<const uint64_t> LeaseEdition(uint64_t edition);
  // Returns the editions that are leased, as each live catalog's is, and the edition that each live program first came
  // from.
  std::set<uint64_t> EditionsInUse() const;

  // Sets the function that can load an edition which is no longer in memory.
  void SetRecall(Recall recall);
  // Returns the catalog of `edition` from the function given to SetRecall. Returns null if no function is set, or if it
  // cannot find the edition.
  std::shared_ptr<const Catalog> RecallEdition(uint64_t edition) const;

  // Records the name and JSON of a graph that a client added, and which therefore has no file.
  void RecordAddedGraph(const std::string& name, const std::string& json);
  // Returns the names and JSON that RecordAddedGraph recorded, oldest first, starting at index `first`.
  std::vector<std::pair<std::string, std::string>> AddedGraphsFrom(size_t first) const;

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
