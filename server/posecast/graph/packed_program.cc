#include "posecast/graph/packed_program.h"

#include <algorithm>
#include <set>
#include <utility>

#include <google/protobuf/io/coded_stream.h>

#include "posecast/base/status_macros.h"
#include "posecast/graph/compile/compiler.h"
#include "posecast/rig/packed_rig.h"
#include "posecast/v1/program.pb.h"

namespace posecast::graph {
namespace {

// How deeply a packed program's messages may be nested. A graph's JSON has at most 512 levels, and each makes up to
// two.
constexpr int kDeepestMessage = 1100;

absl::Status MalformedProgram() { return absl::DataLossError("a downloaded graph is malformed"); }

void PackUsedPartOfRig(const Rig& whole, const Program& program, IdOfClip id_of_clip, v1::PackedProgram::Rig& out) {
  Rig rig = whole;
  rig.mesh = {};
  if (program.player == nullptr)
    std::erase_if(rig.clips, [&](const RigClip& clip) { return !program.clip_names.contains(clip.name); });
  PackRig(rig, *out.mutable_rig());
  for (v1::PackedClip& clip : *out.mutable_rig()->mutable_clips()) clip.clear_keys();
  for (const RigClip& clip : rig.clips) out.add_clips(id_of_clip(clip.keys, rig.skeleton()));
}

absl::StatusOr<std::shared_ptr<const Rig>> UnpackWithKeys(const v1::PackedProgram::Rig& message,
                                                          const std::map<uint64_t, std::string>& keys) {
  v1::PackedRig whole = message.rig();
  if (whole.clips_size() != message.clips_size()) return MalformedProgram();
  for (int i = 0; i < whole.clips_size(); ++i) whole.mutable_clips(i)->set_keys(keys.at(message.clips(i)));
  POSECAST_ASSIGN(const std::shared_ptr<const Rig> unpacked, UnpackRig(whole));
  // A rig's id is a hash that covers its mesh. The download has no mesh, so the rig takes the id that the server sent.
  auto rig = std::make_shared<Rig>(*unpacked);
  rig->info.id = rig->info.content_id = whole.info().id();
  return rig;
}

}  // namespace

std::string PackProgram(const Program& program, IdOfClip id_of_clip) {
  v1::PackedProgram message;
  message.set_name(program.name);
  message.set_variation(program.variation);
  message.set_rig_name(program.rig->info.name);
  message.set_body(program.body);
  message.set_replaced_rig(program.replaced_rig);
  std::map<const Rig*, uint32_t> rig_indices;
  const auto index_of = [&](const Rig& rig) {
    const auto [entry, is_new] = rig_indices.try_emplace(&rig, message.rigs_size());
    if (is_new) PackUsedPartOfRig(rig, program, id_of_clip, *message.add_rigs());
    return entry->second;
  };
  index_of(*program.rig);
  for (const ProgramSource& source : program.sources) {
    v1::PackedProgram::Source& out = *message.add_sources();
    *out.mutable_graph() = *source.graph;
    out.set_rig(index_of(*source.rig));
    out.set_assets(source.assets);
    out.mutable_children()->insert(source.children.begin(), source.children.end());
  }
  return message.SerializeAsString();
}

absl::StatusOr<ProgramUnpacker> ProgramUnpacker::Parse(std::string_view bytes) {
  const auto message = std::make_shared<v1::PackedProgram>();
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                                            static_cast<int>(std::min<size_t>(bytes.size(), INT32_MAX)));
  in.SetRecursionLimit(kDeepestMessage);
  if (!message->ParseFromCodedStream(&in) || message->rigs().empty()) return MalformedProgram();
  for (const v1::PackedProgram::Source& source : message->sources()) {
    if (std::cmp_greater_equal(source.rig(), message->rigs_size())) return MalformedProgram();
    for (const auto& child : source.children()) {
      if (std::cmp_greater_equal(child.second, message->sources_size())) return MalformedProgram();
    }
  }
  ProgramUnpacker unpacker;
  unpacker.message_ = message;
  return unpacker;
}

std::vector<uint64_t> ProgramUnpacker::clips() const {
  std::set<uint64_t> ids;
  for (const v1::PackedProgram::Rig& rig : message_->rigs()) ids.insert(rig.clips().begin(), rig.clips().end());
  return {ids.begin(), ids.end()};
}

absl::StatusOr<std::shared_ptr<Program>> ProgramUnpacker::Compile(const std::map<uint64_t, std::string>& keys) const {
  std::vector<std::shared_ptr<const Rig>> rigs;
  for (const v1::PackedProgram::Rig& rig : message_->rigs()) {
    POSECAST_ASSIGN(rigs.emplace_back(), UnpackWithKeys(rig, keys));
  }
  rigs.front() = WithName(rigs.front(), message_->rig_name());
  if (message_->sources().empty()) return CompilePlayer(message_->name(), rigs.front());

  ProgramOrigin origin{message_->name(),     message_->variation(), {},
                       message_->rig_name(), message_->body(),      message_->replaced_rig()};
  for (const v1::PackedProgram::Source& source : message_->sources()) {
    origin.sources.push_back({std::shared_ptr<const v1::Graph>(message_, &source.graph()),
                              rigs[source.rig()],
                              source.assets(),
                              {source.children().begin(), source.children().end()}});
  }
  absl::StatusOr<std::shared_ptr<Program>> program = Recompile(origin, nullptr);
  if (program.ok()) return program;
  return absl::FailedPreconditionError("this release cannot compile the server's graph: " +
                                       std::string(program.status().message()));
}

}  // namespace posecast::graph
