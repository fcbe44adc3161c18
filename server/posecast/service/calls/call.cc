#include "posecast/service/calls/call.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/service/admission/request_scan.h"
#include "posecast/service/calls/grpc_status.h"

namespace posecast {
namespace {

// A refusal waits this long at most for its request, since a proxy may lose a status that overtakes the request.
constexpr double kRefusalTimeoutSeconds = 1;
// How long a client has to cancel its call after the response from EndingFor().
constexpr double kLingerSeconds = 2;
// Upper bounds on HTTP/2's framing bytes for one message and for one call. They are passed to Connection::Credit(), so
// that they do not count as unread data.
constexpr size_t kMessageOverhead = 96;
constexpr size_t kCallOverhead = 512;

grpc::ByteBuffer SerializeResponse(const google::protobuf::Message& message) {
  grpc::ByteBuffer bytes;
  bool is_own = false;
  grpc::SerializationTraits<google::protobuf::Message>::Serialize(message, &bytes, &is_own);
  return bytes;
}

}  // namespace

absl::Status Call::Admit() {
  POSECAST_ASSIGN(admission_, server_.admission_control.Admit(*grpc_context_, *rule_));
  POSECAST_TRY(open_call_.Open(admission_, *rule_, *connection_, context()));
  connection_->Credit(kCallOverhead + (admission_.is_viewer() ? 0 : wire::kLongestToken));
  return absl::OkStatus();
}

void Call::Begin(grpc::CallbackServerContext& grpc_context, const Rule& rule) {
  POSECAST_ASSERT(rule_ == nullptr);
  grpc_context_ = &grpc_context;
  rule_ = &rule;
  connection_ = server_.connections.Find(grpc_context.peer());
  OnBegin();
  refusal_ = Admit();
  if (refusal_.ok()) {
    OnAdmitted();
    // A controller's single request has no deadline, since it may be large and its link slow.
    if (admission_.is_viewer() || is_client_streaming())
      request_due_at_ = Broadcast::SteadyClock() + OpenCall::kRequestTimeoutSeconds;
    StartRead(&request_);
  } else {
    Refuse();
  }
  server_.open_calls.Add(shared_from_this());
}

void Call::Refuse() {
  const ConnectionTracker::Refusal timing = server_.connections.Refuse(*connection_);
  if (timing == ConnectionTracker::Refusal::kAtOnce) {
    may_linger_ = false;
    return End(refusal_);
  }
  connection_lease_.emplace(connection_->refused_calls()).Set(1);
  refusal_lease_.emplace(server_.connections.refused_calls()).Set(1);
  request_due_at_ = Broadcast::SteadyClock() + kRefusalTimeoutSeconds;
  if (timing == ConnectionTracker::Refusal::kAfterRequest) StartRead(&request_);
}

absl::Status Call::Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  constexpr size_t kMinPartsLimit = 2'000'000;
  constexpr size_t kPartsPerEntry = 8;
  // Not every list is a batch, so the entries of a small request are left for its method to count exactly.
  constexpr size_t kSmallRequestBytes = size_t{64} << 10;
  const ServerLimits& limits = context().limits;
  const size_t size = bytes.Length();
  if (admission_.is_viewer() && size > wire::kLargestViewerMessage) {
    return context().metrics.Refuse(
        Limit::kRequestSize, fmt::format("a viewer's message has at most {} bytes", wire::kLargestViewerMessage));
  }
  RequestOutline outline;
  {
    grpc::ProtoBufferReader reader(&bytes);
    POSECAST_ASSIGN(outline, ScanRequest(reader, size, *request.GetDescriptor()));
  }
  // GetStatus may name no world, and then reports on all the worlds that the token covers.
  if (outline.world && !(outline.world->empty() && rule_->method == "GetStatus"))
    POSECAST_TRY(admission_.CheckWorld(*outline.world));
  if (const size_t limit = std::max(kMinPartsLimit, kPartsPerEntry * limits.batch_entries);
      outline.parts > limit || (outline.entries > limits.batch_entries && size > kSmallRequestBytes)) {
    return context().metrics.Refuse(
        Limit::kBatch,
        fmt::format("a batch has at most {} entries, and {} messages and strings in all", limits.batch_entries, limit));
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
  if (status.ok() || !admission_.is_viewer()) connection_->Credit(size + size / 64 + kMessageOverhead);
  if (!status.ok()) return End(status);
  // The next read is started under the lock, so that it cannot come after the call has been finished.
  const std::lock_guard lock(mutex_);
  if (is_client_streaming() && !status_) StartRead(&request_);
}

void Call::Write(const google::protobuf::Message& response) { Write(SerializeResponse(response)); }

void Call::Write(grpc::ByteBuffer response, TaskThread* sender) {
  std::unique_lock lock(mutex_);
  if (status_) return;
  responses_.emplace_back().Swap(&response);
  WriteIfIdle(std::move(lock), sender);
}

void Call::WriteAndEnd(const google::protobuf::Message& response) {
  grpc::ByteBuffer bytes = SerializeResponse(response);
  std::unique_lock lock(mutex_);
  if (status_) return;
  responses_.emplace_back().Swap(&bytes);
  status_ = absl::OkStatus();
  WriteIfIdle(std::move(lock));
}

void Call::End(absl::Status status) {
  std::unique_lock lock(mutex_);
  if (status_) return;
  const double now = Broadcast::SteadyClock();
  if (std::optional<grpc::ByteBuffer> ending = may_linger_ ? EndingFor(status) : std::nullopt) {
    responses_.push_back(*std::move(ending));
    lingers_until_ = now + kLingerSeconds;
  }
  cancels_at_ = now + OpenCall::kDrainSeconds;
  status_ = std::move(status);
  WriteIfIdle(std::move(lock));
}

size_t Call::queued() const {
  const std::lock_guard lock(mutex_);
  return responses_.size();
}

void Call::EndWhenTokenExpires() {
  const std::lock_guard lock(mutex_);
  token_expires_at_ = admission_.grant->expires_at;
}

void Call::WriteIfIdle(std::unique_lock<std::mutex> lock, TaskThread* sender) {
  if (std::exchange(is_writing_, true)) return;
  if (sender != nullptr) {
    lock.unlock();
    if (sender->Post([self = weak_from_this().lock()] { self->WriteNext(std::unique_lock(self->mutex_)); })) return;
    lock.lock();
  }
  WriteNext(std::move(lock));
}

void Call::WriteNext(std::unique_lock<std::mutex> lock) {
  POSECAST_ASSERT(lock.owns_lock() && is_writing_);
  const bool has_response = !responses_.empty();
  if (has_response) {
    response_.Swap(&responses_.front());
    responses_.pop_front();
    // The client answers each response with HTTP/2 window updates, which the connection must be credited for.
    connection_->Credit(kMessageOverhead + response_.Length() / 256);
  }
  const bool finishes =
      status_ && responses_.empty() && (!has_response || status_->ok()) && Broadcast::SteadyClock() >= lingers_until_;
  is_writing_ = has_response || finishes;
  const absl::Status status = status_.value_or(absl::OkStatus());
  lock.unlock();

  if (finishes) context().metrics.CountCall(rule_->method, status.code());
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
  WriteIfIdle(std::move(lock));
}

void Call::Poll() {
  const double now = Broadcast::SteadyClock();
  std::unique_lock lock(mutex_);
  if (now >= cancels_at_) {
    cancels_at_ = kNever;
    lock.unlock();
    const std::lock_guard context_lock(grpc_context_mutex_);
    if (grpc_context_ != nullptr) grpc_context_->TryCancel();
    return;
  }
  if (status_) return WriteIfIdle(std::move(lock));
  const bool is_overdue = now >= request_due_at_;
  const bool has_expired = WallSeconds() >= token_expires_at_;
  lock.unlock();

  if (is_overdue && !refusal_.ok()) return End(refusal_);
  if (is_overdue) return End(OpenCall::RequestTimeoutError());
  has_expired ? End(absl::UnauthenticatedError("the stream's token has expired")) : OnPoll();
}

void Call::OnDone() {
  const std::shared_ptr<Call> self = shared_from_this();
  {
    const std::lock_guard lock(grpc_context_mutex_);
    grpc_context_ = nullptr;
  }
  OnEnded();
  open_call_.Close();
  connection_lease_.reset();
  refusal_lease_.reset();
  server_.open_calls.Remove(self);
}

grpc::ByteBuffer JoinBytes(const std::string& head, std::string body) {
  auto* owned = new std::string(std::move(body));
  const std::array slices = {
      grpc::Slice(head),
      grpc::Slice(owned->data(), owned->size(), [](void* text) { delete static_cast<std::string*>(text); }, owned)};
  return {slices.data(), slices.size()};
}

}  // namespace posecast
