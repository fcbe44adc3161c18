// The posecast_control functions of client.h, which drive a world on a server.

#include "posecast/client/control.h"

#include <algorithm>
#include <deque>
#include <memory>

#include "client/credentials.h"
#include "posecast/c/authority/authority.h"
#include "posecast/c/authority/relay_table.h"
#include "posecast/c/authority/requests.h"
#include "posecast/client/internal/any_query.h"
#include "posecast/client/remote_relay.h"
#include "posecast/client/tick_stream.h"

namespace posecast::c {

// A world on a server, reached through a ControlClient.
class RemoteWorld : public Authority {
 public:
  RemoteWorld(const std::string& address, std::string name, const ControlOptions& options, const Axes& axes)
      : Authority(axes),
        address_(address),
        name_(std::move(name)),
        credentials_(options.credentials),
        client_(address, options) {}

  absl::Status SetToken(const std::string& token) {
    client_.SetToken(credentials_.token = token);
    if (ticks_) ticks_->SetToken(token);
    absl::Status status;
    for (auto& [id, relay] : relays_.by_id()) status.Update(relay.SetToken(token));
    return status;
  }

  absl::Status Create(const posecast_world_options* options) {
    POSECAST_ASSIGN(const WorldOptions read, Read(options, axes().Inverse()));
    return client_.CreateWorld(name_, read);
  }

  absl::Status Delete() {
    ticks_.reset();
    reports_.clear();
    confirmed_tick_ = held_tick_ = 0;
    return client_.DeleteWorld(name_);
  }

  // Sets `report` to the oldest unread report, or to null if none arrives within `wait_seconds`.
  absl::Status NextReport(double wait_seconds, const posecast_report*& report) {
    POSECAST_TRY(CheckSeconds(wait_seconds));
    if (reports_.empty()) POSECAST_TRY(TakeReports(wait_seconds));
    report = reports_.empty() ? nullptr : KeepReport(std::move(reports_.front()));
    if (!reports_.empty()) reports_.pop_front();
    return absl::OkStatus();
  }

 private:
  // Adds the reports that have arrived to `reports_`. The first call opens the stream of ticks.
  absl::Status TakeReports(double wait_seconds) {
    if (ticks_ == nullptr) {
      POSECAST_ASSIGN(TickStream opened, TickStream::Open(address_, name_, {credentials_}));
      ticks_ = std::make_unique<TickStream>(std::move(opened));
    }
    absl::StatusOr<std::vector<TickReport>> taken = ticks_->Take(wait_seconds);
    // After a failure, the next call opens a new stream.
    if (!taken.ok()) ticks_.reset();
    if (taken.ok()) std::ranges::move(*taken, std::back_inserter(reports_));
    return taken.status();
  }

  absl::StatusOr<std::vector<GraphInfo>> OnListGraphs() override { return client_.RoutedBy(name_).ListGraphs(); }
  absl::StatusOr<std::vector<std::string>> OnAddGraph(const std::string& name, const std::string& json) override {
    return client_.RoutedBy(name_).AddGraph(name, json);
  }

  absl::StatusOr<CharacterId> OnSpawn(const NewCharacter& character) override {
    return client_.Spawn(name_, character);
  }
  absl::Status OnDespawn(CharacterId character) override { return client_.Despawn(name_, character); }
  absl::StatusOr<std::vector<absl::Status>> OnSend(std::span<const CharacterCommands> batch) override {
    return client_.Send(name_, batch);
  }

  absl::Status OnWriteBlackboard(const std::string& name, const std::vector<SetParameter>& values) override {
    return client_.WriteBlackboard(name_, name, values);
  }
  absl::StatusOr<std::vector<SetParameter>> OnReadBlackboard(const std::string& name) override {
    return client_.GetBlackboard(name_, name);
  }
  absl::Status OnDeleteBlackboard(const std::string& name) override { return client_.DeleteBlackboard(name_, name); }
  absl::Status OnSetObstacles(std::span<const Obstacle> set, std::span<const std::string> remove) override {
    return client_.SetObstacles(name_, set, remove);
  }

  absl::StatusOr<TickReport> OnStep(bool holds) override {
    POSECAST_ASSIGN(StepResult result, client_.Step(name_, {.confirmed_tick = confirmed_tick_, .hold = holds}));
    confirmed_tick_ = 0;
    held_tick_ = holds ? result.report.tick : 0;
    return std::move(result.report);
  }

  absl::StatusOr<TickReport> OnEndStep(std::span<const Correction> corrections) override {
    TickReport added{.tick = held_tick_};
    if (held_tick_ == 0) {
      // A game server that has restarted may be ending a tick that an earlier handle began.
      POSECAST_ASSIGN(const ControlClient::StateHash held, client_.Hash(name_));
      added.tick = held.tick;
    }
    POSECAST_ASSIGN(FinishResult result, client_.FinishStep(name_, corrections));
    held_tick_ = 0;
    added.strikes = std::move(result.strikes);
    added.retracted_strikes = std::move(result.retracted_strikes);
    for (size_t i = 0; i < corrections.size(); ++i) {
      if (!result.corrections[i].ok()) added.failures.push_back({corrections[i].character, result.corrections[i]});
    }
    return added;
  }

