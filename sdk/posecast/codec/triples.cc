#include "posecast/codec/triples.h"

#include <utility>

namespace posecast::wire {

// Six rows of numbers, and three of bytes, which fit in a seventh.
Triples::Triples(int size)
    : size_(size), stride_(internal::RowStride(size)), lines_(7 * stride_ / internal::kMaxLanes) {}

Channel Triples::Get(int triple, int axis) const {
  const int at = axis * stride_ + triple;
  return {values()[at], velocities()[at], levels()[at]};
}

void Triples::Set(int triple, int axis, const Channel& channel) {
  const int at = axis * stride_ + triple;
  values()[at] = channel.value();
  velocities()[at] = channel.velocity();
  levels()[at] = static_cast<uint8_t>(channel.level());
}

void Triples::Insert(int before, int count) {
  if (size_ + count > stride_) {
    const Triples old = std::exchange(*this, Triples(size_ + count));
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

void Triples::WriteState(BitWriter& bits) const {
  for (int triple = 0; triple < size_; ++triple) {
    const std::array channels = {Get(triple, 0), Get(triple, 1), Get(triple, 2)};
    if (bits.Flag(channels == std::array<Channel, 3>{})) continue;
    for (const Channel& channel : channels) channel.WriteState(bits);
  }
}

void Triples::ReadState(BitReader& bits) {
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
