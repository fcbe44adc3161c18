#include "posecast/messages/rig_messages.h"

#include <algorithm>
#include <utility>

#include <glm/gtc/type_ptr.hpp>

#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/frame.pb.h"

namespace posecast::wire {
namespace {

using Floats = google::protobuf::RepeatedField<float>;
constexpr int kTransformNumbers = 10;  // A serialized Transform: translation (3), rotation (4) and scale (3).

template <int kLength, typename Number>
void Append(const glm::vec<kLength, Number>& vector, google::protobuf::RepeatedField<Number>& out) {
  for (int i = 0; i < kLength; ++i) out.Add(vector[i]);
}

void WriteTransform(const Transform& transform, Floats& out) {
  const glm::quat& q = transform.rotation;
  Append(transform.translation, out);
  Append(glm::vec4(q.x, q.y, q.z, q.w), out);
  Append(transform.scale, out);
}

Transform ReadTransform(const Floats& n) { return {{n[0], n[1], n[2]}, {n[6], n[3], n[4], n[5]}, {n[7], n[8], n[9]}}; }

// Returns whether there are exactly `count` numbers, and all are finite.
bool AreFinite(const Floats& numbers, int count) {
  return numbers.size() == count && std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); });
}

bool AllBelow(const google::protobuf::RepeatedField<uint32_t>& indices, size_t limit) {
  return std::ranges::all_of(indices, [&](uint32_t index) { return index < limit; });
}

void WriteMorphShape(const MorphShape& shape, v1::Mesh::Shape& out) {
  out.set_morph(shape.morph);
  out.set_start(shape.start);
  out.set_peak(shape.peak);
  if (shape.end) out.set_end(*shape.end);
  const bool has_normals =
      std::ranges::any_of(shape.offsets, [](const auto& offset) { return offset.normal != glm::vec3(0.0f); });
  for (const auto& [vertex, position, normal] : shape.offsets) {
    out.add_vertices(vertex);
    Append(position, *out.mutable_positions());
    if (has_normals) Append(normal, *out.mutable_normals());
  }
}

// Reads a shape of a mesh part that has so many `vertices`.
absl::StatusOr<MorphShape> ReadMorphShape(const v1::Mesh::Shape& message, int vertices, const Skeleton& skeleton) {
  const int count = message.vertices_size();
  if (message.morph() >= skeleton.morphs().size() || !AllBelow(message.vertices(), vertices) ||
      !AreFinite(message.positions(), 3 * count) ||
      !AreFinite(message.normals(), message.normals().empty() ? 0 : 3 * count) || !(message.start() < message.peak()) ||
      (message.has_end() && !(message.peak() < message.end())))
    return absl::DataLossError("a mesh has a malformed morph target");
  MorphShape shape{message.morph(), {}, message.start(), message.peak(), IfSet(message.has_end(), message.end())};
  for (int i = 0; i < count; ++i) {
    shape.offsets.push_back({message.vertices(i), glm::make_vec3(&message.positions()[3 * i]),
                             message.normals().empty() ? glm::vec3(0.0f) : glm::make_vec3(&message.normals()[3 * i])});
  }
  return shape;
}

}  // namespace

void Write(const RigInfo& rig, v1::RigInfo& out) {
  out.set_id(rig.id);
  out.set_name(rig.name);
  if (rig.content_id != rig.id) out.set_content_id(rig.content_id);
  for (const Joint& joint : rig.skeleton.joints()) {
    v1::RigInfo::Joint& message = *out.add_joints();
    message.set_name(joint.name);
    message.set_parent(joint.parent);
    message.set_hidden(joint.hidden);
    WriteTransform(joint.rest, *message.mutable_rest());
  }
  for (const Socket& socket : rig.sockets) {
    v1::RigInfo::Socket& message = *out.add_sockets();
    message.set_name(socket.name);
    message.set_joint(socket.joint);
    WriteTransform(socket.offset, *message.mutable_offset());
  }
  for (const Hitbox& hitbox : rig.hitboxes) {
    v1::RigInfo::Hitbox& message = *out.add_hitboxes();
    message.set_name(hitbox.name);
    message.set_joint(hitbox.joint);
    WriteTransform(hitbox.offset, *message.mutable_offset());
    Append(hitbox.half_extents, *message.mutable_half_extents());
    message.set_radius(hitbox.radius);
    message.set_group(hitbox.group);
  }
  for (const Binding& binding : rig.bindings) {
    v1::RigInfo::Binding& message = *out.add_bindings();
    message.set_joint(binding.joint);
    for (int column = 0; column < 4; ++column) Append(binding.inverse_bind[column], *message.mutable_inverse_bind());
  }
  for (const Morph& morph : rig.skeleton.morphs()) {
    v1::RigInfo::Morph& message = *out.add_morphs();
    message.set_name(morph.name);
    message.set_joint(morph.joint);
    message.set_rest(morph.rest);
  }
  for (const PartInfo& part : rig.parts) {
    v1::RigInfo::Part& message = *out.add_parts();
    message.set_name(part.name);
    message.set_hidden(part.hidden);
  }
}

