// SIMD kernels that encode quantized values as bits and decode them, with a *triple* (the x, y and z channels of a
// vector or rotation) in each lane. Only the bits themselves are handled one triple at a time. Each channel sends its
// *miss*, or prediction residual, as a BitWriter::Number, which has a unary *head* and a binary *tail*. docs/wire.md
// gives the same format in scalar form, as MoveTriples.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "posecast/codec/triple_kernels.cc"
#include <array>
#include <bit>
#include <utility>

#include <hwy/foreach_target.h>

#include "posecast/codec/channel_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posecast::wire::HWY_NAMESPACE {
namespace {

// A bit set over one group of triples. A group is up to TripleChannels::kGroup consecutive triples.
using TripleSet = uint64_t;

// If a triple's three heads fit in this many bits together, as nearly all do, they are handled as one word. The same
// goes for its three tails.
constexpr int kMaxJoinedBits = 32;
static_assert(TripleChannels::kGroup * kMaxJoinedBits <= 8 * BitWriter::kBorrowedBytes);

// Returns the index of the lowest set bit. `set` must not be empty.
HWY_INLINE int LowestBit(TripleSet set) { return static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero64(set)); }

// An array with an element for each triple of a group.
template <typename T>
using Row = std::array<T, TripleChannels::kGroup>;

// For each triple of a group, either its three heads or its three tails, concatenated.
struct Parts {
  alignas(64) Row<uint32_t> bits;  // The joined bits, which are valid only if their length is at most kMaxJoinedBits.
  alignas(64) Row<int32_t> lengths;
};

// The scratch memory for coding one group of triples.
struct Group {
  // Adds the triples from `lane` on to `awake` and `loud`, given the sum of each one's levels.
  HWY_INLINE void Classify(Ints level, int lane) {
    awake |= SetOf(level > Int(0), lane);
    loud |= SetOf(level > Int(TripleChannels::kQuietLevel), lane);
  }
  // Converts a SIMD mask to a TripleSet. `lane` is the index in the group of the mask's first triple.
  static HWY_INLINE TripleSet SetOf(LaneMask choice, int lane) {
    TripleSet set = 0;
    hn::StoreMaskBits(kInt, choice, reinterpret_cast<uint8_t*>(&set));
    return set << lane;
  }

  alignas(64) std::array<Row<int32_t>, 3> widths;  // Each channel's Channel::width(), by axis and triple.
  alignas(64) std::array<Row<uint32_t>, 3> misses;
  Parts heads;
  Parts tails;
  TripleSet awake = 0;  // The triples whose level is above 0.
  TripleSet loud = 0;   // The triples whose level is above kQuietLevel, which are always sent.
};

// Gather packs the bits of `set` at `positions` side by side, as x86's pext does. Scatter is the reverse, as pdep.
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
HWY_INLINE uint64_t Gather(TripleSet set, TripleSet positions) { return _pext_u64(set, positions); }
HWY_INLINE TripleSet Scatter(uint64_t bits, TripleSet positions) { return _pdep_u64(bits, positions); }
#else
HWY_INLINE uint64_t Gather(TripleSet set, TripleSet positions) {
  uint64_t bits = 0;
  for (int i = 0; positions != 0; positions &= positions - 1) bits |= (set >> LowestBit(positions) & 1) << i++;
  return bits;
}

HWY_INLINE TripleSet Scatter(uint64_t bits, TripleSet positions) {
  TripleSet set = 0;
  for (; positions != 0; positions &= positions - 1, bits >>= 1) set |= (bits & 1) << LowestBit(positions);
  return set;
}
#endif

// A string of bits in each lane, to which more can be appended. Once it is longer than kMaxJoinedBits, only its length
// is right.
struct BitString {
  HWY_INLINE void Add(Words more, Ints more_length) {
    bits = bits | more << AsWords(length & Int(31));
    length = length + more_length;
  }
  // Stores the strings in `parts`, for the triples from `lane` on.
  HWY_INLINE void StoreIn(Parts& parts, int lane) const {
    hn::Store(bits, kWord, &parts.bits[lane]);
    hn::Store(length, kInt, &parts.lengths[lane]);
  }

  Words bits;
  Ints length;
};

// Returns the low `count` bits of `number` in each lane. `count` is taken modulo 32.
HWY_INLINE Words LowBits(Words number, Ints count) {
  return number & ((Word(1) << AsWords(count & Int(31))) - Word(1));
}

// Returns the length of the tail of a Number of width `width`, whose head has `zeros` zeros.
HWY_INLINE Ints TailLength(Ints zeros, Ints width) {
  return width + hn::IfThenZeroElse(zeros < Int(kUnaryLimit), zeros - Int(2));
}

