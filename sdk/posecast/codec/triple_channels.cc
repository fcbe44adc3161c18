#include "posecast/codec/triple_channels.h"

#include <utility>

#include "posecast/base/assert.h"

namespace posecast::wire {

// The memory has six rows of values and velocities, and three rows of one-byte levels, which fit in a seventh.
TripleChannels::TripleChannels(int size)
    : size_(size), stride_(internal::RowStride(size)), lines_(7 * stride_ / internal::kMaxLanes) {}

Channel TripleChannels::Get(int triple, int axis) const {
  const int at = axis * stride_ + triple;
  return {values()[at], velocities()[at], levels()[at]};
}

void TripleChannels::Set(int triple, int axis, const Channel& channel) {
  const int at = axis * stride_ + triple;
  values()[at] = channel.value();
  velocities()[at] = channel.velocity();
  levels()[at] = static_cast<uint8_t>(channel.level());
}

void TripleChannels::Insert(int before, int count) {
  POSECAST_ASSERT(before >= 0 && before <= size_ && count >= 0);
  if (size_ + count > stride_) {
    const TripleChannels old = std::exchange(*this, TripleChannels(size_ + count));
    size_ = old.size_;
    for (int axis = 0; axis < 3; ++axis) {
      for (int triple = 0; triple < size_; ++triple) Set(triple, axis, old.Get(triple, axis));
    }
  }
  size_ += count;
  for (int axis = 0; axis < 3; ++axis) {
    for (int triple = size_ - 1; triple >= before; --triple)
      Set(triple, axis, triple < before + count ? Channel() : Get(triple - count, axis));
  }
}

void TripleChannels::WriteState(BitWriter& bits) const {
  for (int triple = 0; triple < size_; ++triple) {
    const std::array channels = {Get(triple, 0), Get(triple, 1), Get(triple, 2)};
    if (bits.Flag(channels == std::array<Channel, 3>{})) continue;
    for (const Channel& channel : channels) channel.WriteState(bits);
  }
}

void TripleChannels::ReadState(BitReader& bits) {
  for (int triple = 0; triple < size_; ++triple) {
    const bool is_zero = bits.Flag();
    for (int axis = 0; axis < 3; ++axis) {
      Channel channel;
      if (!is_zero) channel.ReadState(bits);
      Set(triple, axis, channel);
    }
  }
}

}  // namespace posecast::wire