absl::StatusOr<RigInfo> Read(const v1::RigInfo& message) {
  const int count = message.joints_size();
  if (count > kMaxJoints) return absl::DataLossError("a rig has too many joints");
  std::vector<Joint> joints;
  for (const v1::RigInfo::Joint& joint : message.joints()) {
    if (joint.parent() < kNoJoint || joint.parent() >= std::ssize(joints) ||
        !AreFinite(joint.rest(), kTransformNumbers)) {
      return absl::DataLossError("a rig has a malformed joint");
    }
    joints.push_back({joint.name(), joint.parent(), ReadTransform(joint.rest()), joint.hidden()});
  }
  if (message.morphs_size() > (count > 0 ? kMaxMorphs : 0))
    return absl::DataLossError("a rig has too many morph targets");
  std::vector<Morph> morphs;
  for (const v1::RigInfo::Morph& morph : message.morphs()) {
    if (morph.joint() < kNoJoint || morph.joint() >= count || !std::isfinite(morph.rest()))
      return absl::DataLossError("a rig has a malformed morph target");
    morphs.push_back({morph.name(), morph.joint(), morph.rest()});
  }

  RigInfo rig{.id = message.id(),
              .skeleton = Skeleton(std::move(joints), std::move(morphs)),
              .name = message.name(),
              .content_id = message.content_id() != 0 ? message.content_id() : message.id()};
  for (const v1::RigInfo::Hitbox& hitbox : message.hitboxes()) {
    const Floats& half = hitbox.half_extents();
    if (std::cmp_greater_equal(hitbox.joint(), count) || !AreFinite(hitbox.offset(), kTransformNumbers) ||
        !AreFinite(half, 3) || !std::isfinite(hitbox.radius()))
      return absl::DataLossError("a rig's hitbox is malformed");
    rig.hitboxes.push_back({hitbox.name(),
                            static_cast<int>(hitbox.joint()),
                            ReadTransform(hitbox.offset()),
                            {half[0], half[1], half[2]},
                            hitbox.radius(),
                            hitbox.group()});
  }
  for (const v1::RigInfo::Socket& socket : message.sockets()) {
    if (std::cmp_greater_equal(socket.joint(), count) || !AreFinite(socket.offset(), kTransformNumbers)) {
      return absl::DataLossError("a rig has a malformed socket");
    }
    rig.sockets.push_back({socket.name(), static_cast<int>(socket.joint()), ReadTransform(socket.offset())});
  }
  for (const v1::RigInfo::Binding& binding : message.bindings()) {
    if (binding.joint() < kNoJoint || binding.joint() >= count || !AreFinite(binding.inverse_bind(), 16)) {
      return absl::DataLossError("a rig has a malformed binding");
    }
    rig.bindings.push_back({binding.joint(), glm::make_mat4(binding.inverse_bind().data())});
  }
  for (const v1::RigInfo::Part& part : message.parts()) rig.parts.push_back({part.name(), part.hidden()});
  return rig;
}

void Write(const Mesh& mesh, v1::Mesh& out) {
  out.mutable_textures()->Add(mesh.textures.begin(), mesh.textures.end());
  for (const MeshPart& part : mesh.parts) {
    v1::Mesh::Part& message = *out.add_parts();
    if (part.texture) message.set_texture(*part.texture);
    for (const Vertex& vertex : part.vertices) {
      Append(vertex.position, *message.mutable_positions());
      Append(vertex.normal, *message.mutable_normals());
      Append(vertex.bindings, *message.mutable_bindings());
      Append(vertex.weights, *message.mutable_weights());
      if (part.texture) Append(vertex.texture_coordinates, *message.mutable_texture_coordinates());
    }
    message.mutable_indices()->Add(part.indices.begin(), part.indices.end());
    Append(part.base_color, *message.mutable_base_color());
    message.set_name(part.name);
    message.set_alpha_cutoff(part.alpha_cutoff);
    for (const MorphShape& shape : part.shapes) WriteMorphShape(shape, *message.add_shapes());
  }
}

absl::StatusOr<Mesh> Read(const v1::Mesh& message, const RigInfo& rig) {
  Mesh mesh{.textures = {message.textures().begin(), message.textures().end()}};
  for (const v1::Mesh::Part& part : message.parts()) {
    const int count = part.positions_size() / 3;
    const bool has_bad_texture =
        part.has_texture() && (part.texture() >= mesh.textures.size() || part.texture_coordinates_size() != 2 * count);
    if (has_bad_texture || part.normals_size() != 3 * count || part.bindings_size() != 4 * count ||
        part.weights_size() != 4 * count || part.base_color_size() != 4 || part.indices_size() % 3 != 0 ||
        !AllBelow(part.indices(), count) || !AllBelow(part.bindings(), rig.bindings.size())) {
      return absl::DataLossError("a mesh has a malformed part");
    }
    MeshPart& decoded = mesh.parts.emplace_back(MeshPart{.indices = {part.indices().begin(), part.indices().end()},
                                                         .base_color = glm::make_vec4(part.base_color().data()),
                                                         .texture = IfSet(part.has_texture(), part.texture()),
                                                         .name = part.name(),
                                                         .alpha_cutoff = part.alpha_cutoff()});
    for (const v1::Mesh::Shape& shape : part.shapes()) {
      POSECAST_ASSIGN(decoded.shapes.emplace_back(), ReadMorphShape(shape, count, rig.skeleton));
    }
    for (int i = 0; i < count; ++i) {
      decoded.vertices.push_back({glm::make_vec3(&part.positions()[3 * i]), glm::make_vec3(&part.normals()[3 * i]),
                                  glm::make_vec4(&part.bindings()[4 * i]), glm::make_vec4(&part.weights()[4 * i])});
      if (part.has_texture())
        decoded.vertices.back().texture_coordinates = glm::make_vec2(&part.texture_coordinates()[2 * i]);
    }
  }
  return mesh;
}

uint64_t HashRig(const RigInfo& rig, const Mesh& mesh) {
  v1::RigInfo rig_message;
  v1::Mesh mesh_message;
  Write(rig, rig_message);
  Write(mesh, mesh_message);
  rig_message.clear_id();
  rig_message.clear_name();
  rig_message.clear_content_id();
  return Hash(rig_message.SerializeAsString() + mesh_message.SerializeAsString());
}

}  // namespace posecast::wire
