// The entry point of the importers: it loads rigs and graphs from files or from a pack.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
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
// A function that returns a pointer returns null after reporting errors. If another file named the one to load, a
// failure to open it is reported at `named_at`.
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

  // Lets models name buffers and images anywhere under `folder`. If that is empty, as it is at first, each rig gets
  // the asset folder of ModelAccess::Around.
  void SetAssetFolder(const std::filesystem::path& folder) { files_.SetAssetFolder(folder); }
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

  // Parses a graph that is in no file, but names others as if it were at `path`. Errors call it `shown_as`.
  std::shared_ptr<const GraphSource> ReadGraph(std::string text, const std::filesystem::path& path,
                                               const std::string& shown_as, Diagnostics& diagnostics);
  // Remembers a graph from ReadGraph, so that other graphs can name it by its path.
  void RememberGraph(std::shared_ptr<const GraphSource> graph);

  // Stops the loader from opening files. From then on, it knows only the rigs and graphs that it has already.
  void Seal();

  // Returns the stamp of every file that the loader has read, or has tried to.
  const Stamps& stamps() const { return files_.stamps(); }

  // Adds every rig and graph file that was loaded to `out`, under its path from `folder`.
  void Pack(const std::filesystem::path& folder, v1::Pack& out) const { pack_builder_.Write(folder, out); }
  // Takes the rigs and graphs of a pack, as if the pack's file were their folder, and seals the loader. Returns the
  // paths of those that a server offers by name.
  absl::StatusOr<std::vector<std::filesystem::path>> Unpack(const std::filesystem::path& file);

  bool Exists(const GraphSource& parent, const std::string& path) const override;
  std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                          Diagnostics& diagnostics) override;

 private:
  // The key is a file's canonical path.
  template <typename T>
  using Cache = std::map<std::filesystem::path, std::shared_ptr<const T>>;

  // Returns the cache's entry for the file, or else calls `load` and caches its result.
  template <typename T, typename Load>
  std::shared_ptr<const T> FindOrLoad(Cache<T>& cache, const std::filesystem::path& path, Diagnostics& diagnostics,
                                      const Source& named_at, Load load);
  // Returns the file that the graph `parent` names as `path`, and notes the reference for packing.
  std::filesystem::path ResolveReference(const GraphSource& parent, const std::string& path);
  // Finishes a parsed graph by loading its rig, and hashing the two.
  std::shared_ptr<const GraphSource> AttachRig(GraphSource graph, Diagnostics& diagnostics);

  FileTracker files_;
  RigImporter importer_;
  PackBuilder pack_builder_;
  bool is_sealed_ = false;
  Cache<Rig> rigs_;
  Cache<GraphSource> graphs_;
  // The texts of an unpacked pack's graphs, by canonical path. Each is parsed when it is first asked for.
  std::map<std::filesystem::path, std::string> packed_graphs_;
};

}  // namespace posecast
