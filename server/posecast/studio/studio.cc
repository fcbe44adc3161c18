#include "posecast/studio/studio.h"

#include <httplib.h>

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/folder/edition.h"
#include "posecast/studio/api.h"

namespace posecast::studio {
namespace {

constexpr size_t kStudioThreads = 32;  // Each connection holds a thread, and a browser keeps six connections open.
constexpr size_t kMaxCallBytes = size_t{128} << 20;
constexpr const char* kPlainText = "text/plain; charset=utf-8";

// Maps the URL path of each of the page's files to its bytes.
using PageFiles = std::map<std::string, std::string>;

// Reads all the page's files into memory, so that no request's path is ever looked up on disk.
absl::StatusOr<PageFiles> ReadPage(const std::filesystem::path& folder) {
  Diagnostics ignored;
  PageFiles files;
  for (const std::filesystem::path& file : FindFiles(folder, "", ignored)) {
    if (std::error_code error; is_directory(file, error)) continue;
    POSECAST_ASSIGN(files['/' + file.lexically_relative(folder).generic_string()], ReadWhole(file));
  }
  if (files.contains("/index.html")) return files;
  return absl::FailedPreconditionError(
      "this build has no page for the studio; run `./dev studio`, or configure with -DPOSECAST_BUILD_STUDIO=ON");
}

// Generates the random bearer token that the page must send with every API call.
absl::StatusOr<std::string> NewToken() {
  std::string bytes(24, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(bytes.size())) != 1)
    return absl::InternalError("the system gives no random numbers for a token");
  return absl::WebSafeBase64Escape(bytes);
}

// Returns the reason for refusing a request that is not from the studio's own page, or else an empty string. The Host
// header may name any port, so that the studio works through a tunnel.
std::string RefusalReason(const httplib::Request& request, const std::string& token) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.rfind(':'));
  if (name != "127.0.0.1" && name != "localhost") return "the studio answers only to 127.0.0.1 and localhost";
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
    return "the studio answers only its own page";
  if (request.method == "GET") return "";
  const std::string given = request.get_header_value("Authorization");
  const std::string wanted = "Bearer " + token;
  if (given.size() == wanted.size() && CRYPTO_memcmp(given.data(), wanted.data(), wanted.size()) == 0) return "";
  return "this page's token is not the studio's; open the link that `posecast studio` printed";
}

// Sets a body that is sent uncompressed. With set_content, httplib would compress it, which takes far longer than
// sending it over loopback.
void SetBody(httplib::Response& response, std::string body, const char* type) {
  const size_t size = body.size();
  response.set_content_provider(size, type,
                                [bytes = std::move(body)](size_t at, size_t count, httplib::DataSink& sink) {
                                  return sink.write(bytes.data() + at, count);
                                });
}

// Makes `response` an HTTP error, with the status code and the message that correspond to `status`.
void SetFailure(httplib::Response& response, const absl::Status& status) {
  response.status = absl::IsPermissionDenied(status) ? 403
                    : absl::IsNotFound(status)       ? 404
                    : absl::IsAborted(status)        ? 409
                                                     : 400;
  response.set_content(std::string(status.message()), kPlainText);
}

// Adds the security headers to every response, and refuses foreign requests before they reach a route.
void AddAccessChecks(httplib::Server& server, const std::string& token) {
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"Cache-Control", "no-store"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"}});
  server.set_pre_routing_handler([token](const httplib::Request& request, httplib::Response& response) {
    const std::string refusal = RefusalReason(request, token);
    if (refusal.empty()) return httplib::Server::HandlerResponse::Unhandled;
    SetFailure(response, absl::PermissionDeniedError(refusal));
    response.set_header("Connection", "close");  // The request's body has not been read.
    return httplib::Server::HandlerResponse::Handled;
  });
}

// Adds the routes for the page's files and for its calls.
void AddRoutes(httplib::Server& server, const PageFiles& files, const std::shared_ptr<Api>& api) {
  server.set_keep_alive_max_count(1000);
  server.set_payload_max_length(kMaxCallBytes);
  server.set_write_timeout(10);
  server.Get("/[-./\\w]{0,100}", [files](const httplib::Request& request, httplib::Response& response) {
    const auto file = files.find(request.path == "/" ? "/index.html" : request.path);
    if (file == files.end()) return SetFailure(response, absl::NotFoundError("there is no such page"));
    const std::string& name = file->first;
    SetBody(response, file->second,
            name.ends_with(".js")    ? "text/javascript"
            : name.ends_with(".css") ? "text/css"
                                     : "text/html");
  });
  server.Post("/api/([a-z/]{1,100})", [api](const httplib::Request& request, httplib::Response& response) {
    absl::StatusOr<std::string> answer = api->Handle(request.matches[1], request.body);
    if (!answer.ok()) return SetFailure(response, answer.status());
    SetBody(response, *std::move(answer), "application/json");
  });
}

}  // namespace

absl::StatusOr<Studio> Start(Options options) {
  std::error_code error;
  if (!is_directory(options.folder, error)) return absl::NotFoundError(options.folder.string() + " is not a folder");
  options.folder = canonical(options.folder, error);
  POSECAST_ASSIGN(const PageFiles files, ReadPage(options.share / "studio"));
  POSECAST_ASSIGN(const std::string token, NewToken());
  const auto set_up = [&](httplib::Server& server) {
    AddAccessChecks(server, token);
    AddRoutes(server, files, std::make_shared<Api>(options));
  };
  Studio studio;
  POSECAST_ASSIGN(studio.server, HttpServer::Start({"127.0.0.1", options.port}, kStudioThreads, set_up));
  studio.link = fmt::format("http://{}/#token={}", studio.server->address().ToString(), token);
  return studio;
}

}  // namespace posecast::studio
