#include "posecast/demo/crowd.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "posecast/pose/batch.h"

namespace posecast::demo {
namespace {

constexpr double kRoundSeconds = 2;     // A character decides what to do once in each *round* of this length.
constexpr int kRoundsDown = 3;          // A character that is knocked down gets up after this many rounds.
constexpr double kSlideSeconds = 0.7;   // A float parameter takes this long to reach a new value.
constexpr double kStillSeconds = 0.25;  // A character that has not moved for this long is standing.
// A character turns for home once it is this many turning radii away. Under 2, it could circle its home for ever.
constexpr double kRadiiFromHome = 2.5;
// The angle between the headings of consecutive characters, in radians. It spreads the headings evenly.
constexpr double kGoldenAngle = 2.39996;

// Returns how many metres apart characters of this rig should stand, going by the size of its rest pose.
double SpacingFor(const Rig& rig) {
  const Skeleton& skeleton = rig.skeleton();
  double reach = 0;
  std::vector<Transform> rest(skeleton.size());
  std::ranges::transform(skeleton.joints(), rest.begin(), &Joint::rest);
  std::vector<glm::mat4> model(rest.size());
  ToModelSpace(skeleton, rest, model);
  for (const glm::mat4& joint : model) reach = std::max<double>(reach, glm::length(glm::vec3(joint[3])));
  for (const MeshPart& part : rig.mesh.parts) {
    for (const Vertex& vertex : part.vertices) {
      const auto& [joint, inverse_bind] = rig.info.bindings[vertex.bindings.x];
      const glm::vec4 bound = inverse_bind * glm::vec4(vertex.position, 1);
      reach = std::max<double>(reach, glm::length(glm::vec3(joint == kNoJoint ? bound : model[joint] * bound)));
    }
  }
  return std::clamp(1.7 * reach, 3.0, 1e5);
}

std::vector<ParameterInfo> ParametersOf(const CharacterAssets& assets) {
  const std::vector<GraphInfo> graphs = assets.catalog->List();
  return std::ranges::find(graphs, assets.graph, &GraphInfo::name)->parameters;
}

// Returns the radians about +Y from +Z to a direction (x, z).
double HeadingOf(const glm::dvec2& direction) { return std::atan2(direction.x, direction.y); }

glm::dquat RotationOf(double heading) { return glm::angleAxis(heading, glm::dvec3(0, 1, 0)); }

}  // namespace

Crowd::Crowd(const CharacterAssets& assets, int count, double fall_chance)
    : graph_(assets.graph),
      strafe_(assets.strafe),
      parameters_(ParametersOf(assets)),
      random_(parameters_, /*seed=*/1),
      fall_chance_(fall_chance) {
  const Rig& rig = *assets.catalog->Find(graph_).value()->rig;
  for (const RagdollBody& body : rig.ragdoll) mass_ += body.mass;
  const double spacing = SpacingFor(rig);
  turning_radius_ = 0.6 * spacing;
  const int side = static_cast<int>(std::ceil(std::sqrt(count)));
  for (int i = 0; i < count; ++i) {
    // The grid is centred on the origin, where the viewer starts.
    const glm::dvec2 home = spacing * glm::dvec2(i % side - side / 2, i / side - side / 2);
    wanderers_.push_back(
        {.home = home, .position = home, .heading = kGoldenAngle * i, .next_round = random_.Between(0, kRoundSeconds)});
  }
}

std::vector<NewCharacter> Crowd::Spawns() const {
  std::vector<NewCharacter> spawns;
  spawns.reserve(wanderers_.size());
  for (const Wanderer& each : wanderers_) {
    spawns.push_back({.graph = graph_, .placement = {{each.home.x, 0, each.home.y}, RotationOf(each.heading)}});
    spawns.back().game_id = spawns.size();
  }
  return spawns;
}

std::vector<Command> Crowd::Steer(size_t index, const Placement& placement, double now) {
  Wanderer& wanderer = wanderers_[index];
  const glm::dvec2 position(placement.position.x, placement.position.z);
  const glm::dvec2 step = position - std::exchange(wanderer.position, position);
  const bool has_stepped = wanderer.rounds_down == 0 && glm::length(step) > 1e-3 * turning_radius_;
  const bool was_standing = now - wanderer.moved_at > kStillSeconds;
  if (has_stepped) wanderer.moved_at = now;

  std::vector<Command> commands;
  // A clip may have turned a character that stood. While it moves, `placement` may not have the last turn yet.
  if (was_standing) {
    const glm::dvec3 ahead = placement.rotation * glm::dvec3(0, 0, 1);
    wanderer.heading = HeadingOf({ahead.x, ahead.z});
  }
  if (has_stepped) {
    wanderer.heading += Turn(wanderer, step);
    commands.emplace_back(Place{.placement = {.rotation = RotationOf(wanderer.heading)}, .keeps_position = true});
  }
  if (now >= wanderer.next_round) {
    wanderer.next_round = now + kRoundSeconds;
    Decide(wanderer, (has_stepped || !was_standing) && IsFarFromHome(wanderer), now, commands);
  }
  const double progress = std::min((now - wanderer.slides_start) / kSlideSeconds, 1.0);
  for (auto& [name, slide] : wanderer.slides) {
    const double value = std::lerp(slide.from, slide.to, progress);
    if (std::exchange(slide.sent, value) != value) commands.emplace_back(SetParameter{name, value});
  }
  return commands;
}

void Crowd::Decide(Wanderer& wanderer, bool is_returning, double now, std::vector<Command>& commands) {
  if (wanderer.rounds_down > 0) {
    if (--wanderer.rounds_down == 0) commands.emplace_back(StopRagdoll{});
    return;
  }
  if (mass_ > 0 && random_.Chance(fall_chance_)) {
    wanderer.rounds_down = kRoundsDown;
    commands.emplace_back(StartRagdoll{mass_ * glm::dvec3(random_.Between(-1.5, 1.5), 0, random_.Between(-1.5, 1.5))});
    return SetGoals(wanderer, {}, now);
  }
  wanderer.wanted_bend = random_.Chance(0.5) ? 0 : random_.Between(-0.6, 0.6);
  // A character keeps to one thing for two rounds on average.
  if (is_returning || (!wanderer.slides.empty() && random_.Chance(0.5))) return;

  std::map<std::string, double> goals;
  for (Command& command : random_.NextCommands()) {
    const auto& [name, value] = std::get<SetParameter>(command);
    if (!std::holds_alternative<double>(value)) {
      commands.push_back(std::move(command));
    } else if (name != strafe_ || random_.Chance(0.15)) {
      goals[name] = std::get<double>(value);
    }
  }
  SetGoals(wanderer, goals, now);
}

void Crowd::SetGoals(Wanderer& wanderer, const std::map<std::string, double>& goals, double now) const {
  wanderer.slides_start = now;
  for (const auto& [name, type, min, max] : parameters_) {
    if (type != ParameterType::kFloat) continue;
    const double rest = std::clamp(0.0, min.value_or(-HUGE_VAL), max.value_or(HUGE_VAL));
    Slide& slide = wanderer.slides[name];
    slide.from = slide.sent.value_or(rest);
    slide.to = goals.contains(name) ? goals.at(name) : rest;
  }
}

double Crowd::Turn(Wanderer& wanderer, const glm::dvec2& step) const {
  const double radii = glm::length(step) / turning_radius_;
  // It is the direction of travel that is steered, so this also brings home a character that goes backwards.
  const double to_home =
      std::remainder(HeadingOf(wanderer.home - wanderer.position) - HeadingOf(step), 2 * std::numbers::pi);
  const bool is_far = IsFarFromHome(wanderer);
  const double wanted = is_far ? std::clamp(2 * to_home, -1.0, 1.0) : wanderer.wanted_bend;
  wanderer.bend = std::lerp(wanderer.bend, wanted, std::min(3 * radii, 1.0));
  // A long step, as in a crowd that is seldom steered, must not turn the character past its home.
  const double most = is_far && radii > 0.5 ? std::abs(to_home) : std::numbers::pi;
  return std::clamp(wanderer.bend * radii, -most, most);
}

bool Crowd::IsFarFromHome(const Wanderer& wanderer) const {
  return glm::distance(wanderer.position, wanderer.home) > kRadiiFromHome * turning_radius_;
}

}  // namespace posecast::demo
