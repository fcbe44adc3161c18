#include "posecast/wire/internal/channel.h"

namespace posecast::wire {
namespace {

// Up to this level, a triple is so often as predicted that one bit says so. At 0 it is asleep, and costs none.
constexpr int kQuietLevel = 9;

using Misses = std::array<uint32_t, 3>;

Misses MissesOf(const Triple& triple, const glm::ivec3& value) {
  return {triple.channels[0].MissOf(value.x), triple.channels[1].MissOf(value.y), triple.channels[2].MissOf(value.z)};
}

// Whether that has brought it to 0.
bool CountDown(uint64_t& count) {
  if (count == 0) return false;
  return --count == 0;
}

// How many sleep on before the next one wakes, plus 1; or 0 if none does.
uint64_t NextToWake(std::span<const Triple> triples, std::span<const glm::ivec3> values, size_t from) {
  uint64_t sleepers = 1;
  for (size_t i = from; i < triples.size(); ++i) {
    if (triples[i].level() != 0) continue;
    if (triples[i].predicted() != values[i]) return sleepers;
    ++sleepers;
  }
  return 0;
}

}  // namespace

void WriteTriples(std::span<Triple> triples, std::span<const glm::ivec3> values, BitWriter& bits) {
  uint64_t wakes_in = NextToWake(triples, values, 0);
  bits.Count(wakes_in);
  for (size_t i = 0; i < triples.size(); ++i) {
    Triple& triple = triples[i];
    const int level = triple.level();
    const bool wakes = level == 0 && CountDown(wakes_in);
    if (!wakes && triple.is_idle()) continue;

    const Misses misses = MissesOf(triple, values[i]);
    const bool is_sent = level == 0 ? wakes : level > kQuietLevel || bits.Flag(misses != Misses{});
    for (int axis = 0; axis < 3; ++axis) {
      if (is_sent) bits.Number(misses[axis], triple.channels[axis].width());
      triple.channels[axis].Move(misses[axis]);
    }
    if (wakes) bits.Count(wakes_in = NextToWake(triples, values, i + 1));
  }
}

void ReadTriples(std::span<Triple> triples, BitReader& bits) {
  uint64_t wakes_in = bits.Count();
  for (Triple& triple : triples) {
    const int level = triple.level();
    const bool wakes = level == 0 && CountDown(wakes_in);
    if (!wakes && triple.is_idle()) continue;

    const bool is_sent = level == 0 ? wakes : level > kQuietLevel || bits.Flag();
    for (Channel& channel : triple.channels) channel.Move(is_sent ? bits.Number(channel.width()) : 0);
    if (wakes) wakes_in = bits.Count();
  }
}

void WriteStates(std::span<const Triple> triples, BitWriter& bits) {
  for (const Triple& triple : triples) {
    if (bits.Flag(triple.is_idle() && triple.value() == glm::ivec3(0))) continue;
    for (const Channel& channel : triple.channels) channel.WriteState(bits);
  }
}

void ReadStates(std::span<Triple> triples, BitReader& bits) {
  for (Triple& triple : triples) {
    triple = {};
    if (bits.Flag()) continue;
    for (Channel& channel : triple.channels) channel.ReadState(bits);
  }
}

}  // namespace posecast::wire
