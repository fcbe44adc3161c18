// The entry point of the importers: it loads rigs and graphs from files or from a pack.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/import/file_stamps.h"
#include "posecast/import/file_tracker.h"
#include "posecast/import/pack/pack_file.h"
#include "posecast/import/rig_importer.h"
#include "posecast/rig/sources.h"

namespace posecast {

// Loads rigs and graphs, and reads each file once however many others name it. One thread at a time may use it.
//
// A function that returns a pointer returns null after reporting errors. `named_at` is the place in another file that
// names `path`, if there is one; a failure to open `path` is reported there.
class Loader final : public GraphFinder {
 public:
  // Says what to do with root motion. With kKeptInPose, clips travel as the model has them, whatever the rig file says.
  enum class RootMotion : uint8_t { kExtracted, kKeptInPose };

  // The files as an editor sees them: one folder, in which some files have changes that are not saved yet.
  struct EditorFiles {
    std::filesystem::path folder;       // A canonical folder, outside which nothing is read.
    FileTracker::UnsavedFiles unsaved;  // The bytes to read in place of files on disk.
  };

  explicit Loader(RootMotion root_motion = RootMotion::kExtracted)
      : importer_(root_motion == RootMotion::kKeptInPose) {}

  // Lets models name buffers and images anywhere under `folder`. If `folder` is empty, which is the default, each rig
  // gets the asset folder of ModelAccess::Around.
  void SetAssetFolder(const std::filesystem::path& folder) { files_.SetAssetFolder(folder); }
  // Names each rig under `folder` by its path there. Any other rig gets its file's name alone, so that a name tells
  // nothing of the folders around. Call it before anything is loaded.
  void NameRigsUnder(const std::filesystem::path& folder);
  // Returns the name that `rig` has when it is reached through `path`. A file that has several paths is loaded once,
  // and `rig` itself has the name of the first.
  std::string NameOfRig(const std::filesystem::path& path, const Rig& rig) const;
  // Makes the loader see the files as the editor does. Call it before anything is loaded.
  void UseEditorFiles(EditorFiles editor_files);
  // Takes over the rigs of `earlier` whose files have not changed, so that only the others are imported again.
  void Reuse(const Loader& earlier) { importer_.Reuse(earlier.importer_, files_); }

  // Loads a rig file, a bare model, or a pack of one rig.
  std::shared_ptr<const Rig> LoadRig(const std::filesystem::path& path, Diagnostics& diagnostics,
                                     const Source& named_at = {});
  // Loads a graph file and its rig. The graphs that it names are loaded later, when the compiler calls Find.
  std::shared_ptr<const GraphSource> LoadGraph(const std::filesystem::path& path, Diagnostics& diagnostics,
                                               const Source& named_at = {});

  // Parses a graph from `text`. The paths in it are resolved as if it were a file at `path`, and error messages give
  // `shown_as` as its file name.
  std::shared_ptr<const GraphSource> ReadGraph(std::string text, const std::filesystem::path& path,
                                               const std::string& shown_as, Diagnostics& diagnostics);
  // Remembers a graph from ReadGraph, so that other graphs can name it by its path.
  void RememberGraph(std::shared_ptr<const GraphSource> graph);

  // Stops the loader from opening files. From then on, it knows only the rigs and graphs that it has already.
  void Seal();

  // Returns the stamp of every file that the loader has read or tried to read, for detecting later changes.
  const Stamps& stamps() const { return files_.stamps(); }

  // Adds every rig and graph file that was loaded to `out`, under its path relative to `folder`.
  void Pack(const std::filesystem::path& folder, v1::Pack& out) const { pack_builder_.Write(folder, out); }
  // Loads the rigs and graphs of the pack `file`, and seals the loader. Each gets a path under `file`, as if the pack
  // were a folder. Returns the paths of the graphs and rigs that a server offers by name.
  absl::StatusOr<std::vector<std::filesystem::path>> Unpack(const std::filesystem::path& file);

  // These implement GraphFinder, through which the compiler finds child graphs. `path` is relative to `parent`.
  bool Exists(const GraphSource& parent, const std::string& path) const override;
  std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                          Diagnostics& diagnostics) override;
  std::shared_ptr<const Rig> FindRig(const GraphSource& graph, const std::string& path, const Source& where,
                                     Diagnostics& diagnostics) override;

 private:
  // Loaded rigs or graphs, by the canonical paths of their files.
  template <typename T>
  using Cache = std::map<std::filesystem::path, std::shared_ptr<const T>>;

  // Returns the cache's entry for the file, or else calls `load` and caches its result.
  template <typename T, typename Load>
  std::shared_ptr<const T> FindOrLoad(Cache<T>& cache, const std::filesystem::path& path, Diagnostics& diagnostics,
                                      const Source& named_at, Load load);
  // Returns the name for a rig at `path`, or nothing if that is outside the folder of NameRigsUnder.
  std::optional<std::string> NameInFolder(const std::filesystem::path& path) const;
  // Returns the file that the graph `parent` names as `path`, and notes the reference for packing.
  std::filesystem::path ResolveReference(const GraphSource& parent, const std::string& path);
  // Completes a parsed graph: loads its rig, and sets `assets` to a hash of the graph and the rig.
  std::shared_ptr<const GraphSource> AttachRig(GraphSource graph, Diagnostics& diagnostics);

  FileTracker files_;
  RigImporter importer_;
  PackBuilder pack_builder_;
  std::filesystem::path named_folder_;  // The absolute folder of NameRigsUnder, or empty.
  bool is_sealed_ = false;
  Cache<Rig> rigs_;
  Cache<GraphSource> graphs_;
  // The texts of an unpacked pack's graphs, by canonical path. Each is parsed when it is first asked for.
  std::map<std::filesystem::path, std::string> packed_graphs_;
};

}  // namespace posecast
