#include "posecast/studio/reply_json.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <glm/gtc/type_ptr.hpp>

#include "posecast/authoring/explanation_json.h"
#include "posecast/graph/expression/functions.h"

namespace posecast::studio {
namespace {

// Returns a JSON array of what `convert` gives for each element.
template <typename Range, typename Convert>
Json ArrayOf(const Range& range, Convert convert) {
  Json array = Json::array();
  for (const auto& each : range) array.push_back(convert(each));
  return array;
}

// Concatenates the raw bytes of `part(element)` for each element of `range`, and returns them in base64. The page reads
// them as a typed array.
template <typename Range, typename Part = std::identity>
std::string PackedBase64(const Range& range, Part part = {}) {
  std::string bytes;
  for (const auto& each : range) {
    const auto plain = std::invoke(part, each);
    bytes.append(reinterpret_cast<const char*>(&plain), sizeof(plain));
  }
  return absl::Base64Escape(bytes);
}

// Returns the 16 numbers of `matrix` in column-major order.
Json MatrixJson(const glm::dmat4& matrix) { return ArrayOf(std::span(glm::value_ptr(matrix), 16), std::identity()); }
Json TripleJson(const glm::dvec3& vector) { return {vector.x, vector.y, vector.z}; }

Json JointsJson(const Skeleton& skeleton) {
  return ArrayOf(skeleton.joints(), [](const Joint& joint) -> Json {
    return {{"name", joint.name}, {"parent", joint.parent}, {"hidden", joint.hidden}};
  });
}

Json ShapeJson(const MorphShape& shape) {
  return {{"morph", shape.morph},
          {"start", shape.start},
          {"peak", shape.peak},
          {"end", shape.end ? Json(*shape.end) : Json()},
          {"vertices", PackedBase64(shape.offsets, &MorphShape::Offset::vertex)},
          {"positions", PackedBase64(shape.offsets, &MorphShape::Offset::position)},
          {"normals", PackedBase64(shape.offsets, &MorphShape::Offset::normal)}};
}

// Describes one part of a mesh, with a packed array for each attribute of its vertices.
Json PartJson(const MeshPart& part) {
  Json json = {
      {"positions", PackedBase64(part.vertices, &Vertex::position)},
      {"normals", PackedBase64(part.vertices, &Vertex::normal)},
      {"coordinates", PackedBase64(part.vertices, &Vertex::texture_coordinates)},
      {"bindings", PackedBase64(part.vertices, [](const Vertex& vertex) { return glm::vec4(vertex.bindings); })},
      {"weights", PackedBase64(part.vertices, &Vertex::weights)},
      {"indices", PackedBase64(part.indices)},
      {"color", TripleJson(part.base_color)},
      {"name", part.name},
      {"shapes", ArrayOf(part.shapes, ShapeJson)},
      {"alphaCutoff", part.alpha_cutoff}};
  if (part.texture) json["texture"] = *part.texture;
  return json;
}

// Describes what a character's graph is doing: its machines, its parameters, and the weight of each running node.
Json LogicJson(const DisplayFrame::LogicState& logic) {
  Json json = ExplanationJson(logic.state, logic.explanation);
  json["graph"] = logic.state.graph;
  json["parameters"] = Json::object();
  for (const auto& [name, value] : logic.state.parameters) json["parameters"][name] = ValueJson(value);
  json["nodes"] = ArrayOf(logic.explanation.nodes, [](const Explanation::Node& node) {
    Json each = {{"scope", node.scope}, {"pointer", node.pointer}, {"weight", node.weight}};
    if (node.time) each["time"] = *node.time;
    return each;
  });
  return json;
}

}  // namespace

Json FunctionsJson() {
  return ArrayOf(graph::Functions(), [](const graph::Function& function) -> Json {
    Json keywords = Json::array();
    for (const auto& argument : function.arguments) std::ranges::copy(argument.keywords, std::back_inserter(keywords));
    return {{"name", function.name},
            {"arguments", ArrayOf(function.arguments, [](const auto& argument) { return NameOf(argument.type); })},
            {"result", NameOf(function.result)},
            {"keywords", keywords}};
  });
}

Json CheckResultJson(const CheckResult& checked, const Project& project) {
  Json json;
  json["findings"] = ArrayOf(checked.findings, [&](const Diagnostics::Finding& finding) -> Json {
    return {{"file", project.NameOf(finding.where.file())},
            {"line", finding.where.line()},
            {"column", finding.where.column()},
            {"isError", finding.is_error},
            {"message", absl::StrReplaceAll(finding.message, {{project.folder().string() + '/', ""}})}};
  });
  if (checked.rig != nullptr) {
    json["rig"]["joints"] = JointsJson(checked.rig->skeleton());
    json["rig"]["morphs"] = ArrayOf(checked.rig->skeleton().morphs(), [](const Morph& morph) { return morph.name; });
    json["rig"]["sockets"] = ArrayOf(checked.rig->info.sockets, [](const Socket& socket) { return socket.name; });
    json["rig"]["clips"] = ArrayOf(checked.rig->clips, [](const RigClip& clip) -> Json {
      return {{"name", clip.name}, {"duration", clip.duration()}, {"frameRate", clip.frame_rate}};
    });
  }
  if (checked.catalog != nullptr) {
    json["types"] = Json::object();
    for (const graph::Symbol& symbol : checked.catalog->Find(checked.file).value()->symbols)
      json["types"][symbol.name] = NameOf(symbol.type);
  }
  return json;
}

Json ModelJson(const RigInfo& rig, const Mesh& mesh) {
  const auto binding_json = [](const Binding& binding) -> Json {
    return {{"joint", binding.joint}, {"inverseBind", MatrixJson(binding.inverse_bind)}};
  };
  const auto on_joint_json = [](const auto& thing) -> Json {
    return {{"name", thing.name}, {"joint", thing.joint}, {"offset", MatrixJson(ToMatrix(thing.offset))}};
  };
  const auto hitbox_json = [&](const Hitbox& hitbox) {
    Json json = on_joint_json(hitbox);
    json["halfExtents"] = TripleJson(hitbox.half_extents);
    json["radius"] = hitbox.radius;
    return json;
  };
  return {{"joints", JointsJson(rig.skeleton)},
          {"bindings", ArrayOf(rig.bindings, binding_json)},
          {"sockets", ArrayOf(rig.sockets, on_joint_json)},
          {"hitboxes", ArrayOf(rig.hitboxes, hitbox_json)},
          {"parts", ArrayOf(mesh.parts, PartJson)},
          {"textures", ArrayOf(mesh.textures, [](const std::string& file) { return absl::Base64Escape(file); })}};
}

Json FrameJson(const DisplayFrame& frame) {
  const auto event_json = [&](const Event& event) -> Json {
    return {{"seconds", std::max(static_cast<double>(event.tick) - 1 + event.fraction, 0.0) / frame.tick_rate},
            {"name", event.name},
            {"kind", NameOf(event.kind)},
            {"phase", NameOf(event.phase)},
            {"source", event.source},
            {"payload", event.payload}};
  };
  // The path is sent relative to the character, so that floats are exact enough however far it is from the origin.
  const auto relative_position = [&](const glm::dvec3& position) {
    return glm::vec3(position - frame.placement.position);
  };
  Json json = {{"tick", frame.tick},
               {"rig", frame.rig != 0 ? std::to_string(frame.rig) : ""},
               {"placement", MatrixJson(ToMatrix(frame.placement))},
               {"joints", PackedBase64(frame.joints)},
               {"morphWeights", PackedBase64(frame.morph_weights)},
               {"hiddenParts", frame.hidden_parts},
               {"rootPath", PackedBase64(frame.root_path, relative_position)},
               {"events", ArrayOf(frame.events, event_json)}};
  if (frame.logic) json["logic"] = LogicJson(*frame.logic);
  return json;
}

}  // namespace posecast::studio
