#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include <grpcpp/grpcpp.h>
#include <grpcpp/security/auth_metadata_processor.h>

#include "posecast/access/allowance.h"
#include "posecast/access/keyring.h"
#include "posecast/host/commons.h"
#include "posecast/service/rules.h"

namespace posecast {

// A call that has been let in.
struct Pass {
  // It must be the world of the call's header, by which a proxy chose this server; and one of the token's.
  absl::Status CheckWorld(const std::string& world) const;

  std::shared_ptr<const Grant> grant;
  std::string routed_world;  // May be empty.
};

// A stream, which must end when its token does.
class Tenant {
 public:
  virtual ~Tenant() = default;
  virtual void Evict(const absl::Status& why) = 0;
};

// Decides who may call what, and how often. Any thread may use it.
class Gate {
 public:
  // Without keys, everyone may do everything.
  Gate(Keyring* keys, Commons& commons) : keys_(keys), commons_(commons) {}

  bool takes_tokens() const { return keys_ != nullptr; }

  // Every handler begins with this.
  absl::StatusOr<Pass> Admit(const grpc::CallbackServerContext& context, std::string_view service,
                             std::string_view method);
  // For a token that comes within a stream.
  absl::StatusOr<std::shared_ptr<const Grant>> Verify(const std::string& token) const;
  // Applies the same rules before gRPC reads a request, and to its own services too. It runs only under TLS.
  std::shared_ptr<grpc::AuthMetadataProcessor> MakeProcessor();

  // Replaces the lease that it had.
  void Lease(const std::shared_ptr<Tenant>& tenant, double expires_at);
  void Vacate(const Tenant& tenant);
  // Several times a second.
  void EvictExpired();

 private:
  class Processor;

  absl::StatusOr<std::shared_ptr<const Grant>> Identify(const Rule* rule, std::string_view authorization) const;
  absl::Status CheckRate(const Grant& grant, const grpc::CallbackServerContext& context);

  Keyring* keys_;
  Commons& commons_;

  std::mutex mutex_;
  std::unordered_map<std::string, Allowance> allowances_;
  std::map<const Tenant*, std::pair<std::weak_ptr<Tenant>, double>> leases_;
};

}  // namespace posecast
