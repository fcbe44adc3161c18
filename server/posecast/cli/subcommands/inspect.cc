// `posecast inspect`: prints a rig's contents, as human-readable text or as JSON.
#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "posecast/authoring/shape_text.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/loader.h"

namespace posecast::cli {
namespace {

std::string AuthoredEventJson(const AuthoredEvent& event) {
  return fmt::format(R"({{"name": {}, "kind": "{}", "time": {}{}{}{}}})", JsonString(event.name), NameOf(event.kind),
                     event.time, event.end ? fmt::format(R"(, "end": {:.7g})", *event.end) : "",
                     event.payload.empty() ? "" : R"(, "payload": )", event.payload);
}

std::string ClipJson(const RigClip& clip) {
  const ClipInfo info = clip.Describe();
  return fmt::format(
      R"({{"name": {}, "duration": {}, "keys": {}, "bytes": {}, "error": {:.3g}, "events": [{}], "curves": [{}], )"
      R"("root_motion": {}, "loop_start": {:.7g}}})",
      JsonString(clip.name), clip.keys->duration(), clip.keys->key_count(), clip.keys->bytes(), clip.error,
      Joined(info.events, AuthoredEventJson), Joined(info.curves, JsonString), !clip.root.empty(), clip.loop_start);
}

// Returns the name of a retargeting method in JSON, and the words for it in text.
std::pair<std::string_view, std::string_view> NamesOf(Retargeting::Method method) {
  if (method == Retargeting::Method::kHumanoidNames) return {"names", "as a humanoid, by the joints' names"};
  if (method == Retargeting::Method::kHumanoidShape) return {"shape", "as a humanoid, by the skeleton's shape"};
  return {"list", "joint by joint"};
}

// Returns a joint map in the form that a rig file's `retarget` takes.
std::string RetargetingJson(const Retargeting& map) {
  const auto pair = [](const auto& joints) { return JsonString(joints.first) + ": " + JsonString(joints.second); };
  return fmt::format(R"({{"files": [{}], "method": "{}", "joints": {{{}}}, "unused": [{}], "unmoved": [{}]}})",
                     Joined(map.files, JsonString), NamesOf(map.method).first, Joined(map.joints, pair),
                     Joined(map.unused, JsonString), Joined(map.unmoved, JsonString));
}

// Prints the rig's joints, clips, masks, sockets, joint maps, morph targets and parts as one line of JSON.
void PrintJson(const Rig& rig) {
  std::vector<Joint> joints;
  std::ranges::remove_copy(rig.skeleton().joints(), std::back_inserter(joints), true, &Joint::hidden);
  const auto name = [](const auto& thing) { return JsonString(thing.name); };
  const auto key = [](const auto& entry) { return JsonString(entry.first); };
  fmt::print(
      "{{\"joints\": [{}], \"clips\": [{}], \"masks\": [{}], \"sockets\": [{}], "
      "\"retargeted\": [{}], \"morphs\": [{}], \"parts\": [{}]}}\n",
      Joined(joints, name), Joined(rig.clips, ClipJson), Joined(rig.masks, key), Joined(rig.info.sockets, name),
      Joined(rig.retargetings, RetargetingJson), Joined(rig.skeleton().morphs(), name), Joined(rig.info.parts, name));
}

// Prints the descendants of the joint `parent` as a tree, with their sockets.
void PrintBranch(const Rig& rig, int parent, const std::string& indent) {
  std::vector<int> children;
  for (int joint = parent + 1; joint < rig.skeleton().size(); ++joint) {
    if (rig.skeleton()[joint].parent == parent) children.push_back(joint);
  }
  for (const int child : children) {
    const Joint& joint = rig.skeleton()[child];
    std::string notes = joint.hidden ? "  (not a joint in the model)" : "";
    for (const Socket& socket : rig.info.sockets) {
      if (socket.joint == child) notes += "  socket " + Quoted(socket.name);
    }
    const bool is_top = parent == kNoJoint;
    const bool is_last = child == children.back();
    fmt::print("{}{}{}{}\n", indent, is_top ? "" : (is_last ? "└ " : "├ "), Printable(joint.name), notes);
    PrintBranch(rig, child, indent + (is_top ? "" : (is_last ? "  " : "│ ")));
  }
}

// Prints a table of the clips, with each one's duration, size, compression error and root motion.
void PrintClips(const Rig& rig) {
  size_t width = 4;
  size_t bytes = 0;
  double worst = 0;
  for (const RigClip& clip : rig.clips) {
    width = std::max(width, Printable(clip.name).size());
    bytes += clip.keys->bytes();
    worst = std::max(worst, clip.error);
  }
  fmt::print("\nClips: {}, stored in {:.0f} KB within {:.2f} mm of the source\n", rig.clips.size(), bytes / 1e3,
             1000 * worst);
  if (rig.clips.empty()) return;
  fmt::print("  {:{}}  seconds   keys       KB  error mm  events  markers  root motion\n", "name", width);
  for (const RigClip& clip : rig.clips) {
    const Motion motion = clip.root.empty() ? Motion() : clip.root.Between(0, clip.duration());
    const std::string travel =
        fmt::format("  {:.2f} m, {:.0f} degrees", std::hypot(motion.x, motion.z), glm::degrees(motion.turn));
    fmt::print("  {:{}}  {:7.3f}  {:5}  {:7.1f}  {:8.3f}  {:6}  {:7}{}{}\n", Printable(clip.name), width,
               clip.duration(), clip.keys->key_count(), clip.keys->bytes() / 1e3, 1000 * clip.error, clip.events.size(),
               clip.markers.size(), clip.root.empty() ? "" : travel,
               clip.loop_start > 0 ? fmt::format("  (loops from {:.3f} s)", clip.loop_start) : "");
  }
}

// Prints a table of which joint of the files moves each joint of the model, and then the joints that are left out.
void PrintRetargeting(const Retargeting& map) {
  size_t width = 5;
  for (const auto& [joint, source] : map.joints) width = std::max(width, Printable(joint).size());
  fmt::print("\nRetargeted {}: {}\n  {:{}}  moved by\n", NamesOf(map.method).second, Joined(map.files, Printable),
             "joint", width);
  for (const auto& [joint, source] : map.joints)
    fmt::print("  {:{}}  {}\n", Printable(joint), width, Printable(source));
  if (!map.unused.empty()) fmt::print("  The source's joints that are left out: {}\n", Joined(map.unused, Printable));
  if (!map.unmoved.empty())
    fmt::print("  The model's joints that only go along with others: {}\n", Joined(map.unmoved, Printable));
}

void PrintEvents(const ClipInfo& clip) {
  if (clip.events.empty() && clip.curves.empty()) return;
  fmt::print("\nEvents of {}\n", Printable(clip.name));
  for (const auto& [name, kind, time, end, payload] : clip.events) {
    const std::string when = fmt::format("{:.3f}{}", time, end ? fmt::format(" to {:.3f}", *end) : "");
    fmt::print("  {:16} {:7} {}{}{}\n", when, NameOf(kind), Printable(name), payload.empty() ? "" : " ",
               Printable(payload));
  }
  for (const std::string& curve : clip.curves) fmt::print("  {:16} {:7} {}\n", "", "curve", Printable(curve));
}

// Prints the sockets and hitboxes, in the form that a rig file takes.
void PrintShapes(const Rig& rig) {
  const std::vector<JointScale> units = JointUnitsOf(rig);
  if (!rig.info.sockets.empty()) fmt::print("\nSockets, in metres\n");
  for (const Socket& socket : rig.info.sockets)
    fmt::print("  {}\n", Printable(authoring::SocketText(rig.skeleton(), socket, units[socket.joint])));
  if (rig.info.hitboxes.empty()) return;
  fmt::print("\nHitboxes: {}\n",
             Joined(rig.info.hitboxes, [](const Hitbox& hitbox) { return Printable(hitbox.name); }));
  for (const Hitbox& hitbox : rig.info.hitboxes)
    fmt::print("  {}\n", Printable(authoring::HitboxText(rig.skeleton(), hitbox, units[hitbox.joint])));
}

// Prints a table of the ragdoll's bodies, with each one's mass, parent and range of motion.
void PrintRagdoll(const Rig& rig) {
  if (rig.ragdoll.empty()) return;
  const auto name_of = [&](const RagdollBody& body) { return Printable(rig.skeleton()[body.shape.joint].name); };
  size_t width = 10;
  for (const RagdollBody& body : rig.ragdoll) width = std::max(width, name_of(body).size());
  fmt::print("\nRagdoll: {} bodies\n  {:{}}      kg  {:{}}  degrees that it can bend, sway and twist\n",
             rig.ragdoll.size(), "joint", width, "hangs from", width);
  for (const RagdollBody& body : rig.ragdoll) {
    fmt::print("  {:{}}  {:6.1f}", name_of(body), width, body.mass);
    const glm::dvec3 range = glm::degrees(body.limits.most - body.limits.least);
    if (body.parent != kNoBody)
      fmt::print("  {:{}}  {:3.0f} {:3.0f} {:3.0f}", name_of(rig.ragdoll[body.parent]), width, range.z, range.y,
                 range.x);
    fmt::print("\n");
  }
}

// Prints the whole rig as human-readable text.
void PrintReadable(const Rig& rig) {
  fmt::print("Joints: {}\n", std::ranges::count(rig.skeleton().joints(), false, &Joint::hidden));
  PrintBranch(rig, kNoJoint, "  ");
  PrintClips(rig);
  std::ranges::for_each(rig.retargetings, PrintRetargeting);
  for (const RigClip& clip : rig.clips) PrintEvents(clip.Describe());

  const auto key = [](const auto& entry) { return Printable(entry.first); };
  if (!rig.masks.empty()) fmt::print("\nMasks: {}\n", Joined(rig.masks, key));
  PrintShapes(rig);
  PrintRagdoll(rig);

  size_t vertices = 0;
  size_t corners = 0;
  for (const MeshPart& part : rig.mesh.parts) {
    vertices += part.vertices.size();
    corners += part.indices.size();
  }
  fmt::print("\nMesh: {} triangles, {} vertices\n", corners / 3, vertices);
  const auto part_text = [](const PartInfo& part) { return Printable(part.name) + (part.hidden ? " (hidden)" : ""); };
  if (!rig.info.parts.empty()) fmt::print("  Parts: {}\n", Joined(rig.info.parts, part_text));
  const auto morph_text = [](const Morph& morph) { return Printable(morph.name); };
  if (!rig.skeleton().morphs().empty())
    fmt::print("  Morph targets: {}\n", Joined(rig.skeleton().morphs(), morph_text));
}

}  // namespace

int Inspect(const std::string& rig, bool as_json) {
  Diagnostics diagnostics = MakeProgressDiagnostics();
  if (const std::shared_ptr<const Rig> loaded = Loader().LoadRig(rig, diagnostics)) {
    as_json ? PrintJson(*loaded) : PrintReadable(*loaded);
  }
  return PrintDiagnostics(diagnostics);
}

}  // namespace posecast::cli
