#include "posecast/codec/packed.h"

#include "posecast/base/assert.h"

namespace posecast::wire {
namespace {

// Writes an event's weight or fraction. Most are 0 or 1, which take two bits.
void WriteFraction(float share, BitWriter& bits) {
  if (bits.Flag(share == 0 || share == 1)) {
    bits.Flag(share == 1);
  } else {
    bits.Float(share);
  }
}

// Reads a weight or a fraction that WriteFraction wrote.
float ReadFraction(BitReader& bits) { return bits.Flag() ? static_cast<float>(bits.Bits(1)) : bits.Float(); }

}  // namespace

void WriteIds(std::span<const CharacterId> ids, BitWriter& bits) {
  bits.Count(ids.size());
  CharacterId next = 0;
  for (const CharacterId id : ids) {
    POSECAST_ASSERT(id >= next);
    bits.Count(id - next);
    next = id + 1;
  }
}

std::vector<CharacterId> ReadIds(BitReader& bits) {
  std::vector<CharacterId> ids(bits.Length());
  CharacterId next = 0;
  for (CharacterId& id : ids) {
    id = next + bits.CountUpTo(next < UINT64_MAX ? UINT64_MAX - 1 - next : 0);
    next = id + 1;
  }
  return ids;
}

void WriteEvents(std::span<const PackedEvent> events, uint64_t tick, BitWriter& bits) {
  bits.Count(events.size());
  CharacterId before = 0;
  for (const PackedEvent& event : events) {
    POSECAST_ASSERT(event.tick <= tick);
    bits.Count(tick - event.tick);
    bits.Count(bits.Flag(event.character >= before) ? event.character - before : event.character);
    before = event.character;
    bits.Count(event.index);
    bits.Count(event.term);
    bits.Bits(static_cast<uint64_t>(event.phase), 2);
    WriteFraction(event.weight, bits);
    WriteFraction(event.fraction, bits);
    bits.Flag(event.is_view_change);
    bits.Count(event.parent);
  }
}

std::vector<PackedEvent> ReadEvents(uint64_t tick, BitReader& bits) {
  std::vector<PackedEvent> events;
  CharacterId character = 0;
  for (size_t left = bits.Length(); left > 0 && bits.ok(); --left) {
    const uint64_t own_tick = tick - bits.CountUpTo(tick);
    if (!bits.Flag()) character = 0;
    character += bits.Count();
    // The items of a braced list are evaluated in order.
    events.push_back({own_tick, character, static_cast<uint32_t>(bits.Count()), static_cast<uint32_t>(bits.Count()),
                      static_cast<EventPhase>(bits.Bits(2)), ReadFraction(bits), ReadFraction(bits), bits.Flag(),
                      bits.Count()});
  }
  return events;
}

}  // namespace posecast::wire
