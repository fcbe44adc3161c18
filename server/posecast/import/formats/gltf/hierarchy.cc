#include "posecast/import/formats/gltf/hierarchy.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>
#include <tuple>

#include <glm/gtc/type_ptr.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/rig/references.h"

namespace posecast::gltf {
namespace {

constexpr int kNoNode = -1;

// What the file says about one node, gathered from its children, skins and animations.
struct NodeInfo {
  int parent = kNoNode;
  Transform rest;
  bool skinned = false;      // Whether the node is a joint of a skin.
  bool animated = false;     // Whether a channel moves the node.
  bool above_skin = false;   // Whether a descendant is skinned.
  bool above_joint = false;  // Whether a descendant is skinned or animated.
};

// Returns the local transform of `node`. Fails if it is malformed or sheared. `index` is the node's, for errors.
absl::StatusOr<Transform> ReadRestTransform(const tinygltf::Node& node, size_t index) {
  const auto fits = [](const std::vector<double>& numbers, size_t size) {
    return (numbers.empty() || numbers.size() == size) &&
           std::ranges::all_of(numbers, [](double number) { return std::abs(number) <= kMaxDistance; });
  };
  if (!fits(node.matrix, 16) || !fits(node.translation, 3) || !fits(node.rotation, 4) || !fits(node.scale, 3)) {
    return Invalid("node {} has a malformed transform", index);
  }

  Transform rest;
  if (!node.matrix.empty()) {
    const glm::mat4 matrix = glm::make_mat4(node.matrix.data());
    rest = Decompose(matrix);
    const glm::mat4 rebuilt = ToMatrix(rest);
    for (int axis = 0; axis < 3; ++axis) {
      if (glm::determinant(matrix) != 0 &&
          glm::distance(rebuilt[axis], matrix[axis]) > 2e-3 * std::abs(rest.scale[axis])) {
        return Invalid("node {} has a sheared matrix, which glTF does not allow; apply its transform and export again",
                       index);
      }
    }
  }
  if (!node.translation.empty()) rest.translation = glm::make_vec3(node.translation.data());
  if (!node.scale.empty()) rest.scale = glm::make_vec3(node.scale.data());
  if (const auto& q = node.rotation; !q.empty()) rest.rotation = glm::normalize(glm::dquat(q[3], q[0], q[1], q[2]));
  rest.scale = WithoutScaleNoise(rest.scale);
  return rest;
}

// Returns a NodeInfo for each node. `above_skin` and `above_joint` are left for the caller to fill in.
absl::StatusOr<std::vector<NodeInfo>> ReadNodeInfos(const Document& document) {
  std::vector<NodeInfo> infos(document.nodes.size());
  for (size_t node = 0; node < infos.size(); ++node) {
    POSECAST_ASSIGN(infos[node].rest, ReadRestTransform(document.nodes[node], node));
    for (const int child : document.nodes[node].children) {
      POSECAST_TRY(CheckIndex(fmt::format("node {}", node), "node", child, infos));
      if (infos[child].parent != kNoNode) return Invalid("node {} has two parents", child);
      infos[child].parent = static_cast<int>(node);
    }
  }
  for (size_t skin = 0; skin < document.skins.size(); ++skin) {
    for (const int node : document.skins[skin].joints) {
      POSECAST_TRY(CheckIndex(fmt::format("skin {}", skin), "node", node, infos));
      infos[node].skinned = true;
    }
  }
  for (size_t animation = 0; animation < document.animations.size(); ++animation) {
    const std::string owner = fmt::format("animation {}", animation);
    for (const tinygltf::AnimationChannel& channel : document.animations[animation].channels) {
      POSECAST_TRY(CheckIndex(owner, "node", channel.target_node, infos));
      if (PropertyOf(channel)) infos[channel.target_node].animated = true;
    }
  }
  return infos;
}

// Returns the indices of all nodes in breadth-first order, or fails if they form a cycle.
absl::StatusOr<std::vector<int>> BreadthFirst(const Document& document, const std::vector<NodeInfo>& infos) {
  std::vector<int> order;
  for (int node = 0; node < std::ssize(infos); ++node) {
    if (infos[node].parent == kNoNode) order.push_back(node);
  }
  for (size_t next = 0; next < order.size(); ++next) {
    const std::vector<int>& children = document.nodes[order[next]].children;
    order.insert(order.end(), children.begin(), children.end());
  }
  if (order.size() < infos.size()) return Invalid("its nodes form a cycle: a node is its own ancestor");
  return order;
}

// Returns the nodes of a scene, at any depth. The nodes must form no cycle.
absl::StatusOr<std::set<int>> NodesOfScene(const Document& document, size_t scene) {
  std::set<int> nodes;
  std::vector<int> open = document.scenes[scene].nodes;
  while (!open.empty()) {
    const int node = open.back();
    open.pop_back();
    POSECAST_TRY(CheckIndex(fmt::format("scene {}", scene), "node", node, document.nodes));
    const std::vector<int>& children = document.nodes[node].children;
    if (nodes.insert(node).second) open.insert(open.end(), children.begin(), children.end());
  }
  return nodes;
}

// Chooses the scene to read, and sets each node's `in_scene` and `is_left_out`. The choice is the default scene, unless
// that has no skeleton and another scene has one.
absl::Status MarkScene(const Document& document, std::span<const NodeInfo> infos, std::span<Hierarchy::Node> nodes) {
  if (document.scenes.empty()) {
    for (Hierarchy::Node& node : nodes) node.in_scene = true;
    return absl::OkStatus();
  }
  const int default_scene = std::max(document.defaultScene, 0);
  POSECAST_TRY(CheckIndex("the file", "scene", default_scene, document.scenes));
  std::set<int> chosen;
  std::tuple<bool, bool, bool> best_rank;
  for (int scene = 0; scene < std::ssize(document.scenes); ++scene) {
    absl::StatusOr<std::set<int>> own = NodesOfScene(document, scene);
    if (!own.ok() && scene == default_scene) return own.status();
    if (!own.ok()) continue;
    for (const int node : *own) nodes[node].is_left_out = true;
    const bool has_skin =
        std::ranges::any_of(*own, [&](int node) { return infos[node].skinned || document.nodes[node].skin != -1; });
    const bool is_animated = std::ranges::any_of(*own, [&](int node) { return infos[node].animated; });
    const std::tuple rank(has_skin, has_skin || is_animated, scene == default_scene && !own->empty());
    if (rank > best_rank || (chosen.empty() && !own->empty())) {
      best_rank = rank;
      chosen = *std::move(own);
    }
  }

  // A skin of the scene keeps its joints, whichever scene lists them.
  std::set<int> skins;
  const auto keep = [&](int node) {
    while (node != kNoNode && std::exchange(nodes[node].is_left_out, false)) node = infos[node].parent;
  };
  for (const int node : chosen) {
    nodes[node].in_scene = true;
    keep(node);
    skins.insert(document.nodes[node].skin);
  }
  for (const int skin : skins) {
    if (skin >= 0 && skin < std::ssize(document.skins)) std::ranges::for_each(document.skins[skin].joints, keep);
  }
  return absl::OkStatus();
}

// Sets `is_left_out` on each tree of nodes that is outside the chosen scene, and holds only skins that the scene does
// not use. Does nothing if the scene has no skin of its own. `order` lists the nodes with parents first.
void MarkUnusedSkins(const Document& document, std::span<const NodeInfo> infos, std::span<const int> order,
                     std::span<Hierarchy::Node> nodes) {
  std::vector<int> top_of(infos.size());
  std::set<int> used_tops;
  std::set<int> used_skins;
  for (const int node : order) {
    top_of[node] = infos[node].parent == kNoNode ? node : top_of[infos[node].parent];
    if (!nodes[node].in_scene) continue;
    used_tops.insert(top_of[node]);
    used_skins.insert(document.nodes[node].skin);
  }
  std::set<int> unused_tops;
  bool has_own_skin = false;
  for (int skin = 0; skin < std::ssize(document.skins); ++skin) {
    const std::vector<int>& joints = document.skins[skin].joints;
    const bool is_used =
        used_skins.contains(skin) || std::ranges::any_of(joints, [&](int node) { return nodes[node].in_scene; });
    has_own_skin |= is_used;
    for (const int node : joints) (is_used ? used_tops : unused_tops).insert(top_of[node]);
  }
  for (const int node : order)
    nodes[node].is_left_out |= has_own_skin && unused_tops.contains(top_of[node]) && !used_tops.contains(top_of[node]);
}

// Whether KHR_node_visibility hides the node.
bool IsSwitchedOff(const tinygltf::Node& node) {
  const auto visibility = node.extensions.find("KHR_node_visibility");
  return visibility != node.extensions.end() && visibility->second.Has("visible") &&
         visibility->second.Get("visible") == tinygltf::Value(false);
}

// Returns the joints of the skins in their own order, and then all nodes in the file's order. An earlier node wins when
// two want the same name, or could be the root.
std::vector<int> NodesByPriority(const Document& document) {
  std::vector<int> nodes;
  for (const tinygltf::Skin& skin : document.skins) nodes.insert(nodes.end(), skin.joints.begin(), skin.joints.end());
  const size_t skinned = nodes.size();
  nodes.resize(skinned + document.nodes.size());
  std::iota(nodes.begin() + static_cast<ptrdiff_t>(skinned), nodes.end(), 0);
  return nodes;
}

bool HasVisibleAncestor(const std::vector<Joint>& joints, int joint) {
  do {
    joint = joints[joint].parent;
  } while (joint != kNoJoint && joints[joint].hidden);
  return joint != kNoJoint;
}

// Fills in the hierarchy's `other_nodes`, up to the limit on joints. `order` lists the nodes with parents first.
void ListOtherNodes(const Document& document, std::span<const NodeInfo> infos, std::span<const int> order,
                    Hierarchy& hierarchy) {
  for (const int index : order) {
    Hierarchy::Node& node = hierarchy.nodes[index];
    const int next = hierarchy.skeleton.size() + static_cast<int>(hierarchy.other_nodes.size());
    if (node.own_index != kNoJoint || node.is_left_out || infos[index].above_joint || next >= kMaxJoints) continue;
    const Hierarchy::Node above =
        infos[index].parent == kNoNode ? Hierarchy::Node() : hierarchy.nodes[infos[index].parent];
    node.own_index = next;
    hierarchy.other_nodes.push_back({AsUtf8(document.nodes[index].name),
                                     above.own_index != kNoJoint ? above.own_index : above.joint, infos[index].rest,
                                     true});
  }
}

}  // namespace

std::optional<Curve::Property> PropertyOf(const tinygltf::AnimationChannel& channel) {
  if (channel.target_path == "translation") return Curve::Property::kTranslation;
  if (channel.target_path == "rotation") return Curve::Property::kRotation;
  if (channel.target_path == "scale") return Curve::Property::kScale;
  return std::nullopt;
}

absl::StatusOr<Hierarchy> ReadHierarchy(const Document& document) {
  POSECAST_ASSIGN(std::vector<NodeInfo> infos, ReadNodeInfos(document));
  POSECAST_ASSIGN(const std::vector<int> order, BreadthFirst(document, infos));
  if (order.empty()) return Invalid("it has no nodes");
  const bool is_static =
      std::ranges::none_of(infos, [](const NodeInfo& node) { return node.skinned || node.animated; });
  Hierarchy hierarchy{.nodes = std::vector<Hierarchy::Node>(infos.size())};
  POSECAST_TRY(MarkScene(document, infos, hierarchy.nodes));
  MarkUnusedSkins(document, infos, order, hierarchy.nodes);
  for (const int node : std::views::reverse(order)) {
    if (hierarchy.nodes[node].is_left_out) {
      hierarchy.leaves_out_joints |= is_static || infos[node].skinned || infos[node].animated;
      infos[node].skinned = infos[node].animated = false;
    }
    if (const NodeInfo& own = infos[node]; own.parent != kNoNode) {
      infos[own.parent].above_skin |= own.skinned || own.above_skin;
      infos[own.parent].above_joint |= own.skinned || own.animated || own.above_joint;
    }
  }

  std::vector<Joint> joints;
  std::vector<int> joint_of(infos.size(), kNoJoint);
  for (const int index : order) {
    const NodeInfo& own = infos[index];
    const Hierarchy::Node above = own.parent == kNoNode ? Hierarchy::Node() : hierarchy.nodes[own.parent];
    Hierarchy::Node& node = hierarchy.nodes[index];
    node.is_switched_off = above.is_switched_off || IsSwitchedOff(document.nodes[index]);
    const bool visible = (is_static && !node.is_left_out) || own.skinned || (own.animated && !own.above_skin);
    if (visible || own.animated || (own.above_joint && own.rest != Transform())) {
      node.joint = node.own_index = joint_of[index] = static_cast<int>(joints.size());
      joints.push_back({.parent = above.joint, .rest = own.rest, .hidden = !visible});
    } else {
      node.joint = above.joint;
      node.offset = above.offset * ToMatrix(own.rest);
    }
  }
  if (joints.size() > kMaxJoints) return Invalid("it has {} joints, over the limit of {}", joints.size(), kMaxJoints);

  std::set<std::string> taken;
  std::optional<int> root;
  for (const int node : NodesByPriority(document)) {
    const int joint = std::exchange(joint_of[node], kNoJoint);
    if (joint == kNoJoint) continue;
    joints[joint].name = UniqueName(document.nodes[node].name, "node", node, taken);
    if (!root && !joints[joint].hidden && !HasVisibleAncestor(joints, joint)) root = joint;
  }
  hierarchy.default_root = root.value_or(0);
  hierarchy.skeleton = Skeleton(std::move(joints));
  if (document.skins.empty()) ListOtherNodes(document, infos, order, hierarchy);
  return hierarchy;
}

}  // namespace posecast::gltf
