// From values to bits and back, with a triple in each lane. Only the bits themselves are dealt with one by one.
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

// A bit for each triple of a group.
using Set = uint64_t;

// Nearly all triples' three heads fit in this many bits, and are dealt with at once. So do their tails.
constexpr int kShort = 32;
static_assert(Triples::kGroup * kShort <= 8 * BitWriter::kBorrowedBytes);

HWY_INLINE int First(Set set) { return static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero64(set)); }

template <typename T>
using Row = std::array<T, Triples::kGroup>;

// The heads, or the tails, of each triple's Numbers.
struct Parts {
  alignas(64) Row<uint32_t> bits;  // If they are short.
  alignas(64) Row<int32_t> lengths;
};

struct Group {
  HWY_INLINE void Sort(Ints level, int lane) {
    awake |= SetOf(level > Int(0), lane);
    loud |= SetOf(level > Int(Triples::kQuietLevel), lane);
  }
  static HWY_INLINE Set SetOf(Choice choice, int lane) {
    Set set = 0;
    hn::StoreMaskBits(kInt, choice, reinterpret_cast<uint8_t*>(&set));
    return set << lane;
  }

  alignas(64) std::array<Row<int32_t>, 3> widths;
  alignas(64) std::array<Row<uint32_t>, 3> misses;
  Parts heads;
  Parts tails;
  Set awake = 0;
  Set loud = 0;
};

// The bits of `set` at the members of `places`, side by side; and the reverse.
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
HWY_INLINE uint64_t Gather(Set set, Set places) { return _pext_u64(set, places); }
HWY_INLINE Set Scatter(uint64_t bits, Set places) { return _pdep_u64(bits, places); }
#else
HWY_INLINE uint64_t Gather(Set set, Set places) {
  uint64_t bits = 0;
  for (int i = 0; places != 0; places &= places - 1) bits |= (set >> First(places) & 1) << i++;
  return bits;
}

HWY_INLINE Set Scatter(uint64_t bits, Set places) {
  Set set = 0;
  for (; places != 0; places &= places - 1, bits >>= 1) set |= (bits & 1) << First(places);
  return set;
}
#endif

// Bits that are joined in each lane. Only the length is right once that is not short.
struct Joined {
  HWY_INLINE void Add(Words more, Ints more_length) {
    bits = bits | more << AsWords(length & Int(31));
    length = length + more_length;
  }
  HWY_INLINE void StoreIn(Parts& parts, int lane) const {
    hn::Store(bits, kWord, &parts.bits[lane]);
    hn::Store(length, kInt, &parts.lengths[lane]);
  }

  Words bits;
  Ints length;
};

HWY_INLINE Words LowBits(Words number, Ints count) {
  return number & ((Word(1) << AsWords(count & Int(31))) - Word(1));
}

// Of a Number whose head has that many zeros.
HWY_INLINE Ints TailLength(Ints zeros, Ints width) {
  return width + hn::IfThenZeroElse(zeros < Int(kUnaryLimit), zeros - Int(2));
}

template <auto kWriteOne>
HWY_INLINE void WriteParts(const Parts& parts, Set sent, const Group& group, BitWriter& bits) {
  BitWriter::Cursor cursor = bits.Borrow();
  for (; sent != 0; sent &= sent - 1) {
    const int lane = First(sent);
    if (HWY_LIKELY(parts.lengths[lane] <= kShort)) {
      cursor.Put(parts.bits[lane], parts.lengths[lane]);
      continue;
    }
    bits.Return(cursor);
    for (int axis = 0; axis < 3; ++axis) (bits.*kWriteOne)(group.misses[axis][lane], group.widths[axis][lane]);
    cursor = bits.Borrow();
  }
  bits.Return(cursor);
}

// Moves one vector of triples on, and finds their codes. Returns those that are not as predicted.
HWY_INLINE Set Encode(Triples& triples, int first, int lane, ValueRows values, Group& group) {
  Joined heads{Word(0), Int(0)};
  Joined tails{Word(0), Int(0)};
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
    const Choice is_unary = miss_width - width < Int(std::bit_width(unsigned{kUnaryLimit}));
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
  group.Sort(level, lane);
  return Group::SetOf(AsInts(any_miss) != Int(0), lane);
}

HWY_INLINE void WriteGroup(Triples& triples, int first, ValueRows values, BitWriter& bits) {
  Group group;
  Set missed = 0;
  for (int lane = 0; lane < HWY_MIN(Triples::kGroup, triples.size() - first); lane += kLanes)
    missed |= Encode(triples, first, lane, values, group);

  int last = -1;
  for (Set wakes = missed & ~group.awake; wakes != 0; wakes &= wakes - 1) {
    bits.Count(First(wakes) - last);
    last = First(wakes);
  }
  bits.Count(0);
  const Set quiet = group.awake & ~group.loud;
  bits.WideBits(Gather(missed, quiet), std::popcount(quiet));
  WriteParts<&BitWriter::Head>(group.heads, missed | group.loud, group, bits);
  WriteParts<&BitWriter::Tail>(group.tails, missed | group.loud, group, bits);
}

