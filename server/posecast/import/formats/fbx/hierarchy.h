// Turns the nodes of an FBX scene into a skeleton, and its takes (FBX's animations) into clips of that skeleton.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "posecast/import/formats/fbx/takes.h"

namespace posecast::fbx {

// The file's nodes as a skeleton. The joints are the bones; or if there are none, the nodes that takes move; or if none
// move, all nodes. Other nodes that move a bone or a mesh become hidden joints.
//
// A Posecast joint passes all of its scale to its children, but an FBX node need not inherit it. For such a node the
// parent's scale is divided out: from the node's own scale if the parent's is uniform, and otherwise by a hidden joint
// between the two, which is called an unscaler.
class Hierarchy {
 public:
  static absl::StatusOr<Hierarchy> Read(const Scene& scene);

  const Skeleton& skeleton() const { return skeleton_; }
  // Returns a clip for each take. The clips stay valid after this object and the file are gone.
  std::vector<ModelClip> MakeClips() const;
  const std::shared_ptr<const std::vector<Take>>& takes() const { return takes_; }
  // Returns the joint and the inverse bind matrix that make vertices in the space of `node` follow `node`.
  Binding BindingOf(const Object& node) const { return bindings_[node_indices_.at(&node)]; }

 private:
  static constexpr size_t kNoNode = SIZE_MAX;

  // One of the file's Model objects, which are the nodes of its scene graph.
  struct Node {
    size_t parent = kNoNode;
    NodeProperties properties;
    bool has_nonuniform_scale = false;  // Whether the node's scale, with what it inherits, ever differs by axis.
    bool has_unscaler = false;          // Whether the joint before this node's is its unscaler.
    bool is_needed = false;             // Whether any joint's pose depends on this node.
    int joint = kNoJoint;               // The node's joint, if it has one.
  };

  // A node's transforms at one moment.
  struct PosedNode {
    Transform unscaler;  // The local transform of the node's unscaler joint, if it has one.
    Transform local;
    glm::vec3 inherited{1.0f};  // The scale that the node takes from its ancestors.
    glm::vec3 scale{1.0f};      // The node's own scale times `inherited`.
  };

  // Computes the transforms of the `nodes` that have `is_needed`, at `time` in `take`. If `take` is null, it gives
  // every node its rest pose.
  static std::vector<PosedNode> PoseNodes(std::span<const Node> nodes, const Take* take, double time, StepSide side);

  // Fills `objects_`, `nodes_` and `node_indices_` from `scene`. Fails if the nodes form a cycle.
  absl::Status ReadNodes(const Scene& scene);
  // Sets each node's `has_nonuniform_scale` and `has_unscaler`.
  void FindNonuniformScales();
  // Returns whether each node becomes a visible joint.
  std::vector<bool> ChooseVisibleNodes() const;
  // Builds `skeleton_` and `bindings_`, and sets each node's `is_needed` and `joint`.
  absl::Status MakeSkeleton();

  // The lists have an entry for each node, in breadth-first order, and `node_indices_` gives an object's index in them.
  std::vector<const Object*> objects_;
  std::vector<Node> nodes_;
  std::vector<Binding> bindings_;
  std::map<const Object*, size_t> node_indices_;
  std::vector<bool> is_animated_;

  std::shared_ptr<const std::vector<Take>> takes_;
  Skeleton skeleton_;
};

}  // namespace posecast::fbx
