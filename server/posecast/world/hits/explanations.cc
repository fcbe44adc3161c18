#include "posecast/world/hits/explanations.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"

namespace posecast::world_internal {
namespace {

using Reason = HitExplanation::Reason;

// The search for the nearest hitbox widens in three steps, to these many metres.
constexpr double kNearMargin = 0.5;
constexpr double kMiddleMargin = 4;
constexpr double kFarMargin = 32;
// A ray that meets a character whom its filter leaves out within this many metres is taken to be leaving its own
// shooter.
constexpr double kShootersReach = 1;

// Returns the sentence for an explanation whose other members are filled in.
std::string SentenceFor(const HitExplanation& explanation) {
  const Hit hit = explanation.hit.value_or(Hit());
  const std::string what = fmt::format("hitbox {} of character {}", Quoted(hit.hitbox), hit.character);
  switch (explanation.reason) {
    case Reason::kHit:
      return "it hit " + what;
    case Reason::kMissed:
      return fmt::format("it missed {} by {:.3f} m", what, explanation.gap);
    case Reason::kNobody:
      return fmt::format("no hitbox that the filter allows is within {} m of it", kFarMargin);
    case Reason::kIgnored:
      return fmt::format("it met {}, which the filter ignores", what);
    case Reason::kGroups:
      return fmt::format("it met {}, which has none of the filter's groups", what);
    case Reason::kHitboxGroup:
      return fmt::format("it met {}, but the filter's hitbox groups lack {}", what, Quoted(hit.group));
    case Reason::kWindow:
      return fmt::format("it met {}, which had window {} open", what, Quoted(explanation.name));
    case Reason::kObstacle:
      return fmt::format("obstacle {} stopped it{}", Quoted(explanation.name),
                         explanation.hit ? " before " + what : "");
    case Reason::kProp:
      return fmt::format("it met {}, which is a prop that is being carried", what);
  }
  return {};
}

// Looks for the reason that one probe hit nothing.
class MissFinder {
 public:
  MissFinder(const Probe& probe, RewindView::ShouldContinue should_continue)
      : probe_(probe), should_continue_(should_continue) {}

  HitExplanation Find() const {
    const std::vector<HitExplanation> prevented = FindPrevented();
    const bool is_ray = std::holds_alternative<Ray>(probe_.shape);
    // A ray often leaves its own shooter, whom a filter may leave out by the groups of its team.
    const auto is_at_shooter = [&](const HitExplanation& each) {
      return is_ray && each.hit && each.hit->distance <= kShootersReach;
    };
    const auto is_passed_over = [&](const HitExplanation& each) {
      return each.reason == Reason::kIgnored || each.reason == Reason::kProp ||
             (each.reason == Reason::kGroups && is_at_shooter(each));
    };
    const auto ruled_out = std::ranges::find_if_not(prevented, is_passed_over);
    if (ruled_out != prevented.end()) return *ruled_out;

    const std::optional<Blockage> end = probe_.FindEndOfRay();
    if (std::optional<HitExplanation> near = FindNearest(kNearMargin, end)) return *near;
    // A blade always meets its own wielder.
    for (const HitExplanation& each : prevented) {
      if (!probe_.wielder && !is_at_shooter(each)) return each;
    }
    if (end) return {.reason = Reason::kObstacle, .name = end->obstacle->name, .point = end->point};
    for (const double margin : {kMiddleMargin, kFarMargin}) {
      if (std::optional<HitExplanation> far = FindNearest(margin, end)) return *far;
    }
    return {};
  }

 private:
  // Returns each hit that the shape would have made without its filter, with what prevented it, the nearest first.
  std::vector<HitExplanation> FindPrevented() const {
    std::variant<Ray, Overlap> shape = probe_.shape;
    if (auto* ray = std::get_if<Ray>(&shape)) ray->pierces = true;
    const auto find = [this](const auto& each) { return probe_.view.Find(each, nullptr, should_continue_); };
    const std::optional<Blockage> end = probe_.FindEndOfRay();
    std::vector<HitExplanation> prevented;
    for (const Hit& hit : std::visit(find, shape).value_or(std::vector<Hit>())) {
      if (const std::optional<Refusal> refusal = probe_.view.RefusalOf(hit, probe_.filter)) {
        prevented.push_back({.reason = refusal->reason, .hit = hit, .name = std::string(refusal->window)});
      } else if (const std::optional<Blockage> own = probe_.FindBlockage(hit.point); own || end) {
        const Blockage blockage = own ? *own : end.value_or(Blockage());
        prevented.push_back(
            {.reason = Reason::kObstacle, .hit = hit, .name = blockage.obstacle->name, .point = blockage.point});
      }
    }
    return prevented;
  }

  // Returns the nearest hitbox that the filter allows within `margin` of the shape. A ray stops at `end`.
  std::optional<HitExplanation> FindNearest(double margin, const std::optional<Blockage>& end) const {
    const auto* ray = std::get_if<Ray>(&probe_.shape);
    Overlap wide = ray != nullptr
                       ? Overlap{ray->origin, ray->radius, ray->origin + glm::normalize(ray->direction) * ray->length}
                       : std::get<Overlap>(probe_.shape);
    if (end) wide.end = end->point;
    const double radius = std::exchange(wide.radius, wide.radius + margin);
    const std::vector<Hit> near = probe_.view.Find(wide, &probe_.filter, should_continue_).value_or(std::vector<Hit>());
    if (near.empty()) return std::nullopt;
    const Hit& hit = near.front();
    return HitExplanation{.reason = Reason::kMissed,
                          .hit = hit,
                          .gap = std::max(hit.distance - radius, 0.0),
                          .point = hit.point + hit.normal * hit.distance};
  }

  const Probe& probe_;
  RewindView::ShouldContinue should_continue_;
};

}  // namespace

HitExplanation ExplainProbe(const Probe& probe, std::span<const Hit> hits, RewindView::ShouldContinue should_continue) {
  // The hitboxes that are passed on the way to an explanation are not results, so they are not counted as such.
  const auto go_on = [&](size_t /*hits*/) { return should_continue(0); };
  HitExplanation explanation =
      hits.empty() ? MissFinder(probe, go_on).Find() : HitExplanation{.reason = Reason::kHit, .hit = hits.front()};
  explanation.text = SentenceFor(explanation);
  return explanation;
}

bool SaysMore(const HitExplanation& a, const HitExplanation& b) {
  const auto rank = [](const HitExplanation& each) {
    if (each.reason == Reason::kNobody) return std::numeric_limits<double>::infinity();
    if (each.reason == Reason::kMissed) return each.gap;
    return each.reason == Reason::kHit ? -2.0 : -1.0;
  };
  return rank(a) < rank(b);
}

std::vector<RewoundHitbox> HitboxesFor(const HitExplanation& explanation, const RewindView& view) {
  PosedCharacter posed;
  if (!explanation.hit || !view.Pose(explanation.hit->character, posed)) return {};
  std::vector<RewoundHitbox> hitboxes;
  hitboxes.reserve(posed.rig->info.hitboxes.size());
  for (const Hitbox& hitbox : posed.rig->info.hitboxes) {
    const PosedHitbox shape(hitbox, posed.joints[hitbox.joint]);
    hitboxes.push_back({hitbox.name, posed.placement * shape.placement(), shape.half_extents(), shape.radius()});
  }
  return hitboxes;
}

}  // namespace posecast::world_internal
