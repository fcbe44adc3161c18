// Saves and loads what a world's subscribers need in order to resume in another process: the world's id, its view
// rules, its ejections and its recent events.
#pragma once

#include <functional>
#include <string>

#include <absl/status/status.h>

#include "posecast/stream/stream_context.h"
#include "posecast/stream/viewers/ejections.h"

namespace posecast::v1 {
class SavedBroadcast;
class SavedEjection;
}  // namespace posecast::v1

namespace posecast {

// Copies the state now, and returns a function that serializes the copy. The function may run on any thread, as long as
// `context` lives.
std::function<void(v1::SavedBroadcast&)> SaveBroadcastLater(const StreamContext& context,
                                                            const Ejections& all_ejections);
// Loads the state into a new context, whose world must be at the tick on which it was saved. It fails on malformed
// data.
absl::Status LoadBroadcast(const v1::SavedBroadcast& saved, StreamContext& context, Ejections& ejections);

// Serializes the ejection of the subscriber called `name`.
void WriteEjection(const std::string& name, const Ejections::Ejection& ejection, v1::SavedEjection& out);
// Adds a saved ejection to `ejections`, unless its time is NaN.
void ReadEjection(const v1::SavedEjection& saved, Ejections& ejections);

}  // namespace posecast
