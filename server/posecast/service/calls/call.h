// The base class of every gRPC call that the server handles.
#pragma once

#include <deque>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <google/protobuf/message.h>
#include <grpcpp/grpcpp.h>

#include "posecast/host/host.h"
#include "posecast/host/quota_lease.h"
#include "posecast/service/admission/open_call.h"
#include "posecast/service/calls/open_calls.h"
#include "posecast/service/transport/connection_tracker.h"

namespace posecast {

// The parts of a server that its calls use. They outlive every call.
struct CallContext {
  Host& host;
  AdmissionControl& admission_control;
  ConnectionTracker& connections;
  OpenCalls& open_calls;
};

// One call of any method. To gRPC every call is a stream of bytes in both directions, so that its token can be checked
// before its request is read, and the request can be checked before it is parsed. This class does all that the methods
// have in common: admission, deadlines, the queue of responses, and ending. A subclass implements OnRequest().
//
// The hooks run on gRPC's threads, except OnPoll(). Any thread may write responses or end the call.
class Call : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>,
             public std::enable_shared_from_this<Call> {
 public:
  explicit Call(const CallContext& server) : server_(server) {}

  // Admits or refuses the call, and adds it to the open calls. Call this once, when gRPC asks for the call's reactor.
  void Begin(grpc::CallbackServerContext& grpc_context, const Rule& rule);
  // Ends the call after the responses that are queued. Only the first status counts.
  void End(absl::Status status);
  // Ends or cancels the call if one of its deadlines has passed, and otherwise calls OnPoll().
  void Poll();

 protected:
  const CallContext& server() const { return server_; }
  ServerContext& context() const { return server_.host.context(); }
  // Returns the caller's identity and permissions. They have no lock, so only OnRequest() and the work that it starts
  // may use them.
  Admission& admission() { return admission_; }

  // Parses `bytes` into `request`, after checking their size against the limits and their world against the token.
  absl::Status Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& request);
  // Queues a response. If `sender` is given, the write is started on that thread, to spare the calling one.
  void Write(grpc::ByteBuffer response, TaskThread* sender = nullptr);
  void Write(const google::protobuf::Message& response);
  // Sends the last response, and ends the call with OK.
  void WriteAndEnd(const google::protobuf::Message& response);
  // Returns how many responses are waiting behind the one that is being written.
  size_t queued() const;
  // Makes the call end when its token expires.
  void EndWhenTokenExpires();
  // Returns whether the client has sent the header `name`. Only OnBegin() needs this, and it is not safe once the call
  // ends.
  bool has_header(const char* name) const { return grpc_context_->client_metadata().contains(name); }

  // Runs first of all, even for a call that will be refused.
  virtual void OnBegin() {}
  // Runs once the call has been admitted, before any other hook but OnBegin().
  virtual void OnAdmitted() {}
  // Handles one request. Returning an error ends the call with that error.
  virtual absl::Status OnRequest(grpc::ByteBuffer& bytes) = 0;
  // Returns whether the client may send more than one request.
  virtual bool is_client_streaming() const { return false; }
  // Runs when the client has closed its side of the call while a request was awaited.
  virtual void OnRequestsEnded() { End(absl::InvalidArgumentError("the call ended before its request")); }
  // Returns a last response that carries the call's status, if the client wants one because a proxy may lose the real
  // status. The call then *lingers*: it stays open for a moment, so that the client can cancel it first.
  virtual std::optional<grpc::ByteBuffer> EndingFor(const absl::Status& /*status*/) const { return std::nullopt; }
  // Runs when all the responses so far have been written, unless the call is ending.
  virtual void OnWritten() {}
  // Runs several times a second on the server's polling thread, unless the call is ending.
  virtual void OnPoll() {}
  // Runs last of all, when gRPC is done with the call.
  virtual void OnEnded() {}

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  void OnReadDone(bool ok) final;
  void OnWriteDone(bool ok) final;
  void OnCancel() final;
  void OnDone() final;

  // Checks the token and the caller's limits, and counts the call as open.
  absl::Status Admit();
  // Arranges for the call to end with `refusal_`, at the time that the ConnectionTracker chooses.
  void Refuse();
  // Calls WriteNext(), on `sender` if given, unless a write is in flight. Takes over the lock on `mutex_`, and releases
  // it.
  void WriteIfIdle(std::unique_lock<std::mutex> lock, TaskThread* sender = nullptr);
  // Writes the next queued response, or finishes the call if it is ending. The caller must have set `is_writing_`, or
  // be completing a write. Releases `lock`.
  void WriteNext(std::unique_lock<std::mutex> lock);

  const CallContext& server_;
  const Rule* rule_ = nullptr;
  std::shared_ptr<Connection> connection_;
  Admission admission_;
  absl::Status refusal_;  // Why the call was not admitted, or OK.
  OpenCall open_call_;
  std::optional<QuotaLease> connection_lease_;  // Counts this among its connection's refused calls.
  std::optional<QuotaLease> refusal_lease_;     // Counts this among the server's refused calls.
  grpc::ByteBuffer request_;                    // The buffer of the read that is in flight.
  grpc::ByteBuffer response_;                   // The buffer of the write that is in flight.

  // Keeps `grpc_context_` valid while Poll() cancels it. It is recursive because gRPC may call OnDone() from within the
  // cancellation.
  std::recursive_mutex grpc_context_mutex_;
  grpc::CallbackServerContext* grpc_context_ = nullptr;  // Null once gRPC is done with the call.

  mutable std::mutex mutex_;                // Guards all that follows.
  std::deque<grpc::ByteBuffer> responses_;  // The responses that wait to be written.
  std::optional<absl::Status> status_;      // The status that the call ends with, once that has been decided.
  bool may_linger_ = true;                  // Whether End() may send the response from EndingFor(), and then wait.
  bool is_writing_ = false;           // Whether a write is in flight. It stays set once the call has been finished.
  double token_expires_at_ = kNever;  // The time in seconds since 1970.
  // These three are in seconds on the steady clock.
  double request_due_at_ = kNever;  // When the call ends if its first request has not come.
  double lingers_until_ = 0;        // The call is not finished before this time.
  double cancels_at_ = kNever;      // When an ending call is cancelled if its client has still not read the responses.
};

// Returns the response that is `head` followed by `body`, without copying `body`.
grpc::ByteBuffer JoinBytes(const std::string& head, std::string body);

}  // namespace posecast
