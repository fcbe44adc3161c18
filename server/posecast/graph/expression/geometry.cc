// The expression language's functions of angles, vectors and targets. Angles are in degrees.
#include <cmath>

#include "posecast/graph/expression/builtin.h"
#include "posecast/pose/portable_math.h"

namespace posecast::graph {
namespace {

using enum ParameterType;
using glm::dvec3;

// Returns atan2(y, x) in degrees.
double Degrees(double y, double x) { return glm::degrees(portable::Atan2(y, x)); }
// Returns the sine and cosine of `degrees`. The angle is wrapped before it is converted to radians, which keeps a whole
// number of turns exact.
portable::SineAndCosine SinCosOfDegrees(double degrees) {
  return portable::SinCos(glm::radians(std::remainder(degrees, 360)));
}

void AddAngles(FunctionTable& table) {
  const auto turned = [](dvec3 v, double degrees) {
    const auto [sine, cosine] = SinCosOfDegrees(degrees);
    return dvec3(cosine * v.x + sine * v.z, v.y, cosine * v.z - sine * v.x);
  };
  const auto between = [](dvec3 a, dvec3 b) { return Degrees(glm::length(glm::cross(a, b)), glm::dot(a, b)); };
  table.push_back({"sin", {kFloat}, kFloat, MakeBuiltin([](double degrees) { return SinCosOfDegrees(degrees).sine; })});
  table.push_back(
      {"cos", {kFloat}, kFloat, MakeBuiltin([](double degrees) { return SinCosOfDegrees(degrees).cosine; })});
  table.push_back({"atan2", {kFloat, kFloat}, kFloat, MakeBuiltin([](double y, double x) { return Degrees(y, x); })});
  table.push_back(
      {"wrap_angle", {kFloat}, kFloat, MakeBuiltin([](double degrees) { return std::remainder(degrees, 360); })});
  table.push_back({"yaw", {kVector}, kFloat, MakeBuiltin([](dvec3 v) { return Degrees(v.x, v.z); })});
  table.push_back({"pitch", {kVector}, kFloat, MakeBuiltin([](dvec3 v) {
                     return Degrees(v.y, std::sqrt(v.x * v.x + v.z * v.z));
                   })});
  table.push_back({"angle", {kVector, kVector}, kFloat, MakeBuiltin(between)});
  table.push_back({"turn", {kVector, kFloat}, kVector, MakeBuiltin(turned)});
}

void AddVectors(FunctionTable& table) {
  const auto unit = [](dvec3 v) { return glm::length(v) > 0 ? v / glm::length(v) : dvec3(0.0); };
  table.push_back({"vec", {kFloat, kFloat, kFloat}, kVector, MakeBuiltin([](dvec3 v) { return v; })});
  table.push_back({".x", {kVector}, kFloat, MakeBuiltin([](dvec3 v) { return v.x; })});
  table.push_back({".y", {kVector}, kFloat, MakeBuiltin([](dvec3 v) { return v.y; })});
  table.push_back({".z", {kVector}, kFloat, MakeBuiltin([](dvec3 v) { return v.z; })});
  table.push_back({"-", {kVector}, kVector, MakeBuiltin([](dvec3 v) { return -v; })});
  table.push_back({"+", {kVector, kVector}, kVector, MakeBuiltin([](dvec3 a, dvec3 b) { return a + b; })});
  table.push_back({"-", {kVector, kVector}, kVector, MakeBuiltin([](dvec3 a, dvec3 b) { return a - b; })});
  table.push_back({"*", {kVector, kFloat}, kVector, MakeBuiltin([](dvec3 v, double s) { return v * s; })});
  table.push_back({"*", {kFloat, kVector}, kVector, MakeBuiltin([](double s, dvec3 v) { return v * s; })});
  table.push_back(
      {"/", {kVector, kFloat}, kVector, MakeBuiltin([](dvec3 v, double s) { return s == 0 ? dvec3(0.0) : v / s; })});
  table.push_back({"length", {kVector}, kFloat, MakeBuiltin([](dvec3 v) { return glm::length(v); })});
  table.push_back(
      {"distance", {kVector, kVector}, kFloat, MakeBuiltin([](dvec3 a, dvec3 b) { return glm::distance(a, b); })});
  table.push_back({"normalize", {kVector}, kVector, MakeBuiltin(unit)});
  table.push_back({"dot", {kVector, kVector}, kFloat, MakeBuiltin([](dvec3 a, dvec3 b) { return glm::dot(a, b); })});
  table.push_back(
      {"cross", {kVector, kVector}, kVector, MakeBuiltin([](dvec3 a, dvec3 b) { return glm::cross(a, b); })});
  table.push_back({"lerp", {kVector, kVector, kFloat}, kVector, MakeBuiltin([](dvec3 a, dvec3 b, double t) {
                     return a + (b - a) * t;
                   })});
}

// The layout of a Target in its five cells: a position, a Target::Space, and a joint's index.
struct TargetInCells {
  bool is_in(Target::Space wanted) const { return space == static_cast<double>(wanted); }

