#include "posecast/service/gate.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/service/status.h"
#include "posecast/stream/broadcast.h"

namespace posecast {
namespace {

using Metadata = std::multimap<grpc::string_ref, grpc::string_ref>;

std::string_view HeaderIn(const Metadata& metadata, const char* name) {
  const auto found = metadata.lower_bound(name);
  if (found == metadata.end() || found->first != name) return {};
  return {found->second.data(), found->second.size()};
}

}  // namespace

Caller::Caller(const ServerLimits& limits, Role role)
    : calls_a_second_(role == Role::kViewer ? limits.viewer_calls_a_second : limits.calls_a_second),
      download_bytes_(limits.viewer_download_bytes_a_second) {}

bool Caller::Take(Allowance& allowance, double cost) {
  const std::lock_guard lock(mutex_);
  return allowance.Take(cost, Broadcast::SteadyClock());
}

bool Caller::IsUnused() {
  const double now = Broadcast::SteadyClock();
  const std::lock_guard lock(mutex_);
  return calls_.IsUnused(now) && messages_.IsUnused(now) && download_bytes_.IsUnused(now);
}

absl::Status Pass::CheckWorld(const std::string& world) const {
  if (!routed_world.empty() && routed_world != world) {
    return absl::InvalidArgumentError(fmt::format("the call is for world {}, but its '{}' header says {}",
                                                  Quoted(world), wire::kWorldHeader, Quoted(routed_world)));
  }
  if (grant->Covers(world)) return absl::OkStatus();
  return absl::PermissionDeniedError(fmt::format("the token is not for world {}", Quoted(world)));
}

class Gate::Processor final : public grpc::AuthMetadataProcessor {
 public:
  explicit Processor(const Gate& gate) : gate_(gate) {}

  bool IsBlocking() const override { return false; }

  grpc::Status Process(const InputMetadata& metadata, grpc::AuthContext* /*context*/, OutputMetadata* /*consumed*/,
                       OutputMetadata* /*response*/) override {
    const std::string_view path = HeaderIn(metadata, ":path");
    const size_t slash = path.rfind('/');
    const Rule* rule = slash != std::string_view::npos && slash > 0
                           ? RuleFor(path.substr(1, slash - 1), path.substr(slash + 1))
                           : nullptr;
    if (rule == nullptr || !rule->service.starts_with("grpc.reflection.")) return grpc::Status::OK;

    const absl::Status status = gate_.Identify(*rule, HeaderIn(metadata, wire::kTokenHeader)).status();
    if (!status.ok()) gate_.commons_.metrics.CountCall(rule->method, status.code());
    return ToGrpc(status);
  }

 private:
  const Gate& gate_;
};

std::shared_ptr<grpc::AuthMetadataProcessor> Gate::MakeProcessor() { return std::make_shared<Processor>(*this); }

absl::StatusOr<std::shared_ptr<const Grant>> Gate::Verify(const std::string& token) const {
  static const auto everything = std::make_shared<const Grant>(Grant::Everything());
  if (keys_ == nullptr) return everything;
  return keys_->Verify(token, WallSeconds());
}

absl::StatusOr<std::shared_ptr<const Grant>> Gate::Identify(const Rule& rule, std::string_view authorization) const {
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

absl::StatusOr<Pass> Gate::Admit(const grpc::CallbackServerContext& context, const Rule& rule) {
  const Metadata& metadata = context.client_metadata();
  Pass pass{.routed_world = std::string(HeaderIn(metadata, wire::kWorldHeader))};
  POSECAST_ASSIGN(pass.grant, Identify(rule, HeaderIn(metadata, wire::kTokenHeader)));

  const std::string& subject = pass.grant->subject;
  const std::string name = fmt::format("{} {} {}", NameOf(pass.grant->role), subject.empty() ? "at" : "named",
                                       subject.empty() ? context.peer() : subject);
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Caller>& caller = callers_[name];
    if (caller == nullptr) caller = std::make_shared<Caller>(commons_.limits, pass.grant->role);
    pass.caller = caller;
  }
  if (!pass.caller->TakeCall()) {
    return commons_.metrics.Refuse(Limit::kCallRate,
                                   fmt::format("a caller may make {:g} calls a second", pass.caller->calls_a_second()));
  }
  // A proxy may have gone by the other.
  if (metadata.count(wire::kWorldHeader) > 1)
    return absl::InvalidArgumentError(fmt::format("a call has only one '{}' header", wire::kWorldHeader));
  return pass;
}

void Gate::ForgetIdleCallers() {
  const std::lock_guard lock(mutex_);
  std::erase_if(callers_, [](const auto& entry) { return entry.second.use_count() == 1 && entry.second->IsUnused(); });
}

}  // namespace posecast
