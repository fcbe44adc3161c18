#include "posecast/studio/answers.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <glm/gtc/type_ptr.hpp>

#include "posecast/authoring/explanation_json.h"
#include "posecast/graph/expression/functions.h"

namespace posecast::studio {
namespace {

template <typename Range, typename Convert>
Json ArrayOf(const Range& range, Convert convert) {
  Json array = Json::array();
  for (const auto& each : range) array.push_back(convert(each));
  return array;
}

// The bytes of what `part` gives for each element.
template <typename Range, typename Part = std::identity>
std::string Packed(const Range& range, Part part = {}) {
  std::string bytes;
  for (const auto& each : range) {
    const auto plain = std::invoke(part, each);
    bytes.append(reinterpret_cast<const char*>(&plain), sizeof(plain));
  }
  return absl::Base64Escape(bytes);
}

Json MatrixJson(const glm::dmat4& matrix) { return ArrayOf(std::span(glm::value_ptr(matrix), 16), std::identity()); }
Json TripleJson(const glm::dvec3& vector) { return {vector.x, vector.y, vector.z}; }

Json JointsJson(const Skeleton& skeleton) {
  return ArrayOf(skeleton.joints(), [](const Joint& joint) -> Json {
    return {{"name", joint.name}, {"parent", joint.parent}, {"hidden", joint.hidden}};
  });
}

Json PartJson(const MeshPart& part) {
  Json json = {{"positions", Packed(part.vertices, &Vertex::position)},
               {"normals", Packed(part.vertices, &Vertex::normal)},
               {"coordinates", Packed(part.vertices, &Vertex::texture_coordinates)},
               {"bindings", Packed(part.vertices, [](const Vertex& vertex) { return glm::vec4(vertex.bindings); })},
               {"weights", Packed(part.vertices, &Vertex::weights)},
               {"indices", Packed(part.indices)},
               {"color", TripleJson(part.base_color)}};
  if (part.texture) json["texture"] = *part.texture;
  return json;
}

Json LogicJson(const Shot::Logic& logic) {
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

Json CheckedJson(const Checked& checked, const Project& project) {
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

Json ShotJson(const Shot& shot) {
  const auto event_json = [&](const Event& event) -> Json {
    return {{"seconds", std::max(static_cast<double>(event.tick) - 1 + event.fraction, 0.0) / shot.tick_rate},
            {"name", event.name},
            {"kind", NameOf(event.kind)},
            {"phase", NameOf(event.phase)},
            {"source", event.source},
            {"payload", event.payload}};
  };
  // From the character, so that floats will do however far out it is.
  const auto nearby = [&](const glm::dvec3& position) { return glm::vec3(position - shot.placement.position); };
  Json json = {{"tick", shot.tick},
               {"rig", shot.rig != 0 ? std::to_string(shot.rig) : ""},
               {"placement", MatrixJson(ToMatrix(shot.placement))},
               {"joints", Packed(shot.joints)},
               {"trail", Packed(shot.trail, nearby)},
               {"events", ArrayOf(shot.events, event_json)}};
  if (shot.logic) json["logic"] = LogicJson(*shot.logic);
  return json;
}

}  // namespace posecast::studio
