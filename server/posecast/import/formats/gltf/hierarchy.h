// Chooses one scene of a glTF file, and turns its nodes into a skeleton.
#pragma once

#include <optional>
#include <vector>

#include "posecast/import/formats/gltf/document.h"
#include "posecast/import/model/model.h"

namespace posecast::gltf {

// The nodes of one scene as a skeleton. Its joints are those of every skin and the nodes that clips move, or all nodes
// if there is neither. Other nodes above them become hidden joints, unless they change nothing.
struct Hierarchy {
  // Says where one of the file's nodes is, relative to the skeleton.
  struct Node {
    int joint = kNoJoint;      // The node's own joint, or else the nearest joint above it.
    glm::mat4 offset{1.0f};    // The transform from the node's space to that joint's.
    int own_index = kNoJoint;  // The index of the node's own joint, or of its entry in `other_nodes`, if it has either.
    bool in_scene = false;     // Whether it is in the scene that is read.
    bool is_left_out = false;  // Whether it belongs only to other scenes.
    bool is_switched_off = false;  // Whether KHR_node_visibility hides its mesh.
  };

  Skeleton skeleton;
  int default_root = 0;            // The joint that gives root motion, unless the rig file names another.
  std::vector<Node> nodes;         // An entry for each of the file's nodes.
  bool leaves_out_joints = false;  // Whether other scenes have joints of their own.
  std::vector<Joint> other_nodes;  // See Model::other_nodes.
};

// Chooses the scene to read, and builds its skeleton. The default scene is chosen, unless only another has a skeleton.
absl::StatusOr<Hierarchy> ReadHierarchy(const Document& document);

// Returns the transform property that `channel` animates, or nothing for any other channel, such as morph weights.
std::optional<Curve::Property> PropertyOf(const tinygltf::AnimationChannel& channel);

}  // namespace posecast::gltf
