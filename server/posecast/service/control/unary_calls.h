// The calls that have one request and one response. Each class takes its request to the right thread, and has the
// overload of Answer() for that request's type fill in the response.
#pragma once

#include <atomic>
#include <memory>

#include "posecast/base/status_macros.h"
#include "posecast/messages/message_arena.h"
#include "posecast/queries/queries.h"
#include "posecast/service/calls/call.h"
#include "posecast/service/control/server_calls.h"
#include "posecast/service/control/world_calls.h"

namespace posecast {

// Fails if `request` exceeds the server's limit on batch entries. Only fields with the proto option `batch` count.
absl::Status CheckBatchSize(const google::protobuf::Message& request, ServerContext& context);

// Returns the budget for one call's queries on `hosted`. It is measured in the CPU time of the thread that runs them.
QueryBudget BudgetFor(HostedWorld& hosted);

// Returns whether `request` must be deferred until the world's next tick has ended. Only a snapshot of the whole world
// may need that, since it can be saved only straight after a tick. A stepped world never defers it, since no tick may
// come.
bool MustWaitForTick(HostedWorld& hosted, const google::protobuf::Message& request);

// The base of the classes below. It owns the two messages, and reads and checks the request.
template <typename Request, typename Response>
class UnaryCall : public Call {
 public:
  using Call::Call;

 protected:
  // Answers the request, now or later, by calling Reply(). A failure ends the call instead.
  virtual absl::Status Dispatch() = 0;
  // Ends the call: with the response if `status` is OK, and otherwise with the error.
  void Reply(const absl::Status& status) { status.ok() ? WriteAndEnd(response_) : End(status); }

  const Request& request() const { return request_; }
  Response& response() { return response_; }

 private:
  absl::Status OnRequest(grpc::ByteBuffer& bytes) final {
    POSECAST_TRY(Parse(bytes, request_));
    POSECAST_TRY(CheckBatchSize(request_, context()));
    return Dispatch();
  }

  wire::MessageArena arena_;
  Request& request_ = arena_.Make<Request>();
  Response& response_ = arena_.Make<Response>();
};

// A call about the whole server that is answered at once, on gRPC's thread.
template <typename Request, typename Response>
class ServerCall final : public UnaryCall<Request, Response> {
 public:
  using UnaryCall<Request, Response>::UnaryCall;

 private:
  absl::Status Dispatch() override {
    this->Reply(Answer(this->server().host, *this->admission().grant, this->request(), this->response()));
    return absl::OkStatus();
  }
};

// A call about the whole server that takes too long for gRPC's thread, and is answered on a background thread.
template <typename Request, typename Response>
class BackgroundCall final : public UnaryCall<Request, Response> {
 public:
  // `waiting` counts the calls that wait for any of the background threads.
  BackgroundCall(const CallContext& server, TaskThread& thread, std::atomic<size_t>& waiting)
      : UnaryCall<Request, Response>(server), thread_(thread), waiting_(waiting) {}

 private:
  absl::Status Dispatch() override {
    if (waiting_ >= WorldThread::kMaxWaitingCalls) {
      return this->context().metrics.Refuse(Limit::kWaitingCalls,
                                            "the server is overloaded: too many calls are waiting");
    }
    ++waiting_;
    thread_.Post([this, self = this->shared_from_this()] {
      --waiting_;
      this->Reply(Answer(this->server().host, *this->admission().grant, this->request(), this->response()));
    });
    return absl::OkStatus();
  }

  TaskThread& thread_;
  std::atomic<size_t>& waiting_;
};

// A query of one world, or a call that changes one. It is answered on that world's thread, between two ticks.
template <typename Request, typename Response>
class WorldCall final : public UnaryCall<Request, Response> {
 public:
  using UnaryCall<Request, Response>::UnaryCall;

 private:
  absl::Status Dispatch() override {
    POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> found,
                    this->server().host.worlds().Find(this->request().world()));
    HostedWorld& hosted = *found;
    const auto answer = [this, self = this->shared_from_this(), &hosted] {
      const absl::Status status = AnswerIdempotently(hosted);
      hosted.Commit();
      this->Reply(status);
    };
    return hosted.PostCall([this, &hosted, answer](const absl::Status& refusal) {
      if (!refusal.ok()) return this->End(refusal);
      MustWaitForTick(hosted, this->request()) ? hosted.AfterTick(answer) : answer();
    });
  }

  // Runs the handler idempotently. A retry, which is recognized by its call id, gets the cached response instead.
  absl::Status AnswerIdempotently(HostedWorld& hosted) {
    if constexpr (requires(Request request) { request.call(); }) {
      const IdempotencyCache::CallId id{this->request().call().caller(), this->request().call().sequence()};
      if (id.caller == 0) return RunHandler(hosted);
      POSECAST_ASSIGN(const std::string* earlier, hosted.clients().responses().Find(id));
      if (earlier != nullptr) {
        if (this->response().ParseFromString(*earlier)) return absl::OkStatus();
        return absl::InvalidArgumentError("this id was that of another kind of call");
      }
      POSECAST_TRY(RunHandler(hosted));
      hosted.clients().StoreResponse(id, this->response().SerializeAsString());
      return absl::OkStatus();
    } else {
      return RunHandler(hosted);
    }
  }

  // Calls the overload of Answer() for the request. A read-only query is given a QueryBudget.
  absl::Status RunHandler(HostedWorld& hosted) {
    if constexpr (requires(Request request, Response response) { Answer(hosted, request, response); }) {
      if (!kIsForReplays<Request> && hosted.replay_handler())
        return absl::FailedPreconditionError("this world is a replay, which only its log can change");
      return Answer(hosted, this->request(), this->response());
    } else {
      QueryBudget budget = BudgetFor(hosted);
      absl::Status status = Answer(QueryContext{hosted.world(), budget}, this->request(), this->response());
      if (budget.has_refused()) this->context().metrics.CountRefusal(Limit::kQueryWork);
      return status;
    }
  }
};

// One GetStatus call. The status of all worlds is answered at once, and the details of one world on that world's
// thread.
class GetStatusCall final : public UnaryCall<v1::GetStatusRequest, v1::GetStatusResponse> {
 public:
  using UnaryCall::UnaryCall;

 private:
  absl::Status Dispatch() override;
  void ReplyWith(const ServerStatus& status);
};

}  // namespace posecast
