// The fuzz target for calls to a real server on loopback. An input is a list of requests, each for any method or for
// the SDK's stream.
#include <future>

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <spdlog/spdlog.h>

#include "formats/parts.h"
#include "formats/specimens.h"
#include "fuzz/mutations.h"
#include "fuzz/stored_targets.h"
#include "posecast/client/stream.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/service/server.h"
#include "posecast/v1/control.grpc.pb.h"
#include "posecast/v1/stream.grpc.pb.h"

namespace posecast::fuzz {
namespace {

namespace pb = google::protobuf;

const pb::ServiceDescriptor& ControlMethods() { return *v1::StepRequest::descriptor()->file()->service(0); }
const pb::Message* PrototypeOf(const pb::Descriptor* type) {
  return pb::MessageFactory::generated_factory()->GetPrototype(type);
}

// Returns a prototype of each kind of request: those of the control service in the order of its methods, and then a
// viewer's. A Part's kind is an index into this list.
const std::vector<const pb::Message*>& RequestTypes() {
  static const std::vector<const pb::Message*> types = [] {
    std::vector<const pb::Message*> all(ControlMethods().method_count());
    for (int i = 0; i < std::ssize(all); ++i) all[i] = PrototypeOf(ControlMethods().method(i)->input_type());
    for (const pb::Descriptor* type :
         {v1::Subscription::descriptor(), v1::SubscribeRequest::descriptor(), v1::DownloadRequest::descriptor()})
      all.push_back(PrototypeOf(type));
    return all;
  }();
  return types;
}

// Returns whether the call succeeded. A refusal is fine, but this throws for an error that the server did not expect.
bool Succeeded(const grpc::Status& status) {
  if (status.error_code() == grpc::INTERNAL || status.error_code() == grpc::UNKNOWN)
    throw std::runtime_error(status.error_message());
  return status.ok();
}

template <typename Response>
bool ReadToTheEnd(auto& call) {
  for (Response response; call.Read(&response);) continue;
  return Succeeded(call.Finish());
}

// A subscription that sends whatever requests it is given, which the SDK would not.
class RawStream {
 public:
  explicit RawStream(v1::StreamService::Stub& stub) : call_(stub.Subscribe(&context_)) {}

  bool Write(const v1::SubscribeRequest& request) { return call_->Write(request); }
  bool Finish() {
    call_->WritesDone();
    if (v1::SubscribeResponse first; call_->Read(&first)) world_id_ = first.frame().opening().world_id();
    return ReadToTheEnd<v1::SubscribeResponse>(*call_);
  }

  // Returns the world's id once Finish has been called, or 0 if no frame came.
  uint64_t world_id() const { return world_id_; }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::SubscribeRequest, v1::SubscribeResponse>> call_;
  uint64_t world_id_ = 0;
};

// Holds a server, and makes the calls of one input after another to it.
class Caller {
 public:
  Caller() { spdlog::set_level(spdlog::level::off); }

  // Returns whether every call succeeded.
  bool Run(std::string_view input) {
    test::OrThrow(control_.CreateWorld("w", test::MatchOptions()));
    bool is_taken = true;
    for (const test::Part& part : test::SplitParts(input)) {
      const auto index = static_cast<int>(part.kind % RequestTypes().size());
      const std::unique_ptr<pb::Message> request(RequestTypes()[index]->New());
      is_taken &= request->ParseFromString(part.bytes) && Call(index, *request);
    }
    if (raw_ != nullptr) is_taken &= std::exchange(raw_, nullptr)->Finish();
    for (Stream& stream : std::exchange(streams_, {})) {
      stream.WaitForTick(0).IgnoreError();
      if (absl::IsDataLoss(stream.status())) test::OrThrow(stream.status());
    }
    control_.DeleteWorld("w").IgnoreError();
    return is_taken;
  }

 private:
  // Makes one call. Each is redirected to the same stepped world, so that it has an effect and nothing outlasts its
  // input.
  bool Call(int index, pb::Message& request) {
    const pb::Descriptor& type = *request.GetDescriptor();
    if (const pb::FieldDescriptor* world = type.FindFieldByName("world"))
      request.GetReflection()->SetString(&request, world, "w");
    if (const pb::FieldDescriptor* stepped = type.FindFieldByName("stepped"))
      request.GetReflection()->SetBool(&request, stepped, true);
    if (&type == v1::Subscription::descriptor()) return Join(static_cast<v1::Subscription&>(request));
    if (&type == v1::SubscribeRequest::descriptor()) return SendRaw(static_cast<v1::SubscribeRequest&>(request));
    if (&type == v1::DownloadRequest::descriptor()) return Download(static_cast<v1::DownloadRequest&>(request));
    if (&type == v1::FollowTicksRequest::descriptor()) return Follow(static_cast<v1::FollowTicksRequest&>(request));
    return CallUnary(*ControlMethods().method(index), request);
  }

