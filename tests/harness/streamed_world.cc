#include "harness/streamed_world.h"

#include <stdexcept>

namespace posecast::test {

TestSubscriber::TestSubscriber(const World& world, const ClipStore& clips)
    : world_(world), decoder_(std::bind_front(&ClipStore::FindAll, &clips)) {}

void TestSubscriber::Send(std::string frame) {
  sent_.push_back(std::move(frame));
  sent_tick_ = world_.tick();
}

const std::vector<Frame>& TestSubscriber::frames() {
  while (frames_.size() < sent_.size()) frames_.push_back(decoder_.Decode(sent_[frames_.size()]).value());
  return frames_;
}

std::vector<Event> TestSubscriber::events() {
  std::vector<Event> all;
  for (const Frame& frame : frames()) all.insert(all.end(), frame.events.begin(), frame.events.end());
  return all;
}

size_t TestSubscriber::bytes() const {
  size_t sum = 0;
  for (const std::string& frame : sent_) sum += frame.size();
  return sum;
}

void TestSubscriber::Forget() {
  frames();
  frames_.clear();
  sent_.clear();
}

Frame TestSubscriber::TakeLast() {
  frames();
  Frame frame = std::move(frames_.back());
  Forget();
  return frame;
}

StreamedWorld::StreamedWorld(World watched)
    : world(std::move(watched)), broadcast(world, clips, [this] { return now; }) {}

CharacterId StreamedWorld::Spawn(const glm::dvec3& position, const std::string& graph) {
  return world.Spawn({.graph = graph, .placement = {position}}).value();
}

void StreamedWorld::Send(CharacterId id, const Command& command) {
  if (const absl::Status status = world.Send(id, {&command, 1}); !status.ok())
    throw std::invalid_argument(status.ToString());
}

TestSubscriber& StreamedWorld::Join(Subscription subscription, const Ticket& ticket) {
  broadcast.Add(watchers_.emplace_back(std::make_shared<TestSubscriber>(world, clips)), std::move(subscription),
                ticket);
  return *watchers_.back();
}

void StreamedWorld::Tick(int ticks) {
  for (int i = 0; i < ticks; ++i) {
    world.Step();
    Publish();
  }
}

void StreamedWorld::Publish() {
  now += 1 / world.tick_rate();
  broadcast.Publish();
  for (const std::shared_ptr<TestSubscriber>& watcher : watchers_) {
    if (watcher->acknowledges) broadcast.Acknowledge(*watcher, watcher->sent_tick());
  }
}

}  // namespace posecast::test
