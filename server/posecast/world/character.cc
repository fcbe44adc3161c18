#include "posecast/world/character.h"

#include <cmath>

#include "posecast/wire/hash.h"

namespace posecast {
namespace {

// Degrees about X, Y and Z, as a recipe takes them.
glm::dvec3 AnglesOf(const glm::dquat& rotation) {
  const glm::dmat3 m = glm::mat3_cast(glm::normalize(rotation));
  const double yaw = std::atan2(m[2].x, m[2].z);
  const double sine = std::sin(yaw);
  const double cosine = std::cos(yaw);
  // Roll is found from what the yaw leaves, which stays exact when looking straight up.
  return glm::degrees(glm::dvec3(std::atan2(-m[2].y, std::hypot(m[2].x, m[2].z)), yaw,
                                 std::atan2(sine * m[1].z - cosine * m[1].x, cosine * m[0].x - sine * m[0].z)));
}

}  // namespace

void SavedCharacter::Describe(std::vector<Operation>& operations, graph::Workspace& workspace) const {
  const bool is_all_ragdoll = ragdoll && ragdoll->weight == 1;
  if (!is_all_ragdoll) instance.Describe(operations, workspace);
  if (!ragdoll) return;
  operations.insert(operations.end(), ragdoll->pose.begin(), ragdoll->pose.end());
  const double weight = ragdoll->weight;
  if (!is_all_ragdoll)
    operations.push_back(
        {.kind = Operation::Kind::kMix, .value = static_cast<float>(weight * weight * (3 - 2 * weight))});
}

uint64_t SavedCharacter::Hash() const {
  return Digest().Add(instance.program().id).AddBytes(instance.block()).Add(traits).value();
}

std::vector<Operation> RecipeFor(const Skeleton& skeleton, std::span<const Transform> pose) {
  using enum Operation::Kind;
  std::vector<Operation> operations = {{kRest}};
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const auto change = [&](Operation::Kind kind, uint16_t mode, std::initializer_list<double> arguments) {
      for (const double argument : arguments) operations.push_back({kArgument, 0, mode, static_cast<float>(argument)});
      operations.push_back({kind, 0, static_cast<uint16_t>(joint), 1});
    };
    const Transform& rest = skeleton[joint].rest;
    const auto& [translation, rotation, scale] = pose[joint];
    if (translation != rest.translation)
      change(kTranslate, Operation::kReplace, {translation.x, translation.y, translation.z});
    if (scale != rest.scale)
      rest.scale.x != 0 ? change(kScale, 0, {scale.x / rest.scale.x}) : change(kScale, Operation::kReplace, {scale.x});
    if (rotation == rest.rotation) continue;
    const glm::dvec3 angles = AnglesOf(glm::dquat(rotation));
    change(kRotate, Operation::kReplace, {angles.x, angles.y, angles.z});
  }
  return operations;
}

}  // namespace posecast