HWY_INLINE Set ReadWakes(Set sleepers, BitReader& bits) {
  Set wakes = 0;
  size_t next = 0;
  for (size_t gap = bits.CountUpTo(Triples::kGroup); gap > 0; gap = bits.CountUpTo(Triples::kGroup - next)) {
    next += gap;
    wakes |= Set{1} << (next - 1);
  }
  if ((wakes & ~sleepers) != 0) bits.Fail();
  return wakes & sleepers;
}

// Each head ends in a 1, so a triple's end in the third 1 of a word, and the next triple's need not wait for more than
// that. Long ones leave their zeros in `misses`.
HWY_INLINE void ReadHeads(Set sent, Group& group, BitReader& bits) {
  while (sent != 0) {
    uint64_t word = bits.Peek();
    int start = 0;
    for (; sent != 0; sent &= sent - 1) {
      const uint64_t from_second = word & (word - 1);
      const uint64_t from_third = from_second & (from_second - 1);
      if (from_third == 0 || First(from_third) >= start + kShort) break;
      group.heads.bits[First(sent)] = static_cast<uint32_t>(word >> start);
      start = First(from_third) + 1;
      word = from_third & (from_third - 1);
    }
    bits.Skip(start);
    if (start > 0) continue;
    const int lane = First(sent);
    for (int axis = 0; axis < 3; ++axis) group.misses[axis][lane] = bits.Head(group.widths[axis][lane]);
    sent &= sent - 1;
  }
}

// Leaves each Number's high part in `misses`, and the length of its tail in `widths`.
HWY_INLINE void ReadZeros(int lane, Group& group) {
  Words heads = hn::Load(kWord, &group.heads.bits[lane]);
  Ints length = Int(0);
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const Ints found = hn::Max(BitWidth(heads & (Word(0) - heads)) - Int(1), Int(0));
    heads = hn::ShiftRight<1>(heads >> AsWords(found));
    const Ints zeros = found | AsInts(hn::Load(kWord, &group.misses[axis][lane]));
    // Only bytes that no encoder wrote can give more.
    const Ints tail = hn::Min(TailLength(zeros, hn::Load(kInt, &group.widths[axis][lane])), Int(31));
    const Words high = AsWords(hn::IfThenElse(zeros < Int(kUnaryLimit), zeros, Int(1)));
    hn::Store(high << AsWords(tail), kWord, &group.misses[axis][lane]);
    hn::Store(tail, kInt, &group.widths[axis][lane]);
    length = length + tail;
  }
  hn::Store(length, kInt, &group.tails.lengths[lane]);
}

// Long ones go straight into `misses`.
HWY_INLINE void ReadTails(Set sent, Group& group, BitReader& bits) {
  size_t ahead = 0;
  for (; sent != 0; sent &= sent - 1) {
    const int lane = First(sent);
    if (HWY_LIKELY(group.tails.lengths[lane] <= kShort)) {
      group.tails.bits[lane] = static_cast<uint32_t>(bits.Peek(ahead));
      ahead += group.tails.lengths[lane];
      continue;
    }
    bits.Skip(std::exchange(ahead, 0));
    for (int axis = 0; axis < 3; ++axis) group.misses[axis][lane] |= bits.Bits(group.widths[axis][lane]);
  }
  bits.Skip(ahead);
}

HWY_INLINE void Decode(const Group& group, int first, int lane, Triples& triples) {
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

HWY_INLINE void ReadGroup(Triples& triples, int first, BitReader& bits) {
  const int size = HWY_MIN(Triples::kGroup, triples.size() - first);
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
    group.Sort(level, lane);
  }

  const Set wakes = ReadWakes(~Set{0} >> (Triples::kGroup - size) & ~group.awake, bits);
  const Set quiet = group.awake & ~group.loud;
  const Set sent = wakes | group.loud | Scatter(bits.WideBits(std::popcount(quiet)), quiet);
  ReadHeads(sent, group, bits);
  for (int lane = 0; lane < size; lane += kLanes) ReadZeros(lane, group);
  ReadTails(sent, group, bits);
  for (int lane = 0; lane < size; lane += kLanes) Decode(group, first, lane, triples);
}

}  // namespace

void WriteTriples(Triples& triples, ValueRows values, BitWriter& bits) {
  for (int first = 0; first < triples.size(); first += Triples::kGroup) WriteGroup(triples, first, values, bits);
}

void ReadTriples(Triples& triples, BitReader& bits) {
  for (int first = 0; first < triples.size(); first += Triples::kGroup) ReadGroup(triples, first, bits);
}

}  // namespace posecast::wire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posecast::wire {

HWY_EXPORT(WriteTriples);
HWY_EXPORT(ReadTriples);

void WriteTriples(Triples& triples, ValueRows values, BitWriter& bits) {
  HWY_DYNAMIC_DISPATCH(WriteTriples)(triples, values, bits);
}

void ReadTriples(Triples& triples, BitReader& bits) { HWY_DYNAMIC_DISPATCH(ReadTriples)(triples, bits); }

}  // namespace posecast::wire
#endif