  void OnConfirm(uint64_t tick) override { confirmed_tick_ = std::max(confirmed_tick_, tick); }

  absl::StatusOr<CharacterState> OnGet(CharacterId character) override {
    return client_.GetCharacter(name_, character);
  }

  absl::StatusOr<std::vector<absl::StatusOr<std::vector<Hit>>>> OnFindHits(std::span<const HitQuery> queries) override {
    return client_.FindHits(name_, queries);
  }

  absl::StatusOr<ExplainedHits> OnExplainHits(const HitQuery& query) override {
    POSECAST_ASSIGN(auto answers, client_.ExplainHits(name_, {&query, 1}));
    return std::move(answers.front());
  }

  absl::StatusOr<std::vector<absl::StatusOr<Location>>> OnLocate(std::span<const LocateQuery> queries) override {
    return client_.Locate(name_, queries);
  }

  absl::Status OnQuery(google::protobuf::Message& request, google::protobuf::Message& response) override {
    return internal::AnyQuery::Send(client_, name_, request, response);
  }

  absl::StatusOr<std::string> OnSave(CharacterId character) override { return client_.SaveSnapshot(name_, character); }
  absl::Status OnRestore(CharacterId character, const std::string& snapshot) override {
    return client_.LoadSnapshot(name_, snapshot, character);
  }

  absl::Status OnSetView(const std::string& subscriber, const std::optional<ViewRule>& rule) override {
    return client_.SetView(name_, subscriber, rule);
  }

  absl::Status OnEject(const std::string& subscriber, const std::string& reason) override {
    return client_.Eject(name_, subscriber, reason);
  }

  uint64_t OnOpenRelay(const std::string& subscriber, Delivery delivery) override {
    return relays_.Add(RemoteRelay(address_, {name_, subscriber, credentials_, delivery}));
  }
  absl::Status OnCloseRelay(uint64_t relay) override { return relays_.Remove(relay); }
  absl::Status OnRelayReceive(uint64_t relay, std::string_view message) override {
    return relays_.Receive(relay, message);
  }
  absl::StatusOr<std::string> OnRelayTakeMessage(uint64_t relay) override { return relays_.TakeMessage(relay); }

  std::string address_;
  std::string name_;
  Credentials credentials_;
  ControlClient client_;
  std::unique_ptr<TickStream> ticks_;
  std::deque<TickReport> reports_;  // The reports that NextReport() has not returned yet.
  uint64_t confirmed_tick_ = 0;     // The confirmation that the next step will send, or 0.
  uint64_t held_tick_ = 0;          // The tick that this handle has begun and not ended, or 0.
  RelayTable<RemoteRelay> relays_;
};

}  // namespace posecast::c

using posecast::c::Call;

struct posecast_control final : posecast::c::RemoteWorld {  // NOLINT(readability-identifier-naming)
  using RemoteWorld::RemoteWorld;
};

const char* posecast_client_error() { return posecast::c::LastError(); }

posecast_code posecast_control_open(const char* address, const char* world, const posecast_control_options* options,
                                    posecast_control** control) {
  return Call({address, world, control}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const posecast_control_options given, posecast::c::ReadSized(options));
    POSECAST_ASSIGN(const auto axes, posecast::c::Axes::To(given.axes));
    POSECAST_TRY(posecast::c::CheckSeconds(given.retry_seconds));
    posecast::ControlOptions own;
    POSECAST_ASSIGN(own.credentials, posecast::c::Read(given.credentials));
    if (given.retry_seconds > 0) own.retry_seconds = given.retry_seconds;
    *control = new posecast_control(address, world, own, axes);
    return absl::OkStatus();
  });
}

void posecast_control_close(posecast_control* control) { delete control; }

posecast_code posecast_control_set_token(posecast_control* control, const char* token) {
  return Call({control, token}, [&] { return control->SetToken(token); });
}

posecast_code posecast_control_create_world(posecast_control* control, const posecast_world_options* options) {
  return Call({control}, [&] { return control->Create(options); });
}

posecast_code posecast_control_delete_world(posecast_control* control) {
  return Call({control}, [&] { return control->Delete(); });
}

posecast_code posecast_control_next_report(posecast_control* control, double wait_seconds,
                                           const posecast_report** report) {
  return Call({control, report}, [&] { return control->NextReport(wait_seconds, *report); });
}

POSECAST_SHARED_CALLS(POSECAST_DEFINE_SHARED_CALL, control)
