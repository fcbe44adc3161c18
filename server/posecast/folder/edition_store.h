// The state behind a GraphFolder: its newest edition, and the earlier ones that saved worlds and logs still need.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/folder/added_graphs.h"
#include "posecast/folder/edition.h"
#include "posecast/folder/edition_packs.h"
#include "posecast/graph/catalog.h"
#include "posecast/import/file_stamps.h"

namespace posecast {

// Owns the editions of one folder, and gives each the graphs that clients have added. Any thread may use it.
class EditionStore {
 public:
  // Loads the first edition of a folder, a pack or a single file. Returns null after errors.
  static std::shared_ptr<EditionStore> Load(const std::filesystem::path& path, Diagnostics& diagnostics);

  // GraphFolder documents these five.
  std::shared_ptr<graph::Catalog> catalog() const;
  absl::StatusOr<std::string> Cook() const;
  absl::StatusOr<std::vector<std::string>> Add(const std::string& name, const std::string& json);
  std::optional<graph::Catalog::Changes> Reload(Diagnostics& diagnostics);
  std::optional<uint64_t> LookForChanges() const;

  // Looks in `folder` for the packs of the editions that saved worlds and logs name.
  void FindPacksIn(const std::filesystem::path& folder);
  // Does what FindPacksIn does, and also writes a pack to `folder` for the newest edition and for each future one.
  absl::Status KeepPacksIn(const std::filesystem::path& folder);
  // Deletes the packs in `folder` that are no longer needed, and writes the newest edition's pack if it is missing. A
  // pack is needed if its edition is in use, or if `saved`, which lists the editions that saved worlds refer to,
  // returns its number.
  absl::Status TidyPacksIn(const std::filesystem::path& folder, absl::FunctionRef<std::set<uint64_t>()> saved);

  // Restores a client's graph that an earlier run of the server saved. Even if it cannot be added to the newest
  // edition, it is remembered for the earlier editions that are loaded later.
  absl::Status AddSaved(const std::string& name, const std::string& json);
  // Sets the function that Add calls to persist each new graph before adding it. If `saver` fails, Add fails too, and
  // adds nothing.
  void SaveGraphsWith(std::function<absl::Status(const std::string& name, const std::string& json)> saver);

 private:
  // Returns the catalog of an edition, which it loads from a pack if need be, or null if there is no such pack.
  std::shared_ptr<const graph::Catalog> FindEdition(uint64_t edition);

  // The caller of these two must hold `mutex_`, once other threads can reach this object.

  // Frees the earlier editions whose catalogs nothing else holds.
  void ForgetUnusedEditions();
  // Records the files that `attempt` listed or read, with their stamps (fingerprints that change when a file does), for
  // LookForChanges to compare against. `attempt` may have failed to load.
  void NoteStamps(const Edition& attempt);

  std::filesystem::path path_;  // What Load was given. It never changes afterwards.
  const std::shared_ptr<graph::Archive> archive_ = std::make_shared<graph::Archive>();

  mutable std::mutex mutex_;  // Guards all the members below.
  Edition newest_;
  std::map<uint64_t, Edition> earlier_;  // The editions that were loaded from packs, by number.
  EditionPacks packs_;
  AddedGraphs added_;
  std::function<absl::Status(const std::string&, const std::string&)> saver_;  // See SaveGraphsWith.

  // The stamps and the list of the files at the last attempt to load them, whether or not that failed.
  Stamps stamps_;
  std::vector<std::filesystem::path> listed_;
};

}  // namespace posecast