  bool CallUnary(const pb::MethodDescriptor& method, const pb::Message& request) {
    if (method.name() == "ExportWorld" || method.name() == "ReloadAssets") return false;

    const std::unique_ptr<pb::Message> response(PrototypeOf(method.output_type())->New());
    grpc::ClientContext context;
    std::promise<grpc::Status> outcome;
    const std::string path = '/' + std::string(method.service()->full_name()) + '/' + std::string(method.name());
    stub_.UnaryCall(&context, path, {}, &request, response.get(),
                    [&](const grpc::Status& status) { outcome.set_value(status); });
    return Succeeded(outcome.get_future().get());
  }

  // A world's id is random, so no input could guess it. An odd id stands for the right one, here and in Follow.
  bool SendRaw(v1::SubscribeRequest& request) {
    if (request.has_start()) request.mutable_start()->set_world("w");
    if (request.start().resume().world_id() % 2 == 1)
      request.mutable_start()->mutable_resume()->set_world_id(WorldId());
    if (raw_ == nullptr) raw_ = std::make_unique<RawStream>(*stream_stub_);
    return raw_->Write(request);
  }

  uint64_t WorldId() {
    RawStream stream(*stream_stub_);
    v1::SubscribeRequest request;
    request.mutable_start()->set_world("w");
    stream.Write(request);
    stream.Finish();
    return stream.world_id();
  }

  bool Download(const v1::DownloadRequest& request) {
    grpc::ClientContext context;
    return ReadToTheEnd<v1::DownloadResponse>(*stream_stub_->Download(&context, request));
  }

  bool Follow(v1::FollowTicksRequest& request) {
    if (request.after().world_id() % 2 == 1) {
      v1::FollowTicksRequest from_now = request;
      from_now.clear_after();
      request.mutable_after()->set_world_id(FirstCursor(from_now).world_id());
    }
    return FirstCursor(request).world_id() != 0;
  }

  v1::ReportCursor FirstCursor(const v1::FollowTicksRequest& request) {
    grpc::ClientContext context;
    const auto call = control_stub_->FollowTicks(&context, request);
    v1::FollowTicksResponse first;
    if (call->Read(&first)) context.TryCancel();
    ReadToTheEnd<v1::FollowTicksResponse>(*call);
    return first.cursor();
  }

  bool Join(const v1::Subscription& message) {
    const absl::StatusOr<Subscription> wanted = wire::Read(message);
    if (!wanted.ok() || streams_.size() == 2) return false;
    control_.FinishStep("w", {}).IgnoreError();  // The stream's first frame would wait for a held tick to finish.
    absl::StatusOr<Stream> stream = Subscribe(
        server_->address(),
        {"w", wanted->interest, wanted->encoding, wanted->send_rate, wanted->name, {}, /*reconnect_seconds=*/0});
    if (!stream.ok()) return false;
    streams_.push_back(*std::move(stream));
    return true;
  }

  std::unique_ptr<Server> server_ = Server::Start(test::LoadSpecimen(), {.listen = {.port = 0}}).value();
  ControlClient control_{server_->address()};
  std::shared_ptr<grpc::Channel> channel_ = grpc::CreateChannel(server_->address(), grpc::InsecureChannelCredentials());
  grpc::TemplatedGenericStub<pb::Message, pb::Message> stub_{channel_};
  std::unique_ptr<v1::ControlService::Stub> control_stub_ = v1::ControlService::NewStub(channel_);
  std::unique_ptr<v1::StreamService::Stub> stream_stub_ = v1::StreamService::NewStub(channel_);
  std::unique_ptr<RawStream> raw_;
  std::vector<Stream> streams_;
};

// Builds a seed input from requests.
class CallList {
 public:
  template <typename Request>
  void Add(std::invocable<Request&> auto fill) {
    Request request;
    fill(request);
    const auto type = std::ranges::find(RequestTypes(), &Request::default_instance());
    parts_.push_back({static_cast<uint8_t>(type - RequestTypes().begin()), request.SerializeAsString()});
  }

  std::string Take() { return test::JoinParts(std::exchange(parts_, {})); }

