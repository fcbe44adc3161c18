#include "posecast/cli/output.h"

#include <chrono>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "posecast/diagnostics/names.h"

namespace posecast::cli {
namespace {

// Formats `number` with `digits` significant digits. Rounding noise such as -1e-17 becomes 0, and NaN or infinity
// becomes null.
std::string JsonNumber(double number, int digits) {
  if (!std::isfinite(number)) return "null";
  return fmt::format("{:.{}g}", std::abs(number) < 1e-9 ? 0.0 : number, digits);
}

// Formats `p` and `q` as the JSON members "position" and "rotation", without enclosing braces.
std::string PositionAndRotationJson(const glm::dvec3& p, const glm::dquat& q, int position_digits) {
  constexpr int kDigits = 7;
  return fmt::format(R"("position": [{}, {}, {}], "rotation": [{}, {}, {}, {}])", JsonNumber(p.x, position_digits),
                     JsonNumber(p.y, position_digits), JsonNumber(p.z, position_digits), JsonNumber(q.x, kDigits),
                     JsonNumber(q.y, kDigits), JsonNumber(q.z, kDigits), JsonNumber(q.w, kDigits));
}

}  // namespace

Diagnostics MakeProgressDiagnostics(Diagnostics::Advice advice, std::function<void(const std::string&)> say) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kPeriod(1);
  if (!say) say = [](const std::string& line) { fmt::print(stderr, "{}\n", line); };
  return Diagnostics(advice, [say, kPeriod, due = Clock::now() + kPeriod](std::string_view what, double share) mutable {
    if (Clock::now() < due) return;
    due = Clock::now() + kPeriod;
    say(fmt::format("{}: {:.0f}%", Printable(what), 100 * share));
  });
}

int PrintDiagnostics(const Diagnostics& diagnostics, std::FILE* to) {
  for (const std::string& line : diagnostics.lines()) fmt::print(to, "{}\n", line);
  return diagnostics.error_count() > 0 ? 1 : 0;
}

int PrintFailure(const absl::Status& status) {
  if (status.ok()) return 0;
  fmt::print(stderr, "error: {}\n", Printable(std::string(status.message())));
  return 1;
}

std::string JsonString(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string JsonMembers(const Placement& placement) {
  return PositionAndRotationJson(placement.position, placement.rotation, 11);
}

std::string JsonMember(std::string_view name, const Transform& transform) {
  return fmt::format("{}: {{{}}}", JsonString(name),
                     PositionAndRotationJson(transform.translation, glm::dquat(transform.rotation), 7));
}

}  // namespace posecast::cli
