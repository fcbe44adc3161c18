#include "posecast/host/clients/world_clients.h"

#include <utility>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/message_arena.h"
#include "posecast/v1/state.pb.h"
#include "posecast/world/world.h"

namespace posecast {

WorldClients::WorldClients(World& world, ClipStore& clips, std::function<void()> on_memory_freed)
    : world_(world),
      on_memory_freed_(std::move(on_memory_freed)),
      broadcast_(world, clips),
      feed_(NewWorldId(), world.tick_rate()) {}

void WorldClients::AddNote(absl::FunctionRef<void(v1::JournalNote&)> write) {
  if (journal_ == nullptr) return;
  v1::JournalNote note;
  write(note);
  journal_->Add(note);
}

void WorldClients::CommitWorldId() {
  AddNote([this](v1::JournalNote& note) { note.set_world_id(broadcast_.publisher().world_id()); });
  if (journal_ != nullptr) journal_->Commit();
}

void WorldClients::CommitFeedDetail() {
  AddNote([this](v1::JournalNote& note) { note.set_following(static_cast<v1::Following>(feed_.detail())); });
  if (journal_ != nullptr) journal_->Commit();
}

void WorldClients::Subscribe(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket) {
  if (broadcast_.publisher().StartAfreshIfRestored()) CommitWorldId();
  broadcast_.Add(sink, std::move(subscription), ticket);
}

absl::Status WorldClients::SetView(const std::string& subscriber, const std::optional<ViewRule>& rule) {
  POSECAST_TRY(broadcast_.SetView(subscriber, rule));
  AddNote([&](v1::JournalNote& note) {
    note.mutable_view()->set_subscriber(subscriber);
    if (rule) wire::Write(*rule, *note.mutable_view()->mutable_rule());
  });
  return absl::OkStatus();
}

absl::Status WorldClients::Eject(const std::string& subscriber, const std::string& reason, double now) {
  POSECAST_TRY(broadcast_.Eject(subscriber, reason, now));
  AddNote([&](v1::JournalNote& note) { broadcast_.publisher().SaveEjection(subscriber, *note.mutable_ejection()); });
  return absl::OkStatus();
}

void WorldClients::StoreResponse(const IdempotencyCache::CallId& call, std::string response) {
  AddNote([&](v1::JournalNote& note) {
    note.mutable_answer()->mutable_call()->set_caller(call.caller);
    note.mutable_answer()->mutable_call()->set_sequence(call.sequence);
    note.mutable_answer()->set_response(response);
  });
  responses_.Store(call, std::move(response));
}

uint64_t WorldClients::JoinFeed(TickFeed::Detail detail) {
  if (detail > feed_.detail()) {
    feed_.SetDetail(detail);
    CommitFeedDetail();
  }
  return feed_.Join(detail);
}

void WorldClients::SendTick() {
  broadcast_.Publish();
  if (feed_.detail() == TickFeed::Detail::kNone) return;
  wire::MessageArena arena;
  auto& report = arena.Make<v1::TickReport>();
  if (feed_.detail() == TickFeed::Detail::kEvents) {
    report.set_tick(world_.tick());
    for (const WorldEvent& event : world_.events()) wire::Write(event.ToEvent(world_.tick()), *report.add_events());
  } else {
    wire::Write(world_.Report(), report);
  }
  feed_.Add(report.SerializeAsString());
}

void WorldClients::PublishTick() {
  const uint64_t world_id = broadcast_.publisher().world_id();
  SendTick();
  // A broadcast that takes a new id has closed all its streams, so no client learns the id before it is journalled.
  if (broadcast_.publisher().world_id() != world_id) CommitWorldId();
  if (const TickFeed::Detail needed = feed_.NeededDetail(); needed < feed_.detail()) {
    feed_.SetDetail(needed);
    CommitFeedDetail();
    if (on_memory_freed_) on_memory_freed_();
  }
}

void WorldClients::Close(const absl::Status& why) {
  broadcast_.RemoveAll(why);
  feed_.Close(why);
}

CheckpointWriter WorldClients::Capture() const {
  const auto saved = std::make_shared<v1::Checkpoint>();
  responses_.Save(*saved->mutable_answers());
  feed_.Save(*saved->mutable_feed());
  return [saved, write_broadcast = broadcast_.publisher().SaveLater()](v1::Checkpoint& checkpoint) {
    *checkpoint.mutable_answers() = saved->answers();
    *checkpoint.mutable_feed() = saved->feed();
    write_broadcast(*checkpoint.mutable_broadcast());
  };
}

absl::Status WorldClients::Load(const v1::Checkpoint& checkpoint) {
  POSECAST_TRY(broadcast_.publisher().Load(checkpoint.broadcast()));
  responses_.Load(checkpoint.answers());
  feed_.Load(checkpoint.feed());
  // A report lists only the machine states that have changed since the last report. The followers already know the
  // present states, so this report is made and dropped.
  if (feed_.detail() == TickFeed::Detail::kAll) world_.Report();
  return absl::OkStatus();
}

void WorldClients::ReplayTick() {
  broadcast_.publisher().ExpectSubscribers();
  SendTick();
}

absl::Status WorldClients::Replay(const v1::JournalNote& note) {
  POSECAST_ASSERT(journal_ == nullptr);
  switch (note.kind_case()) {
    case v1::JournalNote::kAnswer:
      StoreResponse({note.answer().call().caller(), note.answer().call().sequence()}, note.answer().response());
      break;
    case v1::JournalNote::kView:
      return SetView(note.view().subscriber(), wire::IfSet(note.view().has_rule(), wire::Read(note.view().rule())));
    case v1::JournalNote::kEjection:
      broadcast_.publisher().RestoreEjection(note.ejection());
      break;
    case v1::JournalNote::kWorldId:
      broadcast_.publisher().StartAfreshIfRestored();
      broadcast_.publisher().SetWorldId(note.world_id());
      break;
    case v1::JournalNote::kFeedId:
      feed_.SetId(note.feed_id());
      break;
    case v1::JournalNote::kFollowing:
      feed_.SetDetail(static_cast<TickFeed::Detail>(note.following()));
      break;
    case v1::JournalNote::kSealed:
      break;
    default:
      return absl::DataLossError("the journal has a note that this release does not know");
  }
  return absl::OkStatus();
}

void WorldClients::PreventResuming() {
  broadcast_.publisher().SetWorldId(NewWorldId());
  feed_.SetId(NewWorldId());
  AddNote([this](v1::JournalNote& note) { note.set_feed_id(feed_.id()); });
  CommitWorldId();
}

}  // namespace posecast
