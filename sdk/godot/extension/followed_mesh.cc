#include "followed_mesh.h"

#include <cmath>
#include <utility>

#include "calls/results.h"

namespace posecast::godot {

FollowedMesh::FollowedMesh(const Variant& description)
    : node_(description.Get("node").ToObjectId()), part_(description.Get("part").ToText()) {
  const std::vector<Variant> morphs = description.Get("morphs").ToItems();
  for (int64_t index = 0; index < std::ssize(morphs); ++index) {
    if (morphs[index].ToInt() >= 0) shapes_.push_back({index, static_cast<size_t>(morphs[index].ToInt()), NAN});
  }
}

void FollowedMesh::Update(const posecast_facts& facts) {
  const auto call = [this](const void* method, const auto&... arguments) {
    void* node = engine.object_cast_to(engine.object_get_instance_from_id(node_), engine.mesh_instance_3d_tag);
    if (node != nullptr) engine.Call(method, node, arguments...);
  };
  bool is_hidden = false;
  for (size_t i = 0; i < facts.hidden_parts.count; ++i)
    is_hidden |= part_ == ItemOf<const char*>(facts.hidden_parts, i);
  if (std::exchange(is_hidden_, is_hidden) != is_hidden) call(engine.set_visible, !is_hidden);

  for (BlendShape& shape : shapes_) {
    if (shape.morph >= facts.morphs.count) continue;
    const double weight = ItemOf<posecast_named_number>(facts.morphs, shape.morph).number;
    if (std::exchange(shape.weight, weight) != weight) call(engine.set_blend_shape_value, shape.index, weight);
  }
}

}  // namespace posecast::godot
