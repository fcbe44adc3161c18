// Allocates a call's messages in a few large blocks.
#pragma once

#include <google/protobuf/arena.h>

namespace posecast::wire {

// Owns the messages of one call. The messages of a Step call have thousands of submessages, and allocating each on the
// heap would cost more than the tick does.
class MessageArena {
 public:
  // Returns a new, empty message that lives as long as the arena.
  template <typename Message>
  Message& Make() {
#if GOOGLE_PROTOBUF_VERSION < 4'000'000
    return *google::protobuf::Arena::CreateMessage<Message>(&arena_);
#else
    return *google::protobuf::Arena::Create<Message>(&arena_);
#endif
  }

 private:
  static google::protobuf::ArenaOptions InLargeBlocks() {
    google::protobuf::ArenaOptions options;
    options.start_block_size = size_t{8} << 10;
    options.max_block_size = size_t{64} << 10;
    return options;
  }

  google::protobuf::Arena arena_{InLargeBlocks()};
};

}  // namespace posecast::wire
