#include "posecast/stream/broadcast.h"
#include "posecast/v1/frame.pb.h"
#include "posecast/wire/frame.h"
#include "support/matchers.h"
#include "support/puppet.h"

namespace posecast::test {
namespace {

class Inbox final : public FrameSink {
 public:
  void Send(std::string bytes) override {
    v1::Frame message;
    ASSERT_TRUE(message.ParseFromString(bytes));
    rigs_described += message.rigs_size();
    frames.push_back(decoder_.Decode(message).value());
  }
  void Close(absl::Status why) override { closed = why; }
  size_t unsent() const override { return 0; }

  std::vector<Frame> frames;
  int rigs_described = 0;
  absl::Status closed;

 private:
  FrameDecoder decoder_;
};

// Two characters, each with a cue on every tenth tick. At 20 Hz, five frames may be unacknowledged.
class BroadcastTest : public testing::Test {
 protected:
  BroadcastTest() {
    for (int i = 0; i < 2; ++i) world.Spawn({"main"}).IgnoreError();
    Tick();
  }

  void Tick(int ticks = 1) {
    for (int i = 0; i < ticks; ++i) {
      world.Advance();
      broadcast.Publish();
    }
  }

  std::shared_ptr<Inbox> Join(std::vector<CharacterId> characters = {}) {
    auto inbox = std::make_shared<Inbox>();
    broadcast.Add(inbox, std::move(characters));
    return inbox;
  }

  World world{
      PuppetFolder(R"("pose": "C")", R"("clips": {"C": {"tracks": [{"events": [{"time": 0.05, "cue": "beat"}]}]}})")
          .Load(),
      20};
  Broadcast broadcast{world};
};

TEST_F(BroadcastTest, SendsThePresentAtOnceThenAFrameATickAndEachRigOnce) {
  const auto inbox = Join();
  Tick(2);
  ASSERT_THAT(inbox->frames, SizeIs(3));
  EXPECT_EQ(inbox->rigs_described, 1);
  const CharacterFrame& last = inbox->frames[2].characters.at(1);
  EXPECT_THAT(last.pose[last.rig->skeleton.Find("c").value_or(0)].translation, IsAt(0.1, 1, 0));
}

TEST_F(BroadcastTest, AListSeesOnlyItsCharactersAndTheirEvents) {
  const auto inbox = Join({2, 2});
  Tick();
  EXPECT_THAT(inbox->frames.back().characters, ElementsAre(testing::Field(&CharacterFrame::id, 2)));
  EXPECT_THAT(inbox->frames.back().events, ElementsAre(testing::Field(&Event::character, 2)));
  EXPECT_THAT(Join({3})->closed, Fails(absl::StatusCode::kNotFound, "no character 3"));
}

TEST_F(BroadcastTest, ASubscriberThatIsBehindLosesPosesButNoEvent) {
  const auto inbox = Join({1});
  Tick(39);
  ASSERT_THAT(inbox->frames, SizeIs(5));
  broadcast.Acknowledge(*inbox, 5);
  ASSERT_THAT(inbox->frames, SizeIs(6));
  EXPECT_EQ(inbox->frames.back().tick, 40);
  std::vector<uint64_t> ticks;
  for (const Frame& frame : inbox->frames) {
    for (const Event& event : frame.events) ticks.push_back(event.tick);
  }
  EXPECT_THAT(ticks, ElementsAre(2, 12, 22, 32));
}

TEST_F(BroadcastTest, AcknowledgingWhatWasNotSentEndsTheStream) {
  const auto inbox = Join();
  broadcast.Acknowledge(*inbox, 99);
  EXPECT_THAT(inbox->closed, Fails(absl::StatusCode::kInvalidArgument, "has not been sent"));
  EXPECT_EQ(broadcast.size(), 0);
}

}  // namespace
}  // namespace posecast::test
