#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "posecast/folder/edition.h"

namespace posecast {

// What a server offers: every graph and rig under a folder, named by its path there without the suffix, and the graphs
// that clients add to those. Any thread may use it.
class GraphFolder {
 public:
  static constexpr size_t kMaxAddedGraphs = 4096;
  static constexpr size_t kMaxAddedBytes = size_t{256} << 20;

  // It also takes a pack; or one graph, rig or model, and then has only that. A failure has a line for each error.
  static absl::StatusOr<std::shared_ptr<GraphFolder>> Load(const std::filesystem::path& path);
  // The same, for a caller that wants warnings too. Null after errors.
  static std::shared_ptr<GraphFolder> Load(const std::filesystem::path& path, Diagnostics& diagnostics);

  // Of the newest edition.
  std::shared_ptr<graph::Catalog> catalog() const;
  // The same as a pack's bytes, without the graphs that were added.
  absl::StatusOr<std::string> Cook() const;

  // Compiles the text as if it were the file NAME.graph.json here, and returns its warnings. It opens no file.
  absl::StatusOr<std::vector<std::string>> Add(const std::string& name, const std::string& json);

  // Reloading: graph_folder_editions.cc. One thread at a time may reload.

  // Makes a new edition of the files as they are now, for World::Reload. After errors, all stays as it was.
  std::optional<graph::Catalog::Changes> Reload(Diagnostics& diagnostics);
  // Nothing if the files are as they were last read. Otherwise, a number that changes while they go on changing.
  std::optional<uint64_t> LookForChanges() const;

  // The rest is for Posecast's own server and tools, and may change in any release.

  // Looks there for the packs of editions that saved worlds and logs name.
  void FindPacksIn(const std::filesystem::path& folder);
  // And writes one there for this edition and each to come.
  absl::Status KeepPacksIn(const std::filesystem::path& folder);
  // Removes from that folder each pack whose edition is neither in use nor among those that `saved` returns. It also
  // writes the newest edition's pack there, if that is missing.
  absl::Status TidyPacksIn(const std::filesystem::path& folder, absl::FunctionRef<std::set<uint64_t>()> saved);
  static std::set<uint64_t> PacksIn(const std::filesystem::path& folder);

  // Adds a graph that an earlier run has saved. Even if that fails, earlier editions get the graph.
  absl::Status AddSaved(const std::string& name, const std::string& json);
  // Has each graph that is added from now on saved first. If saving fails, so does Add, and it adds nothing.
  using GraphSaver = std::function<absl::Status(const std::string& name, const std::string& json)>;
  void SaveGraphsWith(GraphSaver saver);

 private:
  static bool AddTo(Edition& edition, const std::string& name, const std::string& json, Diagnostics& diagnostics,
                    const std::function<bool()>& confirm = nullptr);
  void ForgetUnusedEditions();
  std::shared_ptr<const graph::Catalog> Recall(uint64_t edition);
  void NoteStamps(const Edition& attempt);

  std::filesystem::path path_;
  const std::shared_ptr<graph::Archive> archive_ = std::make_shared<graph::Archive>();

  mutable std::mutex mutex_;
  Edition newest_;
  std::map<uint64_t, Edition> recalled_;
  std::map<std::string, std::string> added_;  // Their texts, so that a call which is tried again succeeds again.
  size_t added_bytes_ = 0;
  // The saved graphs that no longer compile, each with how many graphs had been added before it.
  std::multimap<size_t, std::pair<std::string, std::string>> left_out_;
  GraphSaver saver_;
  std::vector<std::filesystem::path> searched_;
  std::vector<std::filesystem::path> written_;

  // As of the last try, whether or not it failed.
  Stamps stamps_;
  std::vector<std::filesystem::path> listed_;
};

}  // namespace posecast
