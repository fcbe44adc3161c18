#pragma once

#include <map>
#include <memory>
#include <vector>

#include "posecast/import/formats/fbx/takes.h"

namespace posecast::fbx {

// The file's nodes as a skeleton. Its joints are the bones; or without any, the nodes that takes move; or without
// those, all. Other nodes that move a bone or a mesh become hidden joints.
//
// A joint passes all of its scale on. So a node that would not take its parent's has that divided out: of its own scale
// if it is the same on all axes, and otherwise by a hidden joint between them.
class Hierarchy {
 public:
  static absl::StatusOr<Hierarchy> Read(const Scene& scene);

  const Skeleton& skeleton() const { return skeleton_; }
  std::vector<ModelClip> MakeClips() const;
  // For what lies in that node's space.
  Binding BindingOf(const Object& node) const { return bindings_[numbers_.at(&node)]; }

 private:
  static constexpr size_t kNoNode = SIZE_MAX;

  struct Node {
    size_t parent = kNoNode;
    NodeProperties properties;
    bool has_uneven_scale = false;  // At any time, with what it inherits.
    bool has_unscaler = false;
    bool is_needed = false;  // To pose the joints.
    int joint = kNoJoint;
  };

  struct Posed {
    Transform unscaler;
    Transform local;
    glm::vec3 inherited{1.0f};
    glm::vec3 scale{1.0f};  // Its own times that.
  };

  // Without a take, at rest, and also the nodes that are not needed.
  static std::vector<Posed> Pose(std::span<const Node> nodes, const Take* take, double time, Side side);

  absl::Status ReadNodes(const Scene& scene);
  void FindUnevenScales();
  std::vector<bool> ChooseVisible() const;
  absl::Status MakeSkeleton();

  // Breadth first.
  std::vector<const Object*> objects_;
  std::vector<Node> nodes_;
  std::vector<Binding> bindings_;
  std::map<const Object*, size_t> numbers_;
  std::vector<bool> is_animated_;

  std::shared_ptr<const std::vector<Take>> takes_;
  Skeleton skeleton_;
};

}  // namespace posecast::fbx
