#include "posecast/c/internal/views.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "posecast/base/overloaded.h"

namespace posecast::c {
namespace {

// Poses, vertices and enums are passed on without a copy, so the C and C++ forms must agree.
static_assert(sizeof(Transform) == sizeof(posecast_transform) &&
              offsetof(Transform, rotation) == offsetof(posecast_transform, rotation) && offsetof(glm::quat, x) == 0);
static_assert(sizeof(Vertex) == sizeof(posecast_vertex) &&
              offsetof(Vertex, weights) == offsetof(posecast_vertex, weights));
static_assert(sizeof(MorphShape::Offset) == sizeof(posecast_morph_offset) &&
              offsetof(MorphShape::Offset, normal) == offsetof(posecast_morph_offset, normal));
static_assert(static_cast<int>(EventKind::kFoot) == POSECAST_FOOT_EVENT &&
              static_cast<int>(EventPhase::kEnd) == POSECAST_END);

// This and the next two functions each convert one SDK value to its C struct. Strings point into the argument.
posecast_transform TransformView(const Transform& transform, const Axes& axes) {
  const Transform changed = axes(transform);
  posecast_transform view;
  std::memcpy(&view, &changed, sizeof view);
  return view;
}

posecast_event EventView(const Event& event) {
  return {event.tick,
          event.character,
          event.name.c_str(),
          event.payload.c_str(),
          event.source.c_str(),
          static_cast<int32_t>(event.kind),
          static_cast<int32_t>(event.phase),
          event.weight,
          event.fraction,
          event.parent,
          event.index,
          event.is_view_change ? 1 : 0};
}

posecast_morph_shape ShapeView(const MorphShape& shape) {
  return {shape.morph,      shape.offsets.size(), reinterpret_cast<const posecast_morph_offset*>(shape.offsets.data()),
          shape.start,      shape.peak,           shape.end.value_or(0),
          shape.end ? 1 : 0};
}

}  // namespace

posecast_placement ViewOf(const Placement& placement, const Axes& axes) {
  const auto [position, rotation] = axes(placement);
  return {{position.x, position.y, position.z}, {rotation.x, rotation.y, rotation.z, rotation.w}};
}

posecast_parameter ViewOf(const SetParameter& parameter) {
  const char* name = parameter.name.c_str();
  const auto with_position = [&](int32_t type, const glm::dvec3& at) {
    return posecast_parameter{name, type, 0, "", {at.x, at.y, at.z}};
  };
  return std::visit(
      Overloaded{[&](bool value) { return posecast_parameter{name, POSECAST_BOOL, value ? 1.0 : 0.0, ""}; },
                 [&](int32_t value) { return posecast_parameter{name, POSECAST_INT, static_cast<double>(value), ""}; },
                 [&](double value) { return posecast_parameter{name, POSECAST_FLOAT, value, ""}; },
                 [&](const std::string& value) { return posecast_parameter{name, POSECAST_ID, 0, value.c_str()}; },
                 [&](const glm::dvec3& value) { return with_position(POSECAST_VECTOR, value); },
                 [&](const Target& value) { return with_position(POSECAST_TARGET, value.position); }},
      parameter.value);
}

posecast_list EventsView::Update(std::span<const Event> events, const Axes& axes) {
  const posecast_list list = ListViews(events, events_, EventView);
  if (axes.is_identity()) return list;
  payloads_.resize(events.size());
  for (size_t i = 0; i < events.size(); ++i) {
    payloads_[i] = axes.ConvertPayload(events[i].payload);
    events_[i].payload = payloads_[i].c_str();
  }
  return list;
}

const posecast_rig* RigView::Update(const RigInfo& rig, const Axes& axes) {
  const auto joint_view = [&](const Joint& joint) {
    return posecast_joint{joint.name.c_str(), joint.parent, TransformView(joint.rest, axes)};
  };
  const auto socket_view = [&](const Socket& socket) {
    return posecast_socket{socket.name.c_str(), socket.joint, TransformView(socket.offset, axes)};
  };
  const auto hitbox_view = [&](const Hitbox& hitbox) {
    const glm::dvec3 half = glm::abs(axes.Point(hitbox.half_extents));
    return posecast_hitbox{
        hitbox.name.c_str(),      hitbox.group.c_str(),      hitbox.joint, TransformView(hitbox.offset, axes),
        {half.x, half.y, half.z}, axes.Length(hitbox.radius)};
  };
  const auto binding_view = [&](const Binding& binding) {
    posecast_skin_binding view{binding.joint};
    const glm::mat4 inverse_bind = axes(binding.inverse_bind);
    std::memcpy(view.inverse_bind, &inverse_bind, sizeof view.inverse_bind);
    return view;
  };
  const auto morph_view = [](const Morph& morph) { return posecast_named_number{morph.name.c_str(), morph.rest}; };
  view_ = {rig.id,
           ListViews(rig.skeleton.joints(), joints_, joint_view),
           ListViews(rig.sockets, sockets_, socket_view),
           ListViews(rig.hitboxes, hitboxes_, hitbox_view),
           ListViews(rig.bindings, bindings_, binding_view),
           rig.name.c_str(),
           ListViews(rig.skeleton.morphs(), morphs_, morph_view),
           ListViews(rig.parts, parts_, [](const PartInfo& part) { return part.name.c_str(); })};
  return &view_;
}

const posecast_mesh* MeshView::Update(Mesh mesh, const Axes& axes) {
  mesh_ = std::move(mesh);
  const auto convert = [&](auto& vertex) {
    vertex.position = axes.Point(vertex.position);
    vertex.normal = axes.Direction(vertex.normal);
  };
  for (MeshPart& part : mesh_.parts) {
    std::ranges::for_each(part.vertices, convert);
    for (MorphShape& shape : part.shapes) std::ranges::for_each(shape.offsets, convert);
  }
  shapes_.clear();
  const auto part_view = [this](const MeshPart& part) {
    const glm::vec4& color = part.base_color;
    return posecast_mesh_part{part.vertices.size(),
                              reinterpret_cast<const posecast_vertex*>(part.vertices.data()),
                              part.indices.size(),
                              part.indices.data(),
                              {color.r, color.g, color.b, color.a},
                              part.texture ? static_cast<int32_t>(*part.texture) : -1,
                              part.name.c_str(),
                              ListViews(part.shapes, shapes_.emplace_back(), ShapeView),
                              part.alpha_cutoff};
  };
  const auto texture_view = [](const std::string& file) { return posecast_bytes{file.data(), file.size()}; };
  view_ = {ListViews(mesh_.parts, parts_, part_view), ListViews(mesh_.textures, textures_, texture_view)};
  return &view_;
}

const posecast_pose* PoseView::Update(std::span<const Transform> local, std::span<const glm::mat4> joints,
                                      std::span<const glm::mat4> skinning, const Axes& axes) {
  const auto in_axes = [&](auto all, auto& copy) {
    return axes.is_identity() ? all.data() : ListViews(all, copy, axes).items;
  };
  view_ = {local.size(), static_cast<const posecast_transform*>(in_axes(local, local_)),
           static_cast<const float*>(in_axes(joints, joints_)), skinning.size(),
           static_cast<const float*>(in_axes(skinning, skinning_))};
  return &view_;
}

}  // namespace posecast::c
