#include "generator/methods.h"

#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <absl/strings/substitute.h>

#include "posecast/v1/options.pb.h"

namespace posecast::generator {
namespace {

// Returns the name of the server's constant for a role, such as kAdmin for ROLE_ADMIN.
std::string RoleConstant(v1::MethodRule::Role role) {
  std::string word = absl::AsciiStrToLower(absl::StripPrefix(v1::MethodRule::Role_Name(role), "ROLE_"));
  word.front() = absl::ascii_toupper(word.front());
  return 'k' + word;
}

}  // namespace

absl::StatusOr<std::string> MethodTables(std::span<const google::protobuf::ServiceDescriptor* const> services) {
  std::string all;
  std::map<v1::MethodRule::Kind, std::string> by_kind;
  for (const google::protobuf::ServiceDescriptor* service : services) {
    for (int i = 0; i < service->method_count(); ++i) {
      const google::protobuf::MethodDescriptor& method = *service->method(i);
      const v1::MethodRule& rule = method.options().GetExtension(v1::rule);
      if (rule.role() == v1::MethodRule::ROLE_UNSPECIFIED || rule.kind() == v1::MethodRule::KIND_UNSPECIFIED) {
        return absl::InvalidArgumentError(
            absl::StrCat(method.full_name(), " needs the option (rule), with both a role and a kind"));
      }
      all += absl::Substitute(" \\\n  X($0, $1, $2)", service->name(), method.name(), RoleConstant(rule.role()));
      by_kind[rule.kind()] += absl::Substitute(" \\\n  X($0)", method.name());
    }
  }
  std::string header = absl::Substitute("#pragma once\n\n#define POSECAST_METHODS(X)$0\n", all);
  for (const auto& [kind, methods] : by_kind) {
    header += absl::Substitute("\n#define POSECAST_EACH_$0(X)$1\n",
                               absl::StripPrefix(v1::MethodRule::Kind_Name(kind), "KIND_"), methods);
  }
  return header;
}

}  // namespace posecast::generator
