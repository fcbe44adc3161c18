// Lays one part of a rig file over another, as a rig does over the rig that it extends.
#pragma once

#include "posecast/diagnostics/source.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace posecast {

// Replaces each field of `base` that the file gives in `changes`, even as false or empty, and keeps the others. The two
// must be of one type. `written` has the positions of `changes`, and `base_source` is updated to match the result.
void Overlay(const google::protobuf::Message& changes, const Source& written, google::protobuf::Message& base,
             Source& base_source);

}  // namespace posecast
