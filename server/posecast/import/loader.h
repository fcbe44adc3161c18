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

  // A graph that is not in a file, but names others as if it were at `path`.
  std::shared_ptr<const GraphSource> ReadGraph(std::string text, const std::filesystem::path& path,
                                               const std::string& shown_as, Diagnostics& diagnostics);
  // Lets other graphs name such a one.
  void Keep(std::shared_ptr<const GraphSource> graph);
  // From now on it opens no file, and knows only the rigs and graphs that it has.
  void Seal();

  bool Exists(const GraphSource& parent, const std::string& path) const override;
  std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                          Diagnostics& diagnostics) override;

 private:
  template <typename T>
  using Cache = std::map<std::filesystem::path, std::shared_ptr<const T>>;

  std::shared_ptr<const Model> LoadModel(const std::filesystem::path& path, Diagnostics& diagnostics,
                                         const Source& named_at);

  template <typename T, typename Load>
  std::shared_ptr<const T> Remembered(Cache<T>& cache, const std::filesystem::path& path, Diagnostics& diagnostics,
                                      const Source& named_at, Load load);
  std::shared_ptr<const GraphSource> WithRig(GraphSource graph, Diagnostics& diagnostics);

  RootMotion root_motion_;
  bool is_sealed_ = false;
  Cache<Model> models_;
  Cache<Rig> rigs_;
  Cache<GraphSource> graphs_;
};

}  // namespace posecast
