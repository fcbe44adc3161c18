// Calls every method that the services describe, so that a new one cannot be left open.
#include <future>
#include <set>

#include <google/protobuf/dynamic_message.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "posecast/base/files.h"
#include "posecast/service/rules.h"
#include "posecast/service/server.h"
#include "posecast/v1/control.pb.h"
#include "posecast/v1/stream.pb.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"
#include "support/servers/test_credentials.h"

namespace posecast::test {
namespace {

using google::protobuf::MethodDescriptor;
using Headers = std::vector<std::pair<std::string, std::string>>;

std::vector<const MethodDescriptor*> AllMethods() {
  std::vector<const MethodDescriptor*> methods;
  for (const auto* file : {v1::StepRequest::descriptor()->file(), v1::SubscribeRequest::descriptor()->file()}) {
    for (int service = 0; service < file->service_count(); ++service) {
      for (int i = 0; i < file->service(service)->method_count(); ++i)
        methods.push_back(file->service(service)->method(i));
    }
  }
  return methods;
}

// Empty for a method that names no world.
std::string RequestNaming(const std::string& world, const MethodDescriptor& method) {
  google::protobuf::DynamicMessageFactory factory;
  const std::unique_ptr<google::protobuf::Message> request(factory.GetPrototype(method.input_type())->New());
  google::protobuf::Message* part = request.get();
  if (const auto* start = method.input_type()->FindFieldByName("start"))
    part = request->GetReflection()->MutableMessage(part, start);
  if (const auto* field = part->GetDescriptor()->FindFieldByName("world"))
    part->GetReflection()->SetString(part, field, world);
  return request->SerializeAsString();
}

// With and without TLS, since they check tokens in different places.
class Rules : public testing::TestWithParam<bool> {
 protected:
  Rules() {
    ServerOptions options = keys.Options();
    options.limits.viewer_calls_a_second = 1000;
    if (!GetParam()) options.tls = {};
    server = Server::Start(StreamTestCatalog(), options).value();
    channel = grpc::CreateChannel(server->address(),
                                  GetParam() ? grpc::SslCredentials({ReadWhole(keys.path() / "ca.crt").value()})
                                             : grpc::InsecureChannelCredentials());
  }

  grpc::Status Call(const std::string& path, const std::string& request, const Headers& headers) const {
    grpc::ClientContext context;
    for (const auto& [name, value] : headers) context.AddMetadata(name, value);
    const grpc::Slice slice(request);
    const grpc::ByteBuffer in(&slice, 1);
    grpc::ByteBuffer out;
    std::promise<grpc::Status> done;
    grpc::GenericStub(channel).UnaryCall(&context, path, {}, &in, &out,
                                         [&](const grpc::Status& status) { done.set_value(status); });
    return done.get_future().get();
  }

  grpc::Status Call(const MethodDescriptor& method, const Headers& headers) const {
    return Call('/' + std::string(method.service()->full_name()) + '/' + std::string(method.name()),
                RequestNaming("arena", method), headers);
  }

  Headers As(Role role, const std::string& world = "*") const {
    return {{"authorization", "Bearer " + keys.Token({role, {world}, "ann"})}};
  }

  std::set<std::string> AllowedTo(const Headers& headers) const {
    std::set<std::string> allowed;
    for (const MethodDescriptor* method : AllMethods()) {
      const grpc::StatusCode code = Call(*method, headers).error_code();
      if (code != grpc::PERMISSION_DENIED && code != grpc::UNAUTHENTICATED) allowed.emplace(method->name());
      // A stream of a world that is there would not end.
      if (method->name() == "CreateWorld") Call("/posecast.v1.ControlService/DeleteWorld", "\n\5arena", headers);
    }
    return allowed;
  }

  const TestCredentials keys;
  std::unique_ptr<Server> server;
  std::shared_ptr<grpc::Channel> channel;
};

TEST_P(Rules, NoMethodIsOpenWithoutAGoodToken) {
  EXPECT_THAT(AllowedTo({}), IsEmpty());
  EXPECT_THAT(AllowedTo({{"authorization", "Bearer " + TestCredentials().Token(Grant::Everything())}}), IsEmpty());
  EXPECT_THAT(
      AllowedTo({{"authorization", "Bearer " + keys.Token({.role = Role::kAdmin, .worlds = {"*"}, .expires_at = 1})}}),
      IsEmpty());
}

TEST_P(Rules, EachRoleHasItsMethodsAndNoMore) {
  EXPECT_THAT(AllowedTo(As(Role::kViewer)), ElementsAre("Download", "Subscribe"));
  std::set<std::string> all = AllowedTo(As(Role::kAdmin));
  EXPECT_THAT(all, SizeIs(AllMethods().size()));
  for (const std::string& method : AllowedTo(As(Role::kController))) all.erase(method);
  EXPECT_THAT(all, ElementsAre("AddGraph", "ExportWorld", "FinishExport", "ImportWorld", "ReloadAssets"));
}

TEST_P(Rules, ATokenOpensNoWorldButItsOwn) {
  EXPECT_THAT(AllowedTo(As(Role::kAdmin, "lobby")),
              ElementsAre("AddGraph", "Download", "ListClips", "ListGraphs", "ListRigs", "ListWorlds", "ReloadAssets"));
}

TEST_P(Rules, ACallThatAProxyRoutedByAnotherWorldIsRefused) {
  Headers headers = As(Role::kAdmin);
  headers.emplace_back("posecast-world", "lobby");
  for (const MethodDescriptor* method : AllMethods()) {
    if (RequestNaming("arena", *method).empty()) continue;
    EXPECT_THAT(Call(*method, headers).error_message(), HasSubstr("header says 'lobby'")) << method->name();
  }
}

TEST_P(Rules, HealthIsOpenAndReflectionIsNot) {
  EXPECT_TRUE(Call("/grpc.health.v1.Health/Check", "", {}).ok());
  const std::string reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  const std::string list_services = "\x3a\x01*";
  EXPECT_FALSE(Call(reflection, list_services, {}).ok());
  EXPECT_FALSE(Call(reflection, list_services, As(Role::kViewer)).ok());
  EXPECT_EQ(Call(reflection, list_services, As(Role::kAdmin)).ok(), GetParam());
  EXPECT_EQ(RuleFor(kControlService, "Shutdown"), nullptr);
  EXPECT_EQ(Call("/posecast.v1.ControlService/Shutdown", "", As(Role::kAdmin)).error_code(), grpc::UNIMPLEMENTED);
}

INSTANTIATE_TEST_SUITE_P(Tls, Rules, testing::Bool());

}  // namespace
}  // namespace posecast::test
