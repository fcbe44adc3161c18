// Imports a rig from its files: it reads the rig file, the model and the files of clips, and hands them to BuildRig.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/file_tracker.h"
#include "posecast/import/model/model.h"
#include "posecast/rig/rig.h"

namespace posecast {

struct RigDraft;

// Imports rigs for one Loader. It reads a model once however many rigs name it, and remembers the files of each rig, so
// that a later loader need not import it again. One thread at a time may use it.
class RigImporter {
 public:
  // If `keeps_root_motion_in_pose` is true, root motion stays in the poses even where a rig file asks to extract it.
  explicit RigImporter(bool keeps_root_motion_in_pose) : keeps_root_motion_in_pose_(keeps_root_motion_in_pose) {}

  // Returns the rig of a rig file, a bare model or a pack of one rig, or null after errors. Records in `files` every
  // file that the rig depends on. The rig is called `name`. A failure to open `path` is reported at `named_at`, if that
  // is given.
  std::shared_ptr<const Rig> Import(const std::filesystem::path& path, const std::string& name, FileTracker& files,
                                    Diagnostics& diagnostics, const Source& named_at);

  // Takes over each rig of `earlier` whose files have not changed, so that Import returns it at once.
  void Reuse(const RigImporter& earlier, const FileTracker& files);

  // Frees the models, which are only needed while rigs are being imported.
  void ForgetModels() { models_.clear(); }

 private:
  // A rig, with the files that it was made from and the warnings from importing it.
  struct ImportedRig {
    std::shared_ptr<const Rig> rig;  // Null if the import failed.
    Stamps stamps;
    std::vector<Diagnostics::Finding> warnings;
  };

  // Does the work of Import, for a rig that cannot be reused.
  std::shared_ptr<const Rig> ReadRig(const std::filesystem::path& path, FileTracker& files, Diagnostics& diagnostics,
                                     const Source& named_at);
  // Reads a rig file or a bare model, with all the files that it names. `extenders` has the canonical paths of the rigs
  // that extend this one. Returns nothing after errors.
  std::optional<RigDraft> ReadDraft(const std::filesystem::path& path, std::vector<std::filesystem::path> extenders,
                                    FileTracker& files, Diagnostics& diagnostics, const Source& named_at);
  // Returns the model from `models_`, or else reads it. Returns null after errors.
  std::shared_ptr<const Model> LoadModel(const std::filesystem::path& path, const ModelAccess& access,
                                         FileTracker& files, Diagnostics& diagnostics, const Source& named_at);

  bool keeps_root_motion_in_pose_;
  // The keys of both maps are canonical paths.
  std::map<std::filesystem::path, std::shared_ptr<const Model>> models_;
  std::map<std::filesystem::path, ImportedRig> rigs_;
};

}  // namespace posecast
