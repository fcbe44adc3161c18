#include "posecast/skeleton/engine_skeleton.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

namespace posecast::internal {
namespace {

std::string QuoteName(const std::string& name) { return absl::StrCat("'", absl::Utf8SafeCHexEscape(name), "'"); }

// Returns the error for a cycle of parents. Following the parents of `start` must lead into that cycle.
absl::Status CycleError(std::span<const EngineJoint> joints, int start) {
  for (size_t step = 0; step < joints.size(); ++step) start = joints[start].parent;
  std::string names = QuoteName(joints[start].name);
  for (int joint = joints[start].parent; joint != start; joint = joints[joint].parent)
    absl::StrAppend(&names, ", ", QuoteName(joints[joint].name));
  return absl::InvalidArgumentError(absl::StrCat("the parents of these joints of the engine form a cycle: ", names));
}

}  // namespace

bool IsValidTransform(const Transform& transform) {
  const auto is_finite = [](const glm::vec3& v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
  };
  return is_finite(transform.translation) && is_finite(transform.scale) &&
         std::isnormal(glm::dot(transform.rotation, transform.rotation));
}

std::string ListJoints(const Skeleton& skeleton, std::span<const int> joints, size_t limit) {
  std::string list;
  for (const int joint : joints.first(std::min(limit, joints.size())))
    absl::StrAppend(&list, list.empty() ? "" : ", ", QuoteName(skeleton[joint].name));
  if (joints.size() > limit) absl::StrAppend(&list, " and ", joints.size() - limit, " more");
  return list;
}

absl::StatusOr<EngineSkeleton> ReadEngineSkeleton(std::span<const EngineJoint> joints) {
  if (joints.empty()) return absl::InvalidArgumentError("the engine's skeleton has no joints");
  const int count = static_cast<int>(joints.size());
  // The roots are the children of one more joint, whose index is `count`.
  std::vector<std::vector<int>> children(count + 1);
  for (int joint = 0; joint < count; ++joint) {
    const auto& [name, parent, rest] = joints[joint];
    if (parent < kNoJoint || parent >= count) {
      return absl::InvalidArgumentError(absl::StrCat("the engine's joint ", QuoteName(name), " has the parent ", parent,
                                                     ", which must be from 0 to ", count - 1, ", or -1 for a root"));
    }
    if (!IsValidTransform(rest)) {
      return absl::InvalidArgumentError(absl::StrCat("the rest pose of the engine's joint ", QuoteName(name),
                                                     " has a number that is not finite, or a rotation of all zeros"));
    }
    children[parent == kNoJoint ? count : parent].push_back(joint);
  }

  std::vector<int> reached = {count};
  for (size_t at = 0; at < reached.size(); ++at)
    reached.insert(reached.end(), children[reached[at]].begin(), children[reached[at]].end());
  std::vector<int> subtree_size(count + 1, 0);
  for (size_t at = reached.size(); at-- > 0;) {
    const int joint = reached[at];
    subtree_size[joint] = 1;
    for (const int child : children[joint]) subtree_size[joint] += subtree_size[child];
    std::ranges::sort(children[joint], std::greater(),
                      [&](int child) { return std::pair(subtree_size[child], -child); });
  }
  if (const auto lost = std::ranges::find(subtree_size, 0); lost != subtree_size.end())
    return CycleError(joints, static_cast<int>(lost - subtree_size.begin()));

  std::vector<Joint> sorted;
  std::vector<int> given_index;
  std::vector<int> sorted_index(count);
  for (std::vector<int> waiting = children[count]; !waiting.empty();) {
    const int joint = waiting.back();
    waiting.pop_back();
    waiting.insert(waiting.end(), children[joint].begin(), children[joint].end());
    const auto& [name, parent, rest] = joints[joint];
    sorted_index[joint] = static_cast<int>(sorted.size());
    given_index.push_back(joint);
    sorted.push_back({name, parent == kNoJoint ? kNoJoint : sorted_index[parent], rest});
    sorted.back().rest.rotation = glm::normalize(rest.rotation);
  }
  return EngineSkeleton{Skeleton(std::move(sorted)), std::move(given_index)};
}

}  // namespace posecast::internal
