#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include <google/protobuf/message.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include "posecast/host/worlds.h"
#include "posecast/service/connections.h"
#include "posecast/service/gate.h"

namespace posecast {

class Call;

// The calls that gRPC has not yet let go of. Any thread may use it.
class OpenCalls {
 public:
  void Add(const std::shared_ptr<Call>& call);
  void Remove(const std::shared_ptr<Call>& call);
  // Lets each see to its deadlines. Call this several times a second.
  void Poll() const;
  size_t size() const;

 private:
  mutable std::mutex mutex_;
  std::set<std::shared_ptr<Call>> calls_;
};

// The parts of a server that its calls use.
struct CallContext {
  Worlds& worlds;
  Gate& gate;
  Connections& connections;
  OpenCalls& open_calls;
};

// One call of any method. To gRPC each is a stream of bytes both ways, so that its token is checked before its request
// is read, and the request is checked before it is parsed. This class does all that the methods have in common:
// admission, deadlines, the queue of responses, and ending.
class Call : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>,
             public std::enable_shared_from_this<Call> {
 public:
  // How many calls may be open at once, of one viewer and of one connection without a token.
  static constexpr size_t kMostOfAViewer = 128;
  static constexpr size_t kMostWithoutToken = 4;

  explicit Call(const CallContext& server) : server_(server) {}

  void Begin(grpc::CallbackServerContext& context, const Rule& rule);
  // Ends the call after the responses that wait. Only the first status counts. Any thread may call it.
  void End(absl::Status status);
  void Poll();

 protected:
  const CallContext& server() const { return server_; }
  Commons& commons() const { return server_.worlds.commons(); }
  // Only OnRequest may use this, or what that starts.
  Pass& pass() { return pass_; }

  // Checks a request's bytes against the limits, and its world against the token. Only then does it parse them.
  absl::Status Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& request);
  // Queues a response. With a `sender`, gRPC's work of starting to write is left to that thread.
  void Write(grpc::ByteBuffer response, TaskThread* sender = nullptr);
  void Write(const google::protobuf::Message& response);
  // Sends the last response, and ends the call with OK.
  void WriteAndEnd(const google::protobuf::Message& response);
  size_t queued() const;
  // The call ends when its token expires. Call this again after a renewal.
  void EndWithToken();
  bool has_header(const char* name) const { return context_->client_metadata().contains(name); }

  // A failure ends the call.
  virtual absl::Status OnRequest(grpc::ByteBuffer& bytes) = 0;
  // Whether the client may send more than one request.
  virtual bool reads_on() const { return false; }
  virtual void OnRequestsEnded() { End(absl::InvalidArgumentError("the call ended before its request")); }
  // Returns a last response that tells the status, if the client wants one.
  virtual std::optional<grpc::ByteBuffer> EndingFor(const absl::Status& /*status*/) const { return std::nullopt; }
  virtual void OnBegin() {}
  // All the responses so far have been written.
  virtual void OnWritten() {}
  virtual void OnPoll() {}
  // gRPC is done with the call.
  virtual void OnEnded() {}

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  void OnReadDone(bool ok) final;
  void OnWriteDone(bool ok) final;
  void OnCancel() final;
  void OnDone() final;

  absl::Status Admit();
  void Refuse();
  // These take the lock, and release it. The first starts the next write or the finish, unless one is under way.
  void Continue(std::unique_lock<std::mutex> lock, TaskThread* sender = nullptr);
  // The caller has set `is_writing_`.
  void WriteNext(std::unique_lock<std::mutex> lock);

  const CallContext& server_;
  const Rule* rule_ = nullptr;
  std::shared_ptr<Connection> connection_;
  Pass pass_;
  absl::Status refusal_;
  std::optional<Share> callers_slot_;
  std::optional<Share> connections_slot_;
  std::optional<Share> refusals_slot_;
  grpc::ByteBuffer request_;   // The read in flight owns it.
  grpc::ByteBuffer response_;  // The write in flight owns it.

  // gRPC may call back from within a cancellation.
  std::recursive_mutex context_mutex_;
  grpc::CallbackServerContext* context_ = nullptr;

  mutable std::mutex mutex_;
  std::deque<grpc::ByteBuffer> responses_;
  std::optional<absl::Status> status_;
  bool may_linger_ = true;
  bool is_writing_ = false;  // It stays set once the call has been finished.
  double token_expires_at_ = kNever;
  // These three are on the steady clock.
  double request_due_at_ = kNever;
  double lingers_until_ = 0;
  double cancels_at_ = kNever;
};

// Makes a response whose last field has those bytes, which gRPC is given without a copy. `start` has the other fields.
grpc::ByteBuffer JoinResponse(std::string start, int field, std::string bytes);

// Makes a service of that type, whose calls `make` makes. Each method must have a rule.
using MakeCall = std::function<std::shared_ptr<Call>(const google::protobuf::MethodDescriptor& method)>;
std::unique_ptr<grpc::Service> MakeService(const google::protobuf::ServiceDescriptor& type, const MakeCall& make);

}  // namespace posecast
