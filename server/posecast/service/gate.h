#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include <grpcpp/grpcpp.h>

#include "posecast/access/allowance.h"
#include "posecast/access/keyring.h"
#include "posecast/host/commons.h"
#include "posecast/service/rules.h"

namespace posecast {

// What one caller has taken, on all its connections together. A caller is a token's role and subject; or without a
// subject, a connection. Any thread may use it.
class Caller {
 public:
  static constexpr double kViewerMessagesASecond = 1000;

  Caller(const ServerLimits& limits, Role role);

  double calls_a_second() const { return calls_a_second_; }
  bool TakeCall() { return Take(calls_, 1); }
  // These two are for viewers.
  bool TakeMessages(double count) { return Take(messages_, count); }
  bool TakeDownload(size_t bytes) { return Take(download_bytes_, static_cast<double>(bytes)); }
  bool IsUnused();

  std::atomic<size_t>& open_calls() { return open_calls_; }
  std::atomic<size_t>& seats() { return seats_; }

 private:
  bool Take(Allowance& allowance, double cost);

  const double calls_a_second_;
  std::atomic<size_t> open_calls_ = 0;
  std::atomic<size_t> seats_ = 0;
  std::mutex mutex_;
  Allowance calls_{calls_a_second_};
  Allowance messages_{kViewerMessagesASecond};
  Allowance download_bytes_;
};

// A call that has been let in.
struct Pass {
  // It must be the world of the call's header, by which a proxy chose this server; and one of the token's.
  absl::Status CheckWorld(const std::string& world) const;
  bool is_viewer() const { return grant->role == Role::kViewer; }

  // On a server with tokens, a method that takes none has a viewer's grant for no world.
  std::shared_ptr<const Grant> grant;
  std::shared_ptr<Caller> caller;
  std::string routed_world;  // May be empty.
};

// Decides who may call what, and how often. Any thread may use it.
class Gate {
 public:
  // Without keys, everyone may do everything.
  Gate(Keyring* keys, Commons& commons) : keys_(keys), commons_(commons) {}

  bool takes_tokens() const { return keys_ != nullptr; }

  // Every call begins with this, before its request is read.
  absl::StatusOr<Pass> Admit(const grpc::CallbackServerContext& context, const Rule& rule);
  // For a token that comes within a stream.
  absl::StatusOr<std::shared_ptr<const Grant>> Verify(const std::string& token) const;
  // Applies the rules to gRPC's own reflection service, which does not come through Admit. It runs only under TLS.
  std::shared_ptr<grpc::AuthMetadataProcessor> MakeProcessor();

  // Call this now and then.
  void ForgetIdleCallers();

 private:
  class Processor;

  absl::StatusOr<std::shared_ptr<const Grant>> Identify(const Rule& rule, std::string_view authorization) const;

  Keyring* keys_;
  Commons& commons_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Caller>> callers_;
};

}  // namespace posecast
