#include "posecast/service/gate.h"

#include <cmath>

#include <absl/strings/match.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/service/status.h"
#include "posecast/stream/broadcast.h"
#include "posecast/wire/internal/headers.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

using Metadata = std::multimap<grpc::string_ref, grpc::string_ref>;

std::string_view HeaderIn(const Metadata& metadata, const char* name) {
  const auto found = metadata.lower_bound(name);
  if (found == metadata.end() || found->first != name) return {};
  return {found->second.data(), found->second.size()};
}

}  // namespace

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
    const absl::Status status = gate_.Identify(rule, HeaderIn(metadata, wire::kTokenHeader)).status();
    if (!status.ok()) gate_.commons_.metrics.CountCall(rule != nullptr ? rule->method : "unknown", status.code());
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

absl::StatusOr<std::shared_ptr<const Grant>> Gate::Identify(const Rule* rule, std::string_view authorization) const {
  if (rule == nullptr) return absl::UnimplementedError("this server has no such method");
  if (!rule->least) return std::make_shared<const Grant>();
  const std::string_view prefix = wire::kTokenPrefix;
  if (takes_tokens() && !absl::StartsWithIgnoreCase({authorization.data(), authorization.size()}, wire::kTokenPrefix))
    return absl::UnauthenticatedError("this server takes a token, as 'authorization: Bearer TOKEN'");
  authorization.remove_prefix(std::min(prefix.size(), authorization.size()));
  POSECAST_ASSIGN(std::shared_ptr<const Grant> grant, Verify(std::string(authorization)));
  if (grant->role >= *rule->least) return grant;
  return absl::PermissionDeniedError(fmt::format("a {} may not call {}", NameOf(grant->role), rule->method));
}

absl::Status Gate::CheckRate(const Grant& grant, const grpc::CallbackServerContext& context) {
  const ServerLimits& limits = commons_.limits;
  const double rate = grant.role == Role::kViewer ? limits.viewer_calls_a_second : limits.calls_a_second;
  const std::string caller =
      grant.subject.empty() ? context.peer() : fmt::format("{} {}", NameOf(grant.role), grant.subject);
  std::unique_lock lock(mutex_);
  if (allowances_.try_emplace(caller, rate).first->second.Take(1, Broadcast::SteadyClock())) return absl::OkStatus();
  lock.unlock();
  return commons_.metrics.Refuse(Limit::kCallRate, fmt::format("a caller may make {:g} calls a second", rate));
}

absl::StatusOr<Pass> Gate::Admit(const grpc::CallbackServerContext& context, std::string_view service,
                                 std::string_view method) {
  const Metadata& metadata = context.client_metadata();
  POSECAST_ASSIGN(std::shared_ptr<const Grant> grant,
                  Identify(RuleFor(service, method), HeaderIn(metadata, wire::kTokenHeader)));
  POSECAST_TRY(CheckRate(*grant, context));
  // A proxy may have gone by the other.
  if (metadata.count(wire::kWorldHeader) > 1)
    return absl::InvalidArgumentError(fmt::format("a call has only one '{}' header", wire::kWorldHeader));
  return Pass{std::move(grant), std::string(HeaderIn(metadata, wire::kWorldHeader))};
}

void Gate::Lease(const std::shared_ptr<Tenant>& tenant, double expires_at) {
  if (std::isinf(expires_at)) return;
  const std::lock_guard lock(mutex_);
  leases_[tenant.get()] = {tenant, expires_at};
}

void Gate::Vacate(const Tenant& tenant) {
  const std::lock_guard lock(mutex_);
  leases_.erase(&tenant);
}

void Gate::EvictExpired() {
  std::vector<std::shared_ptr<Tenant>> expired;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(allowances_,
                  [now = Broadcast::SteadyClock()](const auto& entry) { return entry.second.IsUnused(now); });
    std::erase_if(leases_, [&, now = WallSeconds()](const auto& entry) {
      const auto& [tenant, expires_at] = entry.second;
      if (expires_at <= now) expired.push_back(tenant.lock());
      return expires_at <= now;
    });
  }
  for (const std::shared_ptr<Tenant>& tenant : expired) {
    if (tenant != nullptr) tenant->Evict(absl::UnauthenticatedError("the stream's token has expired"));
  }
}

}  // namespace posecast
