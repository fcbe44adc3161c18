#include "harness/pose_distance.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <glm/gtc/matrix_transform.hpp>

namespace posecast::test {
namespace {

// Converts a local pose to model-space matrices, in double precision.
std::vector<glm::dmat4> ModelMatrices(const Skeleton& skeleton, std::span<const Transform> pose) {
  std::vector<glm::dmat4> model(pose.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const auto& [translation, rotation, scale] = pose[joint];
    const int parent = skeleton[joint].parent;
    model[joint] = glm::translate(parent == kNoJoint ? glm::dmat4(1) : model[parent], glm::dvec3(translation)) *
                   glm::scale(glm::mat4_cast(glm::normalize(glm::dquat(rotation))), glm::dvec3(scale));
  }
  return model;
}

}  // namespace

double PoseDistance(const Skeleton& skeleton, std::span<const Transform> a, std::span<const Transform> b,
                    double shell) {
  const std::vector<glm::dmat4> first = ModelMatrices(skeleton, a);
  const std::vector<glm::dmat4> second = ModelMatrices(skeleton, b);
  double worst = 0;
  for (size_t joint = 0; joint < first.size(); ++joint) {
    const glm::dmat4 difference = second[joint] - first[joint];
    const int parent = skeleton.joints()[joint].parent;
    for (int axis = 0; axis < 3; ++axis) {
      const double unit =
          std::max(glm::length(first[joint][axis]), parent == kNoJoint ? 0 : glm::length(first[parent][axis]));
      for (const double side : {-shell, shell}) {
        const double distance = glm::length(difference[3] + difference[axis] * (unit > 0 ? side / unit : 0));
        worst = std::max(worst, std::isnan(distance) ? std::numeric_limits<double>::infinity() : distance);
      }
    }
  }
  return worst;
}

double PoseDistance(const World& world, const Frame& frame, double shell) {
  std::vector<CharacterId> ids(frame.characters.size());
  std::ranges::transform(frame.characters, ids.begin(), &CharacterFrame::id);
  std::vector<double> distances(ids.size() + 1);
  world.Pose(ids, [&](std::span<const uint32_t> which, PoseBatch& batch) {
    std::vector<Transform> pose(batch.skeleton().size());
    for (int lane = 0; lane < batch.size(); ++lane) {
      for (int joint = 0; joint < std::ssize(pose); ++joint) pose[joint] = batch.Local(lane, joint);
      distances[which[lane]] = PoseDistance(batch.skeleton(), pose, frame.characters[which[lane]]->pose, shell);
    }
  });
  return std::ranges::max(distances);
}

}  // namespace posecast::test
