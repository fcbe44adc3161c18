#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/import/model/model.h"
#include "posecast/import/stamps.h"
#include "posecast/rig/sources.h"

namespace posecast {

namespace v1 {
class Pack;
}
struct ModelAccess;

// Reads rigs and graphs from files, each once however many others name it. Every function returns null after
// reporting errors. `named_at` is where a file that cannot be opened is reported, if another file named it.
class Loader final : public GraphFinder {
 public:
  // With kKeptInPose, clips stay as the model has them whatever their rig file says.
  enum class RootMotion : uint8_t { kExtracted, kKeptInPose };

  explicit Loader(RootMotion root_motion = RootMotion::kExtracted) : root_motion_(root_motion) {}

  // A rig file, a bare model, or a pack of one rig.
  std::shared_ptr<const Rig> LoadRig(const std::filesystem::path& path, Diagnostics& diagnostics,
                                     const Source& named_at = {});
  std::shared_ptr<const GraphSource> LoadGraph(const std::filesystem::path& path, Diagnostics& diagnostics,
                                               const Source& named_at = {});

  // A graph that is not in a file, but names others as if it were at `path`.
  std::shared_ptr<const GraphSource> ReadGraph(std::string text, const std::filesystem::path& path,
                                               const std::string& shown_as, Diagnostics& diagnostics);
  // Lets other graphs name such a one.
  void Keep(std::shared_ptr<const GraphSource> graph);
  // From now on it opens no file, and knows only the rigs and graphs that it has.
  void Seal();

  // Lets models name buffers and images anywhere under `folder`. If that is empty, as it is at first, each rig gets
  // the asset folder of ModelAccess::Around.
  void SetAssetFolder(const std::filesystem::path& folder);

  // For an editor, which has files that are not saved yet, and keeps to one folder.
  struct Desk {
    std::filesystem::path folder;                         // Canonical.
    std::map<std::filesystem::path, std::string> drafts;  // The bytes that stand for files, by their canonical paths.
  };
  // Before anything is loaded.
  void WorkAt(Desk desk) { desk_ = std::move(desk); }

  // Of every file that it has read, or tried to.
  const Stamps& stamps() const { return stamps_; }
  // Takes over the rigs whose files have not changed since, so that only the others are imported again.
  void Reuse(const Loader& earlier);

  // Packs: loader_packs.cc.

  // All the files that it has loaded, by their paths from `folder`.
  void Pack(const std::filesystem::path& folder, v1::Pack& out) const;
  // Has those of a pack as if that were their folder, and seals it. Returns the paths of those to be served.
  absl::StatusOr<std::vector<std::filesystem::path>> Unpack(const std::filesystem::path& file);

  bool Exists(const GraphSource& parent, const std::string& path) const override;
  std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                          Diagnostics& diagnostics) override;

 private:
  template <typename T>
  using Cache = std::map<std::filesystem::path, std::shared_ptr<const T>>;

  struct Import {
    std::shared_ptr<const Rig> rig;
    Stamps stamps;
    std::vector<Diagnostics::Finding> warnings;
  };

  static std::filesystem::path IdentityOf(const std::filesystem::path& path);
  const std::string* DraftOf(const std::filesystem::path& path) const;
  uint64_t Stamp(const std::filesystem::path& path) const;
  absl::Status CheckOnDesk(const std::filesystem::path& path) const;
  ModelAccess AccessFor(const std::filesystem::path& rig) const;
  // An error if it may not be.
  absl::Status NoteRead(const std::filesystem::path& path);
  bool MayRead(const std::filesystem::path& path, Diagnostics& diagnostics, const Source& named_at);
  std::filesystem::path Follow(const GraphSource& parent, const std::string& path);

  std::shared_ptr<const Model> LoadModel(const std::filesystem::path& path, const ModelAccess& access,
                                         Diagnostics& diagnostics, const Source& named_at);
  std::shared_ptr<const Rig> ImportRig(const std::filesystem::path& path, Diagnostics& diagnostics,
                                       const Source& named_at);
  static absl::StatusOr<std::shared_ptr<const Rig>> OnlyRigOf(const std::filesystem::path& pack);

  template <typename T, typename Load>
  std::shared_ptr<const T> Remembered(Cache<T>& cache, const std::filesystem::path& path, Diagnostics& diagnostics,
                                      const Source& named_at, Load load);
  std::shared_ptr<const GraphSource> WithRig(GraphSource graph, Diagnostics& diagnostics);

  RootMotion root_motion_;
  bool is_sealed_ = false;
  std::optional<Desk> desk_;
  std::filesystem::path asset_folder_;
  Cache<Model> models_;
  Cache<Rig> rigs_;
  Cache<GraphSource> graphs_;

  Stamps stamps_;
  Stamps rig_stamps_;  // Of the rig that is being imported.
  std::map<std::filesystem::path, Import> imports_;

  // As they were asked for. The last are those that an absolute path leads to, which stay where they are in a pack.
  Cache<Rig> named_rigs_;
  Cache<GraphSource> named_graphs_;
  std::set<std::filesystem::path> anchored_;
  std::map<std::filesystem::path, std::string> packed_graphs_;
};

}  // namespace posecast
