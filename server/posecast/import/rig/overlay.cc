#include "posecast/import/rig/overlay.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

namespace posecast {

void Overlay(const google::protobuf::Message& changes, const Source& written, google::protobuf::Message& base,
             Source& base_source) {
  Source merged = written;
  for (int i = 0; i < base.GetDescriptor()->field_count(); ++i) {
    const google::protobuf::FieldDescriptor* field = base.GetDescriptor()->field(i);
    if (written.Has(field->name())) {
      base.GetReflection()->ClearField(&base, field);
    } else if (base_source.Has(field->name())) {
      merged = merged.With(field->name(), base_source[field->name()]);
    }
  }
  base.MergeFrom(changes);
  base_source = std::move(merged);
}

}  // namespace posecast
