#include "posecast/tls/client_tls.h"

#include <boost/asio/ssl/context.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/client/internal/security.h"

namespace posecast::internal {

absl::StatusOr<SslPointer> MakeClientTls(const SSL_METHOD& method, const std::string& host,
                                         const Credentials& credentials) try {
  using Context = boost::asio::ssl::context;
  POSECAST_ASSIGN(const std::string authorities, ReadPem(credentials.ca_file));
  POSECAST_ASSIGN(const std::string chain, ReadPem(credentials.certificate_file));
  POSECAST_ASSIGN(const std::string key, ReadPem(credentials.key_file));

  Context context(SSL_CTX_new(&method));
  context.set_verify_mode(boost::asio::ssl::verify_peer);
  // Without a callback, OpenSSL would ask at the terminal for an encrypted key's password.
  context.set_password_callback([](size_t /*size*/, Context::password_purpose /*purpose*/) { return std::string(); });
  if (authorities.empty()) {
    context.set_default_verify_paths();
  } else {
    context.add_certificate_authority(boost::asio::buffer(authorities));
  }
  if (!chain.empty()) {
    context.use_certificate_chain(boost::asio::buffer(chain));
    context.use_private_key(boost::asio::buffer(key), Context::pem);
  }

  SslPointer ssl(SSL_new(context.native_handle()), SSL_free);
  if (ssl == nullptr) return absl::ResourceExhaustedError("TLS cannot be set up");
  SSL_set_min_proto_version(ssl.get(), SSL_is_dtls(ssl.get()) == 1 ? DTLS1_2_VERSION : TLS1_2_VERSION);
  const std::string& name = credentials.server_name.empty() ? host : credentials.server_name;
  // An IP address is checked as one, and is not sent as a server name.
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl.get()), name.c_str()) == 1) return ssl;
  if (SSL_set1_host(ssl.get(), name.c_str()) == 1 && SSL_set_tlsext_host_name(ssl.get(), name.c_str()) == 1) return ssl;
  return absl::InvalidArgumentError("'" + name + "' is not a server's name");
} catch (const boost::system::system_error& error) {
  return absl::InvalidArgumentError(std::string("the TLS files cannot be used: ") + error.what());
}

absl::StatusOr<SslPointer> MakeUnverifiedDtls() {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(DTLS_client_method()), SSL_CTX_free);
  SslPointer ssl(SSL_new(context.get()), SSL_free);
  if (ssl == nullptr) return absl::ResourceExhaustedError("DTLS cannot be set up");
  return ssl;
}

}  // namespace posecast::internal
