#include "posecast/demo/travelling_gaits.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "posecast/authoring/locomotion.h"
#include "posecast/authoring/starter.h"
#include "posecast/import/files.h"
#include "posecast/import/formats/read_model.h"
#include "posecast/import/message_file.h"
#include "posecast/import/rig/rig_builder.h"
#include "posecast/v1/rig.pb.h"

namespace posecast::demo {
namespace {

// Returns the velocity (x, z) over the ground that a clip's feet show, in metres a second, or zero if it is no gait.
glm::dvec2 VelocityShownBy(const RigClip& clip, const authoring::ClipPlan& plan) {
  if (clip.ground_speed && clip.direction != glm::dvec2(0.0)) return *clip.ground_speed * clip.direction;
  if (!plan.is_gait) return {0, 0};
  const bool has_direction = plan.direction != glm::vec3(0.0f);
  return clip.ground_speed.value_or(plan.speed) *
         (has_direction ? glm::dvec2(plan.direction.x, plan.direction.z) : glm::dvec2(0, 1));
}

std::shared_ptr<const Rig> WithTravellingGaits(const std::shared_ptr<const Rig>& original) {
  if (original->skeleton().size() == 0) return original;
  auto rig = std::make_shared<Rig>(*original);
  const auto locomotion = authoring::Locomotion::Of(*original, BodyParts::Of(original->skeleton()));
  for (size_t i = 0; i < rig->clips.size(); ++i) {
    RigClip& clip = rig->clips[i];
    // A clip whose pose travels would go twice as fast as its feet with root motion on top.
    if (!clip.root.empty() || locomotion.clips[i].has_root_motion) continue;
    const glm::dvec2 travel = VelocityShownBy(clip, locomotion.clips[i]) * (clip.duration() - clip.loop_start);
    if (travel != glm::dvec2(0.0))
      clip.root = RootTrack({clip.loop_start, clip.duration()}, {Motion(), Motion{.x = travel.x, .z = travel.y}});
  }
  return rig;
}

}  // namespace

std::shared_ptr<const Rig> GuessRigWithGaits(const std::filesystem::path& model) {
  Diagnostics ignored;
  const std::optional<authoring::GeneratedFiles> files = authoring::GenerateStarter(model, {}, ".", ignored);
  absl::StatusOr<Model> read = ReadModel(model, ModelParts::kAll, ModelAccess::Around(model));
  if (!files || !read.ok()) return nullptr;
  const auto& [name, text] =
      *std::ranges::find_if(*files, [](const auto& file) { return HasSuffix(file.first, kRigSuffix); });
  v1::Rig message;
  const std::optional<Source> source = ReadMessage(text, name, message, ignored);
  std::shared_ptr<const Rig> rig = source ? BuildRig(*std::move(read), message, *source, ignored) : nullptr;
  if (rig == nullptr) return nullptr;
  const authoring::Gaits gaits = authoring::Gaits::Of(*rig);
  const bool travels = std::ranges::any_of(rig->clips, [](const RigClip& clip) { return !clip.root.empty(); });
  return travels || gaits.walk != nullptr || gaits.run != nullptr ? rig : nullptr;
}

std::shared_ptr<const GraphSource> TravellingGaits::Adapt(const std::shared_ptr<const GraphSource>& graph) {
  if (graph == nullptr) return nullptr;
  std::shared_ptr<const GraphSource>& adapted = graphs_[graph];
  if (adapted != nullptr) return adapted;
  auto copy = std::make_shared<GraphSource>(*graph);
  copy->rig = Adapt(graph->rig);
  return adapted = std::move(copy);
}

std::shared_ptr<const Rig> TravellingGaits::Adapt(const std::shared_ptr<const Rig>& rig) {
  if (rig == nullptr) return nullptr;
  std::shared_ptr<const Rig>& adapted = rigs_[rig];
  if (adapted == nullptr) adapted = WithTravellingGaits(rig);
  return adapted;
}

}  // namespace posecast::demo