// Writes the heads, or the tails, of the triples in `sent`. Long ones are written a Number at a time by `kWriteOne`.
template <auto kWriteOne>
HWY_INLINE void WriteParts(const Parts& parts, TripleSet sent, const Group& group, BitWriter& bits) {
  BitWriter::Cursor cursor = bits.Borrow();
  for (; sent != 0; sent &= sent - 1) {
    const int lane = LowestBit(sent);
    if (HWY_LIKELY(parts.lengths[lane] <= kMaxJoinedBits)) {
      cursor.Put(parts.bits[lane], parts.lengths[lane]);
      continue;
    }
    bits.Return(cursor);
    for (int axis = 0; axis < 3; ++axis) (bits.*kWriteOne)(group.misses[axis][lane], group.widths[axis][lane]);
    cursor = bits.Borrow();
  }
  bits.Return(cursor);
}

// Advances the kLanes triples from index `first + lane` to `values`, and stores their codes in `group`. Returns the
// triples that differed from their predictions.
HWY_INLINE TripleSet Encode(TripleChannels& triples, int first, int lane, ValueRows values, Group& group) {
  BitString heads{Word(0), Int(0)};
  BitString tails{Word(0), Int(0)};
  Words any_miss = Word(0);
  Ints level = Int(0);
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const int at = axis * triples.stride() + first + lane;
    const Channels channels(triples, at);
    const Words next = AsWords(hn::LoadU(kInt, values.first + axis * values.stride + first + lane));
    const Words difference = next - channels.predicted();
    const Words miss = hn::ShiftLeft<1>(difference) ^ AsWords(hn::BroadcastSignBit(AsInts(difference)));
    const Ints miss_width = BitWidth(miss);
    const Ints width = channels.width();
    const LaneMask is_unary = miss_width - width < Int(std::bit_width(unsigned{kUnaryLimit}));
    const Ints zeros = hn::IfThenElse(is_unary, AsInts(miss >> AsWords(width)), miss_width - width + Int(1));
    heads.Add(Word(1) << AsWords(zeros & Int(31)), zeros + Int(1));
    tails.Add(LowBits(miss, TailLength(zeros, width)), TailLength(zeros, width));
    any_miss = any_miss | miss;
    level = level + channels.level;
    hn::Store(miss, kWord, &group.misses[axis][lane]);
    hn::Store(width, kInt, &group.widths[axis][lane]);
    channels.MoveTo(next, miss_width, triples, at);
  }
  heads.StoreIn(group.heads, lane);
  tails.StoreIn(group.tails, lane);
  group.Classify(level, lane);
  return Group::SetOf(AsInts(any_miss) != Int(0), lane);
}

// Encodes the group that starts at triple `first`. It writes which triples are sent, then their heads, then their
// tails.
HWY_INLINE void WriteGroup(TripleChannels& triples, int first, ValueRows values, BitWriter& bits) {
  Group group;
  TripleSet missed = 0;
  for (int lane = 0; lane < HWY_MIN(TripleChannels::kGroup, triples.size() - first); lane += kLanes)
    missed |= Encode(triples, first, lane, values, group);

  int last = -1;
  for (TripleSet wakes = missed & ~group.awake; wakes != 0; wakes &= wakes - 1) {
    bits.Count(LowestBit(wakes) - last);
    last = LowestBit(wakes);
  }
  bits.Count(0);
  const TripleSet quiet = group.awake & ~group.loud;
  bits.WideBits(Gather(missed, quiet), std::popcount(quiet));
  WriteParts<&BitWriter::Head>(group.heads, missed | group.loud, group, bits);
  WriteParts<&BitWriter::Tail>(group.tails, missed | group.loud, group, bits);
}

// Reads which of `sleepers`, the triples at level 0, are sent in this update. It fails if the list names any other
// triple.
HWY_INLINE TripleSet ReadWakes(TripleSet sleepers, BitReader& bits) {
  TripleSet wakes = 0;
  size_t next = 0;
  for (size_t gap = bits.CountUpTo(TripleChannels::kGroup); gap > 0;
       gap = bits.CountUpTo(TripleChannels::kGroup - next)) {
    next += gap;
    wakes |= TripleSet{1} << (next - 1);
  }
  if ((wakes & ~sleepers) != 0) bits.Fail();
  return wakes & sleepers;
}

// Reads the heads of the triples in `sent` into `group`. Each head ends in a 1, so finding the third set bit is enough
// to find where the next triple starts. Heads longer than kMaxJoinedBits are parsed one by one, and their counts of
// zeros are stored in `misses`.
HWY_INLINE void ReadHeads(TripleSet sent, Group& group, BitReader& bits) {
  while (sent != 0) {
    uint64_t word = bits.Peek();
    int start = 0;
    for (; sent != 0; sent &= sent - 1) {
      const uint64_t from_second = word & (word - 1);
      const uint64_t from_third = from_second & (from_second - 1);
      if (from_third == 0 || LowestBit(from_third) >= start + kMaxJoinedBits) break;
      group.heads.bits[LowestBit(sent)] = static_cast<uint32_t>(word >> start);
      start = LowestBit(from_third) + 1;
      word = from_third & (from_third - 1);
    }
    bits.Skip(start);
    if (start > 0) continue;
    const int lane = LowestBit(sent);
    for (int axis = 0; axis < 3; ++axis) group.misses[axis][lane] = bits.Head(group.widths[axis][lane]);
    sent &= sent - 1;
  }
}

