#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "posecast/import/model.h"
#include "posecast/rig/sources.h"

namespace posecast {

// Reads rigs and graphs from files, each once however many others name it. Every function returns null after
// reporting errors. `named_at` is where a file that cannot be opened is reported, if another file named it.
class Loader final : public GraphFinder {
 public:
  // With kKeptInPose, clips stay as the model has them whatever their rig file says.
  enum class RootMotion : uint8_t { kExtracted, kKeptInPose };

  explicit Loader(RootMotion root_motion = RootMotion::kExtracted) : root_motion_(root_motion) {}

  // A rig file or a bare model.
  std::shared_ptr<const Rig> LoadRig(const std::filesystem::path& path, Diagnostics& diagnostics,
                                     const Source& named_at = {});
  std::shared_ptr<const GraphSource> LoadGraph(const std::filesystem::path& path, Diagnostics& diagnostics,
                                               const Source& named_at = {});

  bool Exists(const GraphSource& parent, const std::string& path) const override;
  std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                          Diagnostics& diagnostics) override;

 private:
  template <typename T>
  using Cache = std::map<std::filesystem::path, std::shared_ptr<const T>>;

  std::shared_ptr<const Model> LoadModel(const std::filesystem::path& path, Diagnostics& diagnostics,
                                         const Source& named_at);

  RootMotion root_motion_;
  Cache<Model> models_;
  Cache<Rig> rigs_;
  Cache<GraphSource> graphs_;
};

}  // namespace posecast