 private:
  std::vector<test::Part> parts_;
};

// Returns the calls that play the specimens' match, without its idle ticks.
std::string MatchCalls() {
  CallList calls;
  v1::StepRequest step;
  for (const v1::LogEntry& entry : MatchEntries()) {
    if (entry.has_spawn()) *step.add_spawns() = entry.spawn();
    if (entry.has_send()) *step.add_commands() = entry.send();
    if (entry.has_obstacles())
      calls.Add<v1::SetObstaclesRequest>([&](auto& it) { *it.mutable_set() = entry.obstacles().set(); });
    if (entry.has_write_blackboard()) {
      calls.Add<v1::WriteBlackboardRequest>([&](auto& it) {
        it.set_blackboard(entry.write_blackboard().name());
        *it.mutable_values() = entry.write_blackboard().values();
      });
    }
    if (entry.has_end_tick() && step.ByteSizeLong() > 0) calls.Add<v1::StepRequest>([&](auto& it) { it.Swap(&step); });
  }
  return calls.Take();
}

// Returns the calls of a viewer and a controller that resume their streams. The world must be past its first tick.
std::string ResumingCalls() {
  CallList calls;
  calls.Add<v1::SubscribeRequest>(
      [](auto& it) { wire::Write(Subscription{.resume = Resume{1, 1, {1}}}, *it.mutable_start()); });
  calls.Add<v1::SubscribeRequest>([](auto& it) { it.set_acknowledge(2); });
  calls.Add<v1::SubscribeRequest>(
      [](auto& it) { wire::Write(Interest{.radius = 3, .around = 1}, *it.mutable_interest()); });
  calls.Add<v1::FollowTicksRequest>([](auto& it) { it.mutable_after()->set_world_id(1); });
  calls.Add<v1::DownloadRequest>(
      [](auto& it) { it.add_meshes(test::LoadSpecimen()->catalog()->Find("main", "").value()->rig->info.id); });
  return calls.Take();
}

std::vector<std::string> ControlSeeds() {
  CallList calls;
  calls.Add<v1::StepRequest>([](auto& it) { it.add_spawns()->set_graph("main"); });
  const std::string start = calls.Take();

  calls.Add<v1::FindHitsRequest>([](auto& it) {
    wire::WriteAll(std::vector<HitQuery>{{Ray{}}, {Overlap{.radius = 1}, Moment{1, 1}}}, *it.mutable_queries());
  });
  calls.Add<v1::ListShotsRequest>([](auto& it) { it.set_obstacles(true); });
  calls.Add<v1::FindHitsRequest>([](auto& it) {
    wire::Write(HitQuery{Ray{{1, 1, -5}}, {}, {.blocked_by_obstacles = true, .skip_windows = {"blade"}}},
                *it.add_queries());
    it.set_explain(true);
  });
  calls.Add<v1::LocateRequest>(
      [](auto& it) { wire::Write(LocateQuery{1, {}, {"head"}, {"grip"}, true}, *it.add_queries()); });
  calls.Add<v1::StepRequest>([](auto& it) { it.set_hold(true); });
  calls.Add<v1::FinishStepRequest>([](auto& it) { it.add_corrections()->set_character(1); });
  calls.Add<v1::ExplainRequest>([](auto& it) { it.set_character(1); });
  calls.Add<v1::SaveSnapshotRequest>([](auto& /*it*/) {});
  calls.Add<v1::LoadSnapshotRequest>([](auto& it) { it.set_snapshot(test::ReadSpecimen("world.snapshot")); });
  calls.Add<v1::StepRequest>([](auto& it) { it.add_despawns(1); });
  const std::string queries = calls.Take();

  calls.Add<v1::DeleteWorldRequest>([](auto& /*it*/) {});
  calls.Add<v1::CreateWorldRequest>(
      [](auto& it) { wire::Write(WorldOptions{.tiers = DefaultTiers(), .exposed_parameters = {"aim"}}, it); });
  calls.Add<v1::SetViewRequest>(
      [](auto& it) { wire::Write(ViewRule{.hidden = {2}, .owned = {1}}, *it.mutable_rule()); });
  calls.Add<v1::Subscription>([](auto& it) {
    wire::Write(Subscription{{.radius = 5, .nearest = 2, .around = 1, .bytes_per_second = 2000}}, it);
  });
  return {MatchCalls(), start + queries, calls.Take() + start + start, start + start + ResumingCalls() + start};
}

}  // namespace

void AddControlTarget(Targets& targets) {
  const auto run = [](std::string_view input) {
    static auto* const caller = new Caller;  // Never destroyed, since gRPC has shut down by the time that statics are.
    return caller->Run(input);
  };
  targets.push_back({"control", ControlSeeds, run, std::bind_front(MutateParts, PartTypes(RequestTypes()))});
}

}  // namespace posecast::fuzz
