#include "posecast/service/transport/credential_store.h"

#include <utility>

#include <grpcpp/security/tls_credentials_options.h>
#include <spdlog/spdlog.h>

#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

// Logs a reload that has changed something, or has failed in a new way. `last_status` holds the previous result.
void LogReload(std::string_view what, const absl::StatusOr<bool>& has_changed, absl::Status& last_status) {
  const bool is_new_error = std::exchange(last_status, has_changed.status()) != has_changed.status();
  if (has_changed.value_or(false)) spdlog::info("the {} are reloaded", what);
  if (!has_changed.ok() && is_new_error)
    spdlog::error("the old {} stay in force: {}", what, std::string(last_status.message()));
}

}  // namespace

absl::StatusOr<std::unique_ptr<CredentialStore>> CredentialStore::Load(const ServerOptions& options) {
  const TlsFiles& tls = options.tls;
  if (tls.certificate.empty() != tls.key.empty() || (tls.key.empty() && !tls.client_ca.empty()))
    return absl::InvalidArgumentError("TLS takes both --tls-cert and --tls-key");
  if (!options.udp_identity.empty() && tls.key.empty())
    return absl::InvalidArgumentError("--udp-identity needs --tls-cert and --tls-key");
  for (const Address& address :
       {options.listen, options.websocket.value_or(Address()), options.udp.value_or(Address())}) {
    if (address.is_loopback() || options.insecure || (!tls.key.empty() && !options.token_keys.empty())) continue;
    return absl::FailedPreconditionError(
        fmt::format("{} is open to the network, so it takes TLS (--tls-cert and --tls-key) and tokens (--token-key); "
                    "or --insecure, to do without",
                    address.ToString()));
  }
  auto store = std::make_unique<CredentialStore>();
  if (!options.token_keys.empty()) {
    store->keys_ = std::make_unique<Keyring>(options.token_keys);
    POSECAST_TRY(store->keys_->Reload().status());
  }
  if (!tls.key.empty()) {
    store->certificates_ = std::make_unique<Certificates>(tls);
    POSECAST_TRY(store->certificates_->Reload().status());
  }
  if (!options.udp_identity.empty()) {
    store->udp_certificates_ =
        std::make_unique<Certificates>(TlsFiles{options.udp_identity, options.udp_identity, tls.client_ca});
    POSECAST_TRY(store->udp_certificates_->Reload().status());
  }
  if (options.udp && tls.key.empty()) {
    store->self_signed_ = MakeSelfSignedDtlsContext();
    if (store->self_signed_ == nullptr) return absl::InternalError("OpenSSL cannot make a certificate for UDP");
  }
  return store;
}

std::shared_ptr<SSL_CTX> CredentialStore::dtls_context() const {
  if (self_signed_ != nullptr) return self_signed_;
  return (udp_certificates_ != nullptr ? udp_certificates_ : certificates_)->dtls_context();
}

std::shared_ptr<grpc::ServerCredentials> CredentialStore::MakeGrpcCredentials(
    const std::shared_ptr<grpc::AuthMetadataProcessor>& processor) const {
  if (certificates_ == nullptr) return grpc::InsecureServerCredentials();
  const std::string identity = certificates_->identity_path();
  const std::string client_ca = certificates_->client_ca_path();
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(identity, identity, client_ca,
                                                                           /*refresh_interval_sec=*/1));
  options.watch_identity_key_cert_pairs();
  if (!client_ca.empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  std::shared_ptr<grpc::ServerCredentials> credentials = grpc::experimental::TlsServerCredentials(options);
  credentials->SetAuthMetadataProcessor(processor);
  return credentials;
}

void CredentialStore::Reload() {
  if (keys_ != nullptr) LogReload("keys for tokens", keys_->Reload(), keys_status_);
  if (certificates_ != nullptr) LogReload("certificates", certificates_->Reload(), certificates_status_);
  if (udp_certificates_ != nullptr)
    LogReload("certificates for UDP", udp_certificates_->Reload(), udp_certificates_status_);
  broken_count_ = (keys_status_.ok() ? 0 : 1) + (certificates_status_.ok() && udp_certificates_status_.ok() ? 0 : 1);
}

}  // namespace posecast
