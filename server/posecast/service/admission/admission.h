// Decides whether a call may begin: who is calling, whether that role may use the method, and at what rate.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include <grpcpp/grpcpp.h>

#include "posecast/access/keyring.h"
#include "posecast/base/rate_limiter.h"
#include "posecast/host/server_context.h"
#include "posecast/service/rules.h"
#include "posecast/stream/session/subscriber_session.h"

namespace posecast {

namespace v1 {
class Subscription;
}  // namespace v1

// The rate limits and counters of one *caller*, on all its connections together. A caller is a token's role and
// subject, or a single connection if there is no subject. Any thread may use this class.
class CallerQuota {
 public:
  CallerQuota(const ServerLimits& limits, Role role);

  double calls_per_second() const { return calls_per_second_; }
  // These three charge the caller for a call, for stream messages, or for downloaded bytes. Each returns false, and
  // charges nothing, if that would exceed the rate limit. Only viewers are charged for messages and downloads here.
  bool TryTakeCall() { return TryTake(calls_, 1); }
  bool TryTakeMessages(double count) { return TryTake(messages_, count); }
  bool TryTakeDownload(size_t bytes) { return TryTake(download_bytes_, static_cast<double>(bytes)); }
  // Returns whether all the rate limiters have recovered, so that forgetting the caller would change nothing.
  bool IsIdle();

  // These two return the counters of the caller's open calls and subscribed streams, which QuotaLeases add to.
  std::atomic<size_t>& open_calls() { return open_calls_; }
  std::atomic<size_t>& streams() { return streams_; }

 private:
  // Charges `cost` to `limiter` under the lock. Returns false if that would exceed its rate.
  bool TryTake(RateLimiter& limiter, double cost);

  const double calls_per_second_;
  std::atomic<size_t> open_calls_ = 0;
  std::atomic<size_t> streams_ = 0;
  std::mutex mutex_;  // Guards the limiters.
  RateLimiter calls_{calls_per_second_};
  RateLimiter messages_{SubscriberSession::kViewerMessagesPerSecond};
  RateLimiter download_bytes_;
};

// The identity and permissions of a call that has been admitted.
struct Admission {
  // Fails unless the token covers `world`, and `routed_world` is either empty or the same world.
  absl::Status CheckWorld(const std::string& world) const;
  bool is_viewer() const { return grant->role == Role::kViewer; }

  // The token's claims. If the server uses tokens but the method needs none, this is a viewer's grant for no world.
  std::shared_ptr<const Grant> grant;
  std::shared_ptr<CallerQuota> caller;
  std::string routed_world;  // The world by which a proxy may have chosen this server, or empty.
};

// What a caller says of itself before its call is admitted, on any transport.
struct CallHeaders {
  std::string authorization;  // "Bearer " and the token, or empty.
  std::string routed_world;
  std::string peer;  // Names the caller's connection.
};

// Checks each call's token against the rule for its method, and each caller's rate of calls. Any thread may use it.
class AdmissionControl {
 public:
  // If `keys` is null, the server takes no tokens, and every caller is an admin.
  AdmissionControl(Keyring* keys, ServerContext& context) : keys_(keys), context_(context) {}

  bool takes_tokens() const { return keys_ != nullptr; }

  // Admits or refuses a call from its headers alone. Every call begins with this, before its request is read.
  absl::StatusOr<Admission> Admit(const CallHeaders& headers, const Rule& rule);
  absl::StatusOr<Admission> Admit(const grpc::CallbackServerContext& call, const Rule& rule);
  // Admits the player that `start` names, whose stream the trusted caller `relay` carries, as a viewer of its worlds.
  absl::StatusOr<Admission> AdmitRelayed(const Admission& relay, const v1::Subscription& start);
  // Verifies `token`, and returns its claims. Streams call this when their client renews its token.
  absl::StatusOr<std::shared_ptr<const Grant>> Verify(const std::string& token) const;
  // Returns a hook that applies the rules to gRPC's own reflection service, whose calls do not come through Admit().
  // gRPC runs such a hook only under TLS.
  std::shared_ptr<grpc::AuthMetadataProcessor> MakeProcessor();

  // Drops the quotas of the callers that have no call open and are idle. Call this now and then.
  void ForgetIdleCallers();

 private:
  class Processor;

  // Returns the grant for a call whose 'authorization' header is `authorization`, or fails if `rule` does not allow the
  // call.
  absl::StatusOr<std::shared_ptr<const Grant>> Authorize(const Rule& rule, std::string_view authorization) const;

  // Admits the holder of `grant`, if it is within its rate of calls.
  absl::StatusOr<Admission> AdmitHolder(std::shared_ptr<const Grant> grant, const CallHeaders& headers);

  Keyring* keys_;
  ServerContext& context_;
  std::mutex mutex_;  // Guards `callers_`.
  std::unordered_map<std::string, std::shared_ptr<CallerQuota>> callers_;
};

}  // namespace posecast
