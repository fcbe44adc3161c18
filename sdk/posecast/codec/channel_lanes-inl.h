// The SIMD form of Channel, with one channel in each lane. Included once for each instruction set.
#if defined(POSECAST_WIRE_CHANNEL_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef POSECAST_WIRE_CHANNEL_LANES_INL_H_
#undef POSECAST_WIRE_CHANNEL_LANES_INL_H_
#else
#define POSECAST_WIRE_CHANNEL_LANES_INL_H_
#endif

#include "posecast/codec/kernels.h"
#include "posecast/pose/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posecast::wire::HWY_NAMESPACE {

// NOLINTNEXTLINE(google-build-using-namespace): these kernels are written in the pose kernels' terms.
using namespace internal::HWY_NAMESPACE;

// Highway's SIMD types and tags for signed (Ints) and unsigned (Words) 32-bit integers, with as many lanes as Floats.
using IntTag = hn::Rebind<int32_t, FloatTag>;
using Ints = hn::Vec<IntTag>;
using Words = hn::Vec<hn::Rebind<uint32_t, FloatTag>>;
using LaneMask = hn::Mask<IntTag>;
constexpr IntTag kInt;
constexpr hn::Rebind<uint32_t, FloatTag> kWord;
constexpr hn::Rebind<uint8_t, FloatTag> kByte;

// These two broadcast `number` to every lane.
HWY_INLINE Ints Int(int32_t number) { return hn::Set(kInt, number); }
HWY_INLINE Words Word(uint32_t number) { return hn::Set(kWord, number); }
// These two reinterpret the lanes' bits as signed or as unsigned.
HWY_INLINE Ints AsInts(Words words) { return hn::BitCast(kInt, words); }
HWY_INLINE Words AsWords(Ints ints) { return hn::BitCast(kWord, ints); }

// Returns std::bit_width of each lane, read from a float's exponent. The bit under the top one is cleared, so that
// rounding cannot carry into it.
HWY_INLINE Ints BitWidth(Words number) {
  const Words half = hn::ShiftRight<1>(number);
  const Floats top = hn::ConvertTo(kFloat, AsInts(hn::AndNot(hn::ShiftRight<1>(half), half)));
  return hn::Max(hn::ShiftRight<23>(hn::BitCast(kInt, top)) - Int(125), AsInts(number & Word(1)));
}

// The SIMD form of Channel: one axis of kLanes consecutive triples (quantized x, y, z values), loaded from a
// TripleChannels. Its functions compute the same results as Channel's.
struct Channels {
  // Loads the channels at offset `at`, which is the axis times the stride, plus the index of the first triple.
  HWY_INLINE Channels(const TripleChannels& triples, int at)
      : value(AsWords(hn::Load(kInt, triples.values() + at))),
        velocity(hn::Load(kInt, triples.velocities() + at)),
        level(hn::PromoteTo(kInt, hn::LoadU(kByte, triples.levels() + at))) {}

  HWY_INLINE Words predicted() const {
    const LaneMask is_moving = hn::Or(velocity > Int(1), velocity < Int(-1));
    return value + AsWords(hn::IfThenElseZero(is_moving, velocity));
  }
  HWY_INLINE Ints width() const { return hn::Min(hn::ShiftRight<3>(level + Int(1)), Int(Channel::kWidest)); }

  // Advances the channels to the values `next`, as Channel::Move does, and stores their state in `triples` at offset
  // `at`. `miss_width` is the bit width of each lane's miss.
  HWY_INLINE void MoveTo(Words next, Ints miss_width, TripleChannels& triples, int at) const {
    hn::Store(AsInts(next), kInt, triples.values() + at);
    hn::Store(hn::IfThenElse(miss_width > width() + Int(8), velocity, AsInts(next - value)), kInt,
              triples.velocities() + at);
    const Ints next_level = hn::ShiftRight<2>(level + hn::ShiftLeft<1>(level) + hn::ShiftLeft<3>(miss_width));
    hn::StoreU(hn::DemoteTo(kByte, next_level), kByte, triples.levels() + at);
  }

  Words value;
  Ints velocity;
  Ints level;
};

}  // namespace posecast::wire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
