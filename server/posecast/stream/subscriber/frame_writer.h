// Assembles the bytes of one subscriber's frames, from characters that have been encoded for all subscribers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "posecast/stream/stream_context.h"
#include "posecast/stream/subscriber/budget.h"
#include "posecast/stream/visibility/view.h"
#include "posecast/wire/frame.h"

namespace posecast {

// An event that a frame is to carry.
struct OutgoingEvent {
  uint64_t tick;
  WorldEvent event;
  bool is_view_change;  // Whether it only begins or ends a window as its character enters or leaves the view.
};

// What one frame is to carry, besides the characters in view.
struct FramePlan {
  std::vector<CharacterId> owned;      // The characters whose whole state is sent.
  std::vector<VisibleCharacter> left;  // The characters that have left the view since the last frame.
  std::vector<OutgoingEvent> events;
  std::optional<MissedTicks> missed;
};

// Writes the frames of one stream, and remembers which definitions that stream has had. A frame is made of pieces that
// are each a serialized v1::Frame, since joining such bytes merges the messages.
class FrameWriter {
 public:
  // `interval` is the number of ticks from one frame to the next.
  FrameWriter(StreamContext& context, Encoding encoding, uint32_t interval)
      : context_(context), encoding_(encoding), interval_(interval) {}

  // Returns the frame of the world's present tick, whose wanted characters must have been encoded. It notes in
  // `characters` what has been sent of each, pays for the frame out of `budget`, and adds to `work` in the units of
  // Subscriber::work().
  std::string Write(const FramePlan& plan, std::span<VisibleCharacter> characters, Budget& budget, double& work);

 private:
  // Returns the fields that all encodings have: the tick, the opening, missed ticks and owned characters.
  std::string Header(const FramePlan& plan);
  // These two append the characters and the events to `frame`.
  void WritePlain(const FramePlan& plan, std::span<const VisibleCharacter> characters, Budget& budget, double& work,
                  std::string& frame);
  void WritePacked(const FramePlan& plan, std::span<VisibleCharacter> characters, Budget& budget, double& work,
                   std::string& frame);

  StreamContext& context_;
  Encoding encoding_;
  uint32_t interval_;
  bool has_opened_ = false;  // Whether a frame with the stream's opening has been written.
  SentDefinitions sent_;
};

}  // namespace posecast