// Parses the concatenated heads of the kLanes triples from `lane` on. It stores each Number's high part in `misses`,
// and the length of its tail in `widths`.
HWY_INLINE void ReadZeros(int lane, Group& group) {
  Words heads = hn::Load(kWord, &group.heads.bits[lane]);
  Ints length = Int(0);
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const Ints found = hn::Max(BitWidth(heads & (Word(0) - heads)) - Int(1), Int(0));
    heads = hn::ShiftRight<1>(heads >> AsWords(found));
    const Ints zeros = found | AsInts(hn::Load(kWord, &group.misses[axis][lane]));
    // Only bytes that no encoder wrote can give a tail of more than 31 bits.
    const Ints tail = hn::Min(TailLength(zeros, hn::Load(kInt, &group.widths[axis][lane])), Int(31));
    const Words high = AsWords(hn::IfThenElse(zeros < Int(kUnaryLimit), zeros, Int(1)));
    hn::Store(high << AsWords(tail), kWord, &group.misses[axis][lane]);
    hn::Store(tail, kInt, &group.widths[axis][lane]);
    length = length + tail;
  }
  hn::Store(length, kInt, &group.tails.lengths[lane]);
}

// Reads the tails of the triples in `sent`. Long tails go straight into `misses`.
HWY_INLINE void ReadTails(TripleSet sent, Group& group, BitReader& bits) {
  size_t ahead = 0;
  for (; sent != 0; sent &= sent - 1) {
    const int lane = LowestBit(sent);
    if (HWY_LIKELY(group.tails.lengths[lane] <= kMaxJoinedBits)) {
      group.tails.bits[lane] = static_cast<uint32_t>(bits.Peek(ahead));
      ahead += group.tails.lengths[lane];
      continue;
    }
    bits.Skip(std::exchange(ahead, 0));
    for (int axis = 0; axis < 3; ++axis) group.misses[axis][lane] |= bits.Bits(group.widths[axis][lane]);
  }
  bits.Skip(ahead);
}

// Reassembles the misses of the kLanes triples from index `first + lane`, from their high parts and tails, and advances
// their channels by those misses.
HWY_INLINE void Decode(const Group& group, int first, int lane, TripleChannels& triples) {
  Words tails = hn::Load(kWord, &group.tails.bits[lane]);
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const Ints length = hn::Load(kInt, &group.widths[axis][lane]);
    const Words miss = hn::Load(kWord, &group.misses[axis][lane]) | LowBits(tails, length);
    tails = tails >> AsWords(length);
    const Words difference = hn::ShiftRight<1>(miss) ^ (Word(0) - (miss & Word(1)));
    const int at = axis * triples.stride() + first + lane;
    const Channels channels(triples, at);
    channels.MoveTo(channels.predicted() + difference, BitWidth(miss), triples, at);
  }
}

// Decodes the group that starts at triple `first`, as WriteGroup wrote it, and advances its channels.
HWY_INLINE void ReadGroup(TripleChannels& triples, int first, BitReader& bits) {
  const int size = HWY_MIN(TripleChannels::kGroup, triples.size() - first);
  Group group;
  for (int lane = 0; lane < size; lane += kLanes) {
    Ints level = Int(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const Channels channels(triples, axis * triples.stride() + first + lane);
      level = level + channels.level;
      hn::Store(channels.width(), kInt, &group.widths[axis][lane]);
      hn::Store(Word(0), kWord, &group.misses[axis][lane]);
    }
    hn::Store(Word(0), kWord, &group.heads.bits[lane]);
    hn::Store(Word(0), kWord, &group.tails.bits[lane]);
    group.Classify(level, lane);
  }

  const TripleSet wakes = ReadWakes(~TripleSet{0} >> (TripleChannels::kGroup - size) & ~group.awake, bits);
  const TripleSet quiet = group.awake & ~group.loud;
  const TripleSet sent = wakes | group.loud | Scatter(bits.WideBits(std::popcount(quiet)), quiet);
  ReadHeads(sent, group, bits);
  for (int lane = 0; lane < size; lane += kLanes) ReadZeros(lane, group);
  ReadTails(sent, group, bits);
  for (int lane = 0; lane < size; lane += kLanes) Decode(group, first, lane, triples);
}

}  // namespace

void EncodeTriples(TripleChannels& triples, ValueRows values, BitWriter& bits) {
  for (int first = 0; first < triples.size(); first += TripleChannels::kGroup) WriteGroup(triples, first, values, bits);
}

void DecodeTriples(TripleChannels& triples, BitReader& bits) {
  for (int first = 0; first < triples.size(); first += TripleChannels::kGroup) ReadGroup(triples, first, bits);
}

}  // namespace posecast::wire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posecast::wire {

HWY_EXPORT(EncodeTriples);
HWY_EXPORT(DecodeTriples);

void EncodeTriples(TripleChannels& triples, ValueRows values, BitWriter& bits) {
  HWY_DYNAMIC_DISPATCH(EncodeTriples)(triples, values, bits);
}

void DecodeTriples(TripleChannels& triples, BitReader& bits) { HWY_DYNAMIC_DISPATCH(DecodeTriples)(triples, bits); }

}  // namespace posecast::wire
#endif
