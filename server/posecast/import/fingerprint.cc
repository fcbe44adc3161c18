#include "posecast/import/fingerprint.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message_lite.h>

#include "posecast/wire/hash.h"

namespace posecast {

uint64_t FingerprintOf(const google::protobuf::MessageLite& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream text(&bytes);
    google::protobuf::io::CodedOutputStream out(&text);
    out.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&out);
  }
  return Digest().AddText(bytes).value();
}

uint64_t FingerprintOf(const Model& model) {
  Digest digest;
  for (const Joint& joint : model.skeleton.joints()) digest.AddText(joint.name).Add(joint.parent);
  for (const ModelClip& clip : model.clips) {
    digest.AddText(clip.name).Add(clip.duration);
    for (const Curve& curve : clip.curves)
      digest.Add(curve.joint)
          .AddBytes(std::as_bytes(std::span(curve.times)))
          .AddBytes(std::as_bytes(std::span(curve.values)));
  }
  return digest.value();
}

}  // namespace posecast
