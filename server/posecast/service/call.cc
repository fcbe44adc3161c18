#include "posecast/service/call.h"

#include <algorithm>
#include <array>
#include <list>
#include <vector>

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/service/request_scan.h"
#include "posecast/service/status.h"

namespace posecast {
namespace {

constexpr double kRequestPatienceSeconds = 10;
// A refusal waits this long at most for its request, since a proxy may lose a status that overtakes the request.
constexpr double kRefusalPatienceSeconds = 1;
// How long a client has to cancel its call after an ending.
constexpr double kLingerSeconds = 2;
// How long a client has to read what was sent before an error, until its call is cancelled.
constexpr double kDrainSeconds = 10;
// What the framing of a message, or of a call, takes at most.
constexpr size_t kMessageOverhead = 96;
constexpr size_t kCallOverhead = 512;

grpc::ByteBuffer Serialized(const google::protobuf::Message& message) {
  grpc::ByteBuffer bytes;
  bool is_own = false;
  grpc::SerializationTraits<google::protobuf::Message>::Serialize(message, &bytes, &is_own);
  return bytes;
}

class RawService final : public grpc::Service {
 public:
  RawService(const google::protobuf::ServiceDescriptor& type, const MakeCall& make) {
    using grpc::ByteBuffer;
    const std::string_view service = type.full_name();
    for (int i = 0; i < type.method_count(); ++i) {
      const google::protobuf::MethodDescriptor* method = type.method(i);
      const std::string name(method->name());
      const Rule* rule = RuleFor(service, name);
      // As the code that gRPC generates does it. A method without a rule is left unimplemented.
      if (rule == nullptr) continue;
      const std::string& path = paths_.emplace_back(fmt::format("/{}/{}", service, name));
      AddMethod(new grpc::internal::RpcServiceMethod(path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
      MarkMethodRawCallback(static_cast<int>(paths_.size() - 1),
                            new grpc::internal::CallbackBidiHandler<ByteBuffer, ByteBuffer>(
                                [make, method, rule](grpc::CallbackServerContext* context) {
                                  const std::shared_ptr<Call> call = make(*method);
                                  call->Begin(*context, *rule);
                                  return call.get();
                                }));
    }
  }

 private:
  std::list<std::string> paths_;
};

}  // namespace

void OpenCalls::Add(const std::shared_ptr<Call>& call) {
  const std::lock_guard lock(mutex_);
  calls_.insert(call);
}

void OpenCalls::Remove(const std::shared_ptr<Call>& call) {
  const std::lock_guard lock(mutex_);
  calls_.erase(call);
}

void OpenCalls::Poll() const {
  std::unique_lock lock(mutex_);
  const std::vector<std::shared_ptr<Call>> calls(calls_.begin(), calls_.end());
  lock.unlock();
  for (const std::shared_ptr<Call>& call : calls) call->Poll();
}

size_t OpenCalls::size() const {
  const std::lock_guard lock(mutex_);
  return calls_.size();
}

absl::Status Call::Admit() {
  POSECAST_ASSIGN(pass_, server_.gate.Admit(*context_, *rule_));
  const size_t most = !pass_.is_viewer() ? commons().limits.subscribers + 2 * HostedWorld::kMaxWaitingCalls
                      : rule_->least     ? kMostOfAViewer
                                         : kMostWithoutToken;
  if (!callers_slot_.emplace(pass_.caller->open_calls()).TryAdd(1, most))
    return commons().metrics.Refuse(Limit::kOpenCalls, fmt::format("a caller may have {} calls open at once", most));

  if (rule_->least) connections_slot_.emplace(connection_->calls()).Set(1);
  if (!pass_.is_viewer()) connection_->Trust();
  connection_->Credit(kCallOverhead + (pass_.is_viewer() ? 0 : wire::kLongestToken));
  return absl::OkStatus();
}

void Call::Begin(grpc::CallbackServerContext& context, const Rule& rule) {
  context_ = &context;
  rule_ = &rule;
  connection_ = server_.connections.Find(context.peer());
  OnBegin();
  refusal_ = Admit();
  if (refusal_.ok()) {
    // A controller's single request has no deadline, since it may be large and its link slow.
    if (pass_.is_viewer() || reads_on()) request_due_at_ = Broadcast::SteadyClock() + kRequestPatienceSeconds;
    StartRead(&request_);
  } else {
    Refuse();
  }
  server_.open_calls.Add(shared_from_this());
}

void Call::Refuse() {
  const Connections::Refusal manner = server_.connections.Refuse(*connection_);
  if (manner == Connections::Refusal::kAtOnce) {
    may_linger_ = false;
    return End(refusal_);
  }
  connections_slot_.emplace(connection_->refused_calls()).Set(1);
  refusals_slot_.emplace(server_.connections.refused_calls()).Set(1);
  request_due_at_ = Broadcast::SteadyClock() + kRefusalPatienceSeconds;
  if (manner == Connections::Refusal::kAfterRequest) StartRead(&request_);
}

absl::Status Call::Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  constexpr size_t kLeastParts = 2'000'000;
  constexpr size_t kPartsAnEntry = 8;
  // Not every list is a batch, so a small request is left to the exact count of its method.
  constexpr size_t kSmallRequestBytes = size_t{64} << 10;
  const ServerLimits& limits = commons().limits;
  const size_t size = bytes.Length();
  if (pass_.is_viewer() && size > wire::kLargestViewerMessage) {
    return commons().metrics.Refuse(
        Limit::kRequestSize, fmt::format("a viewer's message has at most {} bytes", wire::kLargestViewerMessage));
  }
  RequestOutline outline;
  {
    grpc::ProtoBufferReader reader(&bytes);
    POSECAST_ASSIGN(outline, ScanRequest(reader, size, *request.GetDescriptor()));
  }
  // Without a world, a status is of all that the token covers.
  if (outline.world && !(outline.world->empty() && rule_->method == "GetStatus"))
    POSECAST_TRY(pass_.CheckWorld(*outline.world));
  if (const size_t most = std::max(kLeastParts, kPartsAnEntry * limits.batch_entries);
      outline.parts > most || (outline.entries > limits.batch_entries && size > kSmallRequestBytes)) {
    return commons().metrics.Refuse(
        Limit::kBatch,
        fmt::format("a batch has at most {} entries, and {} messages and strings in all", limits.batch_entries, most));
  }
  if (grpc::SerializationTraits<google::protobuf::Message>::Deserialize(&bytes, &request).ok()) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("this is not a {}", std::string(request.GetDescriptor()->name())));
}

void Call::OnReadDone(bool ok) {
  const size_t size = ok ? request_.Length() : 0;
  if (!refusal_.ok()) {
    request_.Clear();
    return End(refusal_);
  }
  {
    const std::lock_guard lock(mutex_);
    request_due_at_ = kNever;
    if (status_) return;
  }
  if (!ok) return OnRequestsEnded();

  const absl::Status status = OnRequest(request_);
  request_.Clear();
  // A viewer's refused message is not credited, so a connection that sends many of them is closed in the end.
  if (status.ok() || !pass_.is_viewer()) connection_->Credit(size + size / 64 + kMessageOverhead);
  if (!status.ok()) return End(status);
  // Under the lock, so that it cannot follow the call's finish.
  const std::lock_guard lock(mutex_);
  if (reads_on() && !status_) StartRead(&request_);
}

void Call::Write(const google::protobuf::Message& response) { Write(Serialized(response)); }

void Call::Write(grpc::ByteBuffer response, TaskThread* sender) {
  std::unique_lock lock(mutex_);
  if (status_) return;
  responses_.emplace_back().Swap(&response);
  Continue(std::move(lock), sender);
}

void Call::WriteAndEnd(const google::protobuf::Message& response) {
  grpc::ByteBuffer bytes = Serialized(response);
  std::unique_lock lock(mutex_);
  if (status_) return;
  responses_.emplace_back().Swap(&bytes);
  status_ = absl::OkStatus();
  Continue(std::move(lock));
}

void Call::End(absl::Status status) {
  std::unique_lock lock(mutex_);
  if (status_) return;
  const double now = Broadcast::SteadyClock();
  if (std::optional<grpc::ByteBuffer> ending = may_linger_ ? EndingFor(status) : std::nullopt) {
    responses_.push_back(*std::move(ending));
    lingers_until_ = now + kLingerSeconds;
  }
  cancels_at_ = now + kDrainSeconds;
  status_ = std::move(status);
  Continue(std::move(lock));
}

size_t Call::queued() const {
  const std::lock_guard lock(mutex_);
  return responses_.size();
}

void Call::EndWithToken() {
  const std::lock_guard lock(mutex_);
  token_expires_at_ = pass_.grant->expires_at;
}

void Call::Continue(std::unique_lock<std::mutex> lock, TaskThread* sender) {
  if (std::exchange(is_writing_, true)) return;
  if (sender != nullptr) {
    lock.unlock();
    if (sender->Post([self = weak_from_this().lock()] { self->WriteNext(std::unique_lock(self->mutex_)); })) return;
    lock.lock();
  }
  WriteNext(std::move(lock));
}

void Call::WriteNext(std::unique_lock<std::mutex> lock) {
  const bool has_response = !responses_.empty();
  if (has_response) {
    response_.Swap(&responses_.front());
    responses_.pop_front();
    // The client answers what it is sent with updates of its window.
    connection_->Credit(kMessageOverhead + response_.Length() / 256);
  }
  const bool finishes =
      status_ && responses_.empty() && (!has_response || status_->ok()) && Broadcast::SteadyClock() >= lingers_until_;
  is_writing_ = has_response || finishes;
  const absl::Status status = status_.value_or(absl::OkStatus());
  lock.unlock();

  if (finishes) commons().metrics.CountCall(rule_->method, status.code());
  if (finishes && has_response) {
    StartWriteAndFinish(&response_, {}, grpc::Status::OK);
  } else if (finishes) {
    Finish(ToGrpc(status));
  } else if (has_response) {
    StartWrite(&response_);
  }
}

void Call::OnWriteDone(bool ok) {
  std::unique_lock lock(mutex_);
  response_.Clear();
  if (!ok) {
    responses_.clear();
    lingers_until_ = 0;
    if (!status_) status_ = absl::CancelledError();
  }
  const bool is_idle = responses_.empty() && !status_;
  WriteNext(std::move(lock));
  if (is_idle) OnWritten();
}

void Call::OnCancel() {
  std::unique_lock lock(mutex_);
  responses_.clear();
  lingers_until_ = 0;
  if (!status_) status_ = refusal_.ok() ? absl::CancelledError() : refusal_;
  Continue(std::move(lock));
}

void Call::Poll() {
  const double now = Broadcast::SteadyClock();
  std::unique_lock lock(mutex_);
  if (now >= cancels_at_) {
    cancels_at_ = kNever;
    lock.unlock();
    const std::lock_guard context_lock(context_mutex_);
    if (context_ != nullptr) context_->TryCancel();
    return;
  }
  if (status_) return Continue(std::move(lock));
  const bool is_overdue = now >= request_due_at_;
  const bool has_expired = WallSeconds() >= token_expires_at_;
  lock.unlock();

  if (is_overdue && !refusal_.ok()) return End(refusal_);
  if (is_overdue)
    return End(absl::DeadlineExceededError(
        fmt::format("a call's first message must come within {:g} s", kRequestPatienceSeconds)));
  has_expired ? End(absl::UnauthenticatedError("the stream's token has expired")) : OnPoll();
}

void Call::OnDone() {
  const std::shared_ptr<Call> self = shared_from_this();
  {
    const std::lock_guard lock(context_mutex_);
    context_ = nullptr;
  }
  OnEnded();
  callers_slot_.reset();
  connections_slot_.reset();
  refusals_slot_.reset();
  server_.open_calls.Remove(self);
}

grpc::ByteBuffer JoinResponse(std::string start, int field, std::string bytes) {
  constexpr int kLengthDelimited = 2;
  std::array<uint8_t, 11> prefix = {static_cast<uint8_t>(field << 3 | kLengthDelimited)};
  start.append(prefix.data(), google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(bytes.size(), &prefix[1]));
  auto* owned = new std::string(std::move(bytes));
  const std::array slices = {
      grpc::Slice(start),
      grpc::Slice(owned->data(), owned->size(), [](void* text) { delete static_cast<std::string*>(text); }, owned)};
  return {slices.data(), slices.size()};
}

std::unique_ptr<grpc::Service> MakeService(const google::protobuf::ServiceDescriptor& type, const MakeCall& make) {
  return std::make_unique<RawService>(type, make);
}

}  // namespace posecast
