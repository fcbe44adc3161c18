// Makes the clips of other files play on a rig's model: as they are if the skeleton is the same, and otherwise by
// retargeting them.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/retarget/retargeter.h"

namespace posecast {

namespace v1 {
class Rig;
}

// A callback that receives each file or folder before it is read. Returning an error forbids reading that path.
using ReadCallback = absl::FunctionRef<absl::Status(const std::filesystem::path&)>;

// Adapts files for one rig, by the rules in its `retarget`. Many files often share a skeleton, so it holds back what it
// has to say of them, and Report says each thing once.
class ClipAdapter {
 public:
  // All the arguments but `on_read` must outlive the adapter.
  ClipAdapter(const v1::Rig& message, const Source& source, const std::filesystem::path& rig_file, Model& model,
              ReadCallback on_read, Diagnostics& diagnostics);

  // Returns the clips of `other`, which was read from `file`, as clips of the model. Returns none after an error.
  // `where` is the place in the rig file that names `file`.
  std::vector<ModelClip> Adapt(Model other, const std::filesystem::path& file, const Source& where);

  // Returns false if the two skeletons have nothing in common, and the rig says nothing of their joints.
  bool CanAdapt(const Model& other, const std::filesystem::path& file);

  // Matches the skeleton of `other` to the model's, by the rules that cover `file`. Returns nothing after an error.
  std::optional<Retargeter> Match(Model other, const std::filesystem::path& file, const Source& where);

  // Reports the errors and doubts of all the files, and any rule that covered none of them.
  void Report();

 private:
  // Something to say about one or more files.
  struct Finding {
    Source where;
    bool is_error;
    std::string message;
    std::vector<std::string> files;
  };

  // Returns the indices of the rules that cover `file`.
  std::vector<int> RulesFor(const std::filesystem::path& file);
  void Note(const Source& where, bool is_error, std::string_view message, const std::filesystem::path& file);
  // Adds the retargeter's joint map to the model's list of them.
  void Record(const Retargeter& retargeter, const std::filesystem::path& file);

  const v1::Rig& message_;
  const Source& source_;
  const std::filesystem::path& rig_file_;
  Model& model_;
  Diagnostics& diagnostics_;
  std::vector<std::set<std::filesystem::path>> rule_files_;  // The canonical paths that each rule names.
  std::set<int> used_rules_;
  std::vector<Finding> findings_;
};

}  // namespace posecast
