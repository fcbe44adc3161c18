#include "posecast/import/fingerprint.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message_lite.h>

#include "posecast/base/hash.h"

namespace posecast {

uint64_t FingerprintOf(const google::protobuf::MessageLite& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream text(&bytes);
    google::protobuf::io::CodedOutputStream out(&text);
    out.SetSerializationDeterministic(true);
    std::ignore = message.SerializeToCodedStream(&out);
  }
  return Digest().AddText(bytes).value();
}

uint64_t FingerprintOf(const Rig& rig) {
  Digest digest;
  const auto add = [&](const auto& list) { digest.AddBytes(std::as_bytes(std::span(list))); };
  for (const Joint& joint : rig.skeleton().joints()) digest.AddText(joint.name).Add(joint.parent).Add(joint.rest);
  for (const RigClip& clip : rig.clips) {
    const Clip& keys = *clip.keys;
    digest.AddText(clip.name);
    for (size_t key = 0; key < keys.key_count(); ++key) digest.Add(keys.KeyTime(key));
    for (int joint = 0; joint < rig.skeleton().size(); ++joint) digest.Add(keys.Key(rig.skeleton(), 0, joint));
    add(keys.rotations().numbers);
    add(keys.translations().numbers);
    add(keys.scales().numbers);
    add(clip.root.samples());
    if (clip.loop_start > 0) digest.Add(clip.loop_start);
  }
  return digest.value();
}

}  // namespace posecast
