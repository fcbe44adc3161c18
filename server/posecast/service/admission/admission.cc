#include "posecast/service/admission/admission.h"

#include <cmath>

#include <absl/strings/match.h>
#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/service/calls/grpc_status.h"
#include "posecast/stream/broadcast.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {
namespace {

using Metadata = std::multimap<grpc::string_ref, grpc::string_ref>;

// Returns the first value of the header, or an empty string if there is none.
std::string_view FindHeader(const Metadata& metadata, const char* name) {
  const auto found = metadata.lower_bound(name);
  if (found == metadata.end() || found->first != name) return {};
  return {found->second.data(), found->second.size()};
}

}  // namespace

CallerQuota::CallerQuota(const ServerLimits& limits, Role role)
    : calls_per_second_(role == Role::kViewer ? limits.viewer_calls_a_second : limits.calls_a_second),
      download_bytes_(limits.viewer_download_bytes_a_second) {}

bool CallerQuota::TryTake(RateLimiter& limiter, double cost) {
  const std::lock_guard lock(mutex_);
  return limiter.TryAcquire(cost, Broadcast::SteadyClock());
}

bool CallerQuota::IsIdle() {
  const double now = Broadcast::SteadyClock();
  const std::lock_guard lock(mutex_);
  return calls_.IsIdle(now) && messages_.IsIdle(now) && download_bytes_.IsIdle(now);
}

absl::Status Admission::CheckWorld(const std::string& world) const {
  if (!routed_world.empty() && routed_world != world) {
    return absl::InvalidArgumentError(fmt::format("the call is for world {}, but its '{}' header says {}",
                                                  Quoted(world), wire::kWorldHeader, Quoted(routed_world)));
  }
  if (grant->Covers(world)) return absl::OkStatus();
  return absl::PermissionDeniedError(fmt::format("the token is not for world {}", Quoted(world)));
}

// Checks the token of each call to the reflection service, and lets every other call through to Admit().
class AdmissionControl::Processor final : public grpc::AuthMetadataProcessor {
 public:
  explicit Processor(const AdmissionControl& control) : control_(control) {}

  bool IsBlocking() const override { return false; }

  grpc::Status Process(const InputMetadata& metadata, grpc::AuthContext* /*context*/, OutputMetadata* /*consumed*/,
                       OutputMetadata* /*response*/) override {
    const std::string_view path = FindHeader(metadata, ":path");
    const size_t slash = path.rfind('/');
    const Rule* rule = slash != std::string_view::npos && slash > 0
                           ? RuleFor(path.substr(1, slash - 1), path.substr(slash + 1))
                           : nullptr;
    if (rule == nullptr || !rule->service.starts_with("grpc.reflection.")) return grpc::Status::OK;

    const absl::Status status = control_.Authorize(*rule, FindHeader(metadata, wire::kTokenHeader)).status();
    if (!status.ok()) control_.context_.metrics.CountCall(rule->method, status.code());
    return ToGrpc(status);
  }

 private:
  const AdmissionControl& control_;
};

std::shared_ptr<grpc::AuthMetadataProcessor> AdmissionControl::MakeProcessor() {
  return std::make_shared<Processor>(*this);
}

absl::StatusOr<std::shared_ptr<const Grant>> AdmissionControl::Verify(const std::string& token) const {
  static const auto everything = std::make_shared<const Grant>(Grant::Everything());
  if (keys_ == nullptr) return everything;
  return keys_->Verify(token, WallSeconds());
}

absl::StatusOr<std::shared_ptr<const Grant>> AdmissionControl::Authorize(const Rule& rule,
                                                                         std::string_view authorization) const {
  if (&rule == &kUnknownMethod) return absl::UnimplementedError("this server has no such method");
  if (!rule.least && takes_tokens()) return std::make_shared<const Grant>();
  const std::string_view prefix = wire::kTokenPrefix;
  if (takes_tokens() && !absl::StartsWithIgnoreCase({authorization.data(), authorization.size()}, wire::kTokenPrefix))
    return absl::UnauthenticatedError("this server takes a token, as 'authorization: Bearer TOKEN'");
  authorization.remove_prefix(std::min(prefix.size(), authorization.size()));
  POSECAST_ASSIGN(std::shared_ptr<const Grant> grant, Verify(std::string(authorization)));
  if (grant->role >= rule.least) return grant;
  return absl::PermissionDeniedError(fmt::format("a {} may not call {}", NameOf(grant->role), rule.method));
}

absl::StatusOr<Admission> AdmissionControl::Admit(const CallHeaders& headers, const Rule& rule) {
  POSECAST_ASSIGN(std::shared_ptr<const Grant> grant, Authorize(rule, headers.authorization));
  return AdmitHolder(std::move(grant), headers);
}

absl::StatusOr<Admission> AdmissionControl::Admit(const grpc::CallbackServerContext& call, const Rule& rule) {
  const Metadata& metadata = call.client_metadata();
  POSECAST_ASSIGN(Admission admission, Admit({std::string(FindHeader(metadata, wire::kTokenHeader)),
                                              std::string(FindHeader(metadata, wire::kWorldHeader)), call.peer()},
                                             rule));
  // With two such headers, a proxy might have routed the call by one while this server checks the other.
  if (metadata.count(wire::kWorldHeader) > 1)
    return absl::InvalidArgumentError(fmt::format("a call has only one '{}' header", wire::kWorldHeader));
  return admission;
}

absl::StatusOr<Admission> AdmissionControl::AdmitRelayed(const Admission& relay, const v1::Subscription& start) {
  if (start.name().empty()) return absl::InvalidArgumentError("a relayed stream needs a subscriber's name");
  const double age = start.relay().age();
  if (!std::isfinite(age) || age < 0) return absl::InvalidArgumentError("a relay's age must be 0 or more");
  // The relay stands for a token that was issued when it was opened, so that an ejection bars it but not a later one.
  Grant grant{.role = Role::kViewer,
              .worlds = relay.grant->worlds,
              .subject = start.name(),
              .issued_at = WallSeconds() - age,
              .token_id = start.relay().id()};
  POSECAST_TRY(grant.Check());
  return AdmitHolder(std::make_shared<const Grant>(std::move(grant)), {.routed_world = relay.routed_world});
}

absl::StatusOr<Admission> AdmissionControl::AdmitHolder(std::shared_ptr<const Grant> grant,
                                                        const CallHeaders& headers) {
  Admission admission{.grant = std::move(grant), .routed_world = headers.routed_world};
  const std::string& subject = admission.grant->subject;
  const std::string name = fmt::format("{} {} {}", NameOf(admission.grant->role), subject.empty() ? "at" : "named",
                                       subject.empty() ? headers.peer : subject);
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<CallerQuota>& caller = callers_[name];
    if (caller == nullptr) caller = std::make_shared<CallerQuota>(context_.limits, admission.grant->role);
    admission.caller = caller;
  }
  if (!admission.caller->TryTakeCall()) {
    return context_.metrics.Refuse(
        Limit::kCallRate, fmt::format("a caller may make {:g} calls a second", admission.caller->calls_per_second()));
  }
  return admission;
}

void AdmissionControl::ForgetIdleCallers() {
  const std::lock_guard lock(mutex_);
  std::erase_if(callers_, [](const auto& entry) { return entry.second.use_count() == 1 && entry.second->IsIdle(); });
}

}  // namespace posecast
