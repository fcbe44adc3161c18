// Assembles the bytes of one subscriber's frames, from characters that have been encoded for all subscribers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "posecast/codec/slice.h"
#include "posecast/stream/stream_context.h"
#include "posecast/stream/subscriber/budget.h"
#include "posecast/stream/visibility/view.h"
#include "posecast/wire/frame.h"

namespace posecast {

// An event that a frame is to carry.
struct OutgoingEvent {
  uint64_t tick;
  WorldEvent event;
  // True for a window's begin or end that is synthesized as its character enters or leaves the view.
  bool is_view_change;
};

// What one frame is to carry, besides the characters in view.
struct FramePlan {
  std::vector<CharacterId> owned;      // The characters whose snapshots are sent, for prediction.
  std::vector<VisibleCharacter> left;  // The characters that have left the view since the last frame.
  std::vector<OutgoingEvent> events;
  std::optional<MissedTicks> missed;  // The ticks whose events cannot be delivered, if any.
};

// Serializes the frames of one stream, and remembers which definitions the stream has been sent. It builds a frame by
// concatenating serialized v1::Frame messages, which protobuf merges when it parses them.
class FrameWriter {
 public:
  // `interval` is the number of ticks from one frame to the next.
  FrameWriter(StreamContext& context, const Subscription& subscription, uint32_t interval)
      : context_(context),
        encoding_(subscription.encoding),
        is_sliced_(subscription.sliced && encoding_ != Encoding::kPlain),
        interval_(interval) {}

  // Returns the serialized frame for the world's current tick. The characters that are due must have been encoded. It
  // also records in `characters` what was sent of each, charges the frame to `budget`, and adds the effort to `work`,
  // in the units of Subscriber::work().
  std::string Write(const FramePlan& plan, std::span<VisibleCharacter> characters, Budget& budget, double& work);

 private:
  // Serializes the fields that all encodings share: the tick, the missed ticks, the owned characters and, in the first
  // frame, the stream's opening (its world id, tick rate and interval).
  std::string Header(const FramePlan& plan);
  // Appends the characters and the events to `frame` as ordinary protobuf messages.
  void WritePlain(const FramePlan& plan, std::span<const VisibleCharacter> characters, Budget& budget, double& work,
                  std::string& frame);
  // Appends the characters and the events to `frame` in bit-packed form, with the definitions of any new terms.
  void WritePacked(const FramePlan& plan, std::span<VisibleCharacter> characters, Budget& budget, double& work,
                   std::string& frame);
  // Writes who has left the view, who has entered it, and the events. It appends their new terms to `frame`.
  void WriteViewAndEvents(const FramePlan& plan, std::span<const VisibleCharacter> characters, wire::BitWriter& bits,
                          std::string& frame);
  // Appends the character's key or updates to `records`, and their new terms to `frame`. Returns the record, without
  // its bytes. Its entry is kNothing if the character has no news.
  wire::SliceRecord WriteRecord(VisibleCharacter& visible, double& work, std::string& records, std::string& frame);

  StreamContext& context_;
  Encoding encoding_;
  bool is_sliced_;
  uint32_t interval_;
  bool has_opened_ = false;  // Whether a frame with the stream's opening has been written.
  SentDefinitions sent_;
  uint64_t defined_on_ = 0;  // The tick of the last frame that defined a term.
};

}  // namespace posecast
