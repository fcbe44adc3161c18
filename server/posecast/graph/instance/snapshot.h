// Writes a character's graph state to a Protobuf message, and reads it back. Any thread may do either between ticks.
#pragma once

#include <cstdint>

#include <absl/status/statusor.h>

#include "posecast/graph/catalog.h"
#include "posecast/graph/instance/instance.h"

namespace posecast::v1 {
class SavedInstance;
class SavedOperation;
}  // namespace posecast::v1

namespace posecast::graph {

// How a snapshot identifies each field of the state.
enum class FieldKeys : uint8_t {
  kNames,    // Later releases can read the snapshot.
  kIndices,  // The snapshot is smaller, and only a program with the very same fields can read it.
};

// Writes the character's state. Fields that still have their initial value are left out.
void WriteSnapshot(const Instance& instance, FieldKeys keys, v1::SavedInstance& out);

// Reads a character, and finds its programs in the catalog or its archive of earlier versions. The message is
// untrusted, so this rejects any state that the nodes could not run from.
absl::StatusOr<Instance> ReadSnapshot(const v1::SavedInstance& message, const Catalog& catalog, Workspace& workspace);

// Serializes one operation of a recipe.
void Write(const Operation& operation, v1::SavedOperation& out);
// Deserializes one operation without validating it. Use Recipe::IsWellFormed on the whole recipe.
Operation Read(const v1::SavedOperation& message);

}  // namespace posecast::graph
