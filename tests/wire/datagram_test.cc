// Tests the layout of datagrams, their parity, and the delivery of messages in them over a bad link.
#include <map>
#include <random>

#include "harness/lossy_link.h"
#include "posecast/codec/slice.h"
#include "posecast/datagram/datagram_channel.h"
#include "support/matchers.h"

namespace posecast::wire {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::SizeIs;

std::string RandomBytes(size_t size, std::mt19937& random) {
  std::string bytes(size, 0);
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

TEST(Datagrams, HaveTheDocumentedLayout) {
  const ReceiverReport report{.newest = 5, .bytes = 6, .timed = 4, .held_seconds = 0.002, .next_segment = 7};
  // The report ends with the Counts 1, 2 and 0, which are the bits 01, 0010 and 1 from the lowest.
  const std::string bytes = "\x0d\x01\0\0\0\x02\0\0\0\x05\0\0\0\x06\0\0\0\x07\0\0\0\x52\x03\0\0\0hi"s;
  EXPECT_EQ(WriteDatagram({1, 2, report, Datagram::Kind::kSegment, 3, 0, "hi"}), bytes);
  EXPECT_EQ(WriteDatagram(ReadDatagram(bytes).value_or(Datagram())), bytes);
  for (size_t size = 0; size < bytes.size() - 2; ++size) EXPECT_FALSE(ReadDatagram(bytes.substr(0, size))) << size;
  EXPECT_FALSE(ReadDatagram(WriteDatagram({1, 2, {}, Datagram::Kind::kParity, 3, kParitySpan + 1})));
  EXPECT_FALSE(ReadDatagram(WriteDatagram({1, 2, {}, Datagram::Kind::kSegment, 3, 0, std::string(1200, 'x')})));
}

TEST(Datagrams, HaveTheDocumentedChunksAndParity) {
  std::string segment;
  AppendChunk({Chunk::Kind::kOrderedEnd, "hi"}, segment);
  EXPECT_EQ(segment, "\x0b\0hi"s);
  // In datagram 7, segments 3 and 4 have the weights 60 and 188.
  std::string parity;
  AddToParity(7, 3, "\x01\x02", parity);
  AddToParity(7, 4, "\x80", parity);
  EXPECT_EQ(parity, "\x44\x78");
}

TEST(Slices, HaveTheDocumentedLayout) {
  // The header has 9, 2, a width of 1, and 2. Only the first record has an entry and a gap of its own.
  const std::vector<SliceRecord> records = {{3, kOneUpdate, 1, false, "hello"}, {4, kOneUpdate, 1, false, "hi"}};
  EXPECT_THAT(WriteSlices({9, 7}, records, 100), ElementsAre("\x30\x14\xa2\xc5\x09hellohi"));
}

TEST(Slices, AreFullButNeverTooLargeAndKeepEveryRecord) {
  std::mt19937 random(1);
  const std::string bytes = RandomBytes(5000, random);
  std::vector<SliceRecord> records;
  for (CharacterId id = 1; records.size() < 1000; id += 1 + random() % 300) {
    const size_t size = records.size() == 500 ? 5000 : 1 + random() % 120;
    records.push_back({id, random() % 4 * 2, random() % 3, random() % 2 == 0, std::string_view(bytes).substr(0, size)});
  }
  const std::vector<std::string> slices = WriteSlices({1000, 990}, records, 1100);
  size_t next = 0;
  for (const std::string& each : slices) {
    const Slice slice = ReadSlice(each).value_or(Slice());
    EXPECT_EQ(std::pair(slice.header.tick, slice.header.defined_on), std::pair(uint64_t{1000}, uint64_t{990}));
    EXPECT_TRUE(each.size() <= 1100 || slice.records.size() == 1) << each.size();
    for (const auto& [id, entry, gap, names_terms, own] : slice.records) {
      const SliceRecord& given = records.at(next++);
      EXPECT_EQ(std::tie(id, entry, gap, names_terms, own),
                std::tie(given.id, given.entry, given.gap, given.names_terms, given.bytes));
    }
    EXPECT_TRUE(next == records.size() || each.size() + records[next].bytes.size() + 10 > 1100) << each.size();
  }
  EXPECT_EQ(next, records.size());
}

// Sends `count` segments, of which those in `lost` never arrive, and a parity over each range in `parities`. Returns
// the sequence numbers that are rebuilt, after checking their bytes.
std::vector<uint32_t> Rebuilt(uint32_t count, const std::set<uint32_t>& lost,
                              const std::vector<std::pair<uint32_t, uint32_t>>& parities) {
  std::mt19937 random(count);
  std::vector<std::string> sent;
  std::map<uint32_t, std::string> known;
  for (uint32_t i = 0; i < count; ++i) {
    sent.push_back(RandomBytes(1 + random() % kLargestSegment, random));
    if (!lost.contains(i)) known[i] = sent[i];
  }
  ParityDecoder decoder;
  std::vector<uint32_t> rebuilt;
  uint32_t number = 100;
  for (const auto& [begin, end] : parities) {
    std::string sum;
    ++number;
    for (uint32_t i = begin; i < end; ++i) AddToParity(number, i, sent[i], sum);
    decoder.AddParity({1, number, {}, Datagram::Kind::kParity, begin, end - begin, sum},
                      [&](uint32_t i) { return known.contains(i) ? &known[i] : nullptr; });
    while (const auto taken = decoder.TakeRebuilt()) {
      const auto& [i, bytes] = *taken;
      EXPECT_EQ(bytes, sent[i] + std::string(bytes.size() - sent[i].size(), 0));
      decoder.AddSegment(i, known[i] = bytes);
      rebuilt.push_back(i);
    }
  }
  std::ranges::sort(rebuilt);
  return rebuilt;
}

TEST(Parity, RebuildsAsManySegmentsAsThereAreSumsAndNoMore) {
  EXPECT_THAT(Rebuilt(5, {3}, {{0, 5}}), ElementsAre(3));
  EXPECT_THAT(Rebuilt(5, {0, 4}, {{0, 5}}), ElementsAre());
  EXPECT_THAT(Rebuilt(5, {0, 2, 4}, {{0, 5}, {0, 5}, {0, 5}}), ElementsAre(0, 2, 4));
  // A later frame's parity makes up for an earlier frame's, even where the windows only overlap.
  EXPECT_THAT(Rebuilt(10, {1, 2}, {{0, 5}, {0, 10}}), ElementsAre(1, 2));
  EXPECT_THAT(Rebuilt(70, {1, 30, 60}, {{0, 32}, {29, 61}, {38, 70}}), ElementsAre(1, 30, 60));
}

TEST(DatagramChannels, DeliverEachMessageOnceAndOrderedOnesAfterAllBeforeThem) {
  for (uint32_t seed = 1; seed <= 12; ++seed) {
    std::mt19937 random(seed);
    const test::LossyConditions link{0.05, 0.04 * (seed % 7), 1.0 + seed % 3, 0.02 * (seed % 4), 0.1};
    std::array links = {test::LossyLink(link, seed), test::LossyLink(link, seed + 100)};
    std::array ends = {DatagramChannel(DatagramChannel::End::kClient, 7),
                       DatagramChannel(DatagramChannel::End::kServer, 7)};
    std::array<std::map<std::string, int>, 2> undelivered;  // Each message's place in its sender's order.
    double now = 0;
    for (int step = 0; step < 600 || !ends[0].is_flushed() || !ends[1].is_flushed(); ++step, now += 0.005) {
      ASSERT_LT(now, 120) << seed;
      for (const int from : {0, 1}) {
        if (step < 600 && random() % 4 == 0) {
          const bool is_ordered = random() % 2 == 0;
          const std::string message = RandomBytes(8 + random() % (is_ordered ? 4000 : kLargestChunk - 7), random);
          undelivered[from][message] = step;
          ends[from].Send(message, is_ordered);
        }
        while (const std::optional<std::string> datagram = ends[from].TakeDatagram(now))
          links[from].Send(*datagram, now);
        std::vector<ReceivedMessage> messages;
        while (const std::optional<std::string> bytes = links[from].Take(now))
          ASSERT_THAT(ends[1 - from].Receive(ReadDatagram(*bytes).value_or(Datagram()), bytes->size(), now, messages),
                      test::IsOk());
        for (const auto& [bytes, is_ordered] : messages) {
          const auto entry = undelivered[from].extract(bytes);
          ASSERT_TRUE(entry) << seed;
          const auto is_earlier = [&](const auto& other) { return other.second < entry.mapped(); };
          ASSERT_FALSE(is_ordered && std::ranges::any_of(undelivered[from], is_earlier)) << seed;
        }
      }
    }
    EXPECT_THAT(undelivered, testing::Each(SizeIs(0))) << seed;
    EXPECT_LE(std::max(links[0].largest, links[1].largest), kLargestDatagram);
  }
}

TEST(DatagramChannels, HoldLittleForAClientThatNeverFinishesAMessage) {
  DatagramChannel server(DatagramChannel::End::kServer, 1);
  std::string segment;
  AppendChunk({Chunk::Kind::kOrderedPart, std::string(kLargestChunk, 'x')}, segment);
  std::vector<ReceivedMessage> messages;
  const auto receive = [&](uint32_t i) {
    return server.Receive({1, i, {}, Datagram::Kind::kSegment, i, 0, segment}, kLargestDatagram, 0, messages);
  };
  for (uint32_t i = 1; i < 10'000; ++i) ASSERT_THAT(receive(i), test::IsOk());
  EXPECT_LT(server.buffered_bytes(), 200'000);

  absl::Status status;
  for (uint32_t i = 0; i < 10'000; ++i) status = receive(i);
  EXPECT_THAT(status, test::Fails(absl::StatusCode::kResourceExhausted, "at most 1048576 bytes"));
  EXPECT_LT(server.buffered_bytes(), 1'300'000);
  EXPECT_THAT(messages, SizeIs(0));
}

}  // namespace
}  // namespace posecast::wire