  dvec3 point;
  double space;
  double joint;
};

// Returns the cells of a target at `point` in `space`. `joint` matters only in a joint's space.
TargetInCells TargetIn(Target::Space space, const dvec3& point, double joint = 0) {
  return {point, static_cast<double>(space), joint};
}

// Implements point(), which returns a target's position in character space. Graph logic has no joint transforms, so a
// target in a joint's space gives zero.
void PointOf(double* cells, const Evaluation& evaluation) {
  const double* next = cells;
  const auto target = TakeCells<TargetInCells>(next);
  const auto& [position, rotation] = evaluation.context.placement();
  if (target.is_in(Target::Space::kWorld)) return PutCells(glm::conjugate(rotation) * (target.point - position), cells);
  PutCells(target.is_in(Target::Space::kCharacter) ? target.point : dvec3(0.0), cells);
}

// Implements to_character(), which rotates a direction from world space into character space.
void ToCharacter(double* cells, const Evaluation& evaluation) {
  const double* next = cells;
  PutCells(glm::conjugate(evaluation.context.placement().rotation) * TakeCells<dvec3>(next), cells);
}

// Implements character_scale().
void CharacterScale(double* cells, const Evaluation& evaluation) { cells[0] = evaluation.context.scale(); }

// Implements is_limp() and is_face_up().
template <bool Posture::* kFlag>
void PostureFlag(double* cells, const Evaluation& evaluation) {
  cells[0] = evaluation.context.workspace().posture.*kFlag ? 1 : 0;
}

void AddTargets(FunctionTable& table) {
  const Function::Argument joint_name({}, Function::Argument::Names::kJoint);
  const auto at_joint = [](double joint, dvec3 offset) { return TargetIn(Target::Space::kJoint, offset, joint); };
  table.push_back(
      {"in_world", {kVector}, kTarget, MakeBuiltin([](dvec3 v) { return TargetIn(Target::Space::kWorld, v); })});
  table.push_back({"at_joint", {joint_name, kVector}, kTarget, MakeBuiltin(at_joint)});
  table.push_back(
      {"is_set", {kTarget}, kBool, MakeBuiltin([](TargetInCells t) { return !t.is_in(Target::Space::kUnset); })});
  table.push_back({"point", {kTarget}, kVector, PointOf});
  table.push_back({"to_character", {kVector}, kVector, ToCharacter});
  table.push_back({"character_scale", {}, kFloat, CharacterScale});
  table.push_back({"is_limp", {}, kBool, PostureFlag<&Posture::is_limp>});
  table.push_back({"is_face_up", {}, kBool, PostureFlag<&Posture::is_face_up>});
}

}  // namespace

void AddGeometry(FunctionTable& table) {
  AddAngles(table);
  AddVectors(table);
  AddTargets(table);
}

}  // namespace posecast::graph
