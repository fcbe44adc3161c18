// Packs a program for a client that predicts a character, and compiles it again from the pack.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/graph/program.h"

namespace posecast::v1 {
class PackedProgram;
}

namespace posecast::graph {

// Returns the id by which a clip's keys are downloaded.
using IdOfClip = absl::FunctionRef<uint64_t(const std::shared_ptr<const Clip>& keys, const Skeleton& skeleton)>;

// Returns a serialized v1::PackedProgram. It has no mesh, and names the clips that the program uses by their ids.
std::string PackProgram(const Program& program, IdOfClip id_of_clip);

// A packed program that has been parsed, and waits for its clips.
class ProgramUnpacker {
 public:
  static absl::StatusOr<ProgramUnpacker> Parse(std::string_view bytes);

  // Returns the ids of the clips that Compile() needs.
  std::vector<uint64_t> clips() const;
  // Compiles the program. `keys` has the bytes of each clip, by its id.
  absl::StatusOr<std::shared_ptr<Program>> Compile(const std::map<uint64_t, std::string>& keys) const;

 private:
  std::shared_ptr<const v1::PackedProgram> message_;
};

}  // namespace posecast::graph
