#include "posecast/pose/portable_math.h"

#include <array>
#include <cmath>
#include <numbers>

namespace posecast::portable {
namespace {

using std::numbers::pi;

// Returns an alternating Taylor series as coefficients of x squared, highest first. `divisor` gives each term's divisor
// from its power of x.
template <size_t kTerms, typename Divisor>
constexpr std::array<double, kTerms> Series(int first_power, Divisor divisor) {
  std::array<double, kTerms> terms{};
  for (int i = 0; i < static_cast<int>(kTerms); ++i) {
    terms[kTerms - 1 - i] = (i % 2 == 0 ? 1 : -1) / divisor(first_power + 2 * i);
  }
  return terms;
}

constexpr double Factorial(int n) { return n <= 1 ? 1 : n * Factorial(n - 1); }

constexpr auto kSine = Series<8>(1, Factorial);
constexpr auto kCosine = Series<9>(0, Factorial);
constexpr auto kArcTangent = Series<11>(1, [](int n) { return static_cast<double>(n); });

// Evaluates the coefficients from Series() as a polynomial in x squared, by Horner's rule.
template <size_t kTerms>
double Sum(const std::array<double, kTerms>& terms, double x) {
  double sum = 0;
  for (const double term : terms) sum = sum * (x * x) + term;
  return sum;
}

}  // namespace

double Wrap(double radians) { return std::remainder(radians, 2 * pi); }

SineAndCosine SinCos(double radians) {
  if (std::abs(radians) > pi) radians = Wrap(radians);
  const double quarters = std::floor(radians * (2 / pi) + 0.5);
  const double x = radians - quarters * (pi / 2);
  const double sine = x * Sum(kSine, x);
  const double cosine = Sum(kCosine, x);
  if (quarters == 0) return {sine, cosine};
  if (quarters == 1) return {cosine, -sine};
  if (quarters == -1) return {-cosine, sine};
  return {-sine, -cosine};
}

double Atan2(double y, double x) {
  const bool steep = std::abs(y) > std::abs(x);
  if (!steep && x == 0) return 0;
  double tangent = std::abs(steep ? x / y : y / x);
  // Halving the angle twice makes it small enough for a short series.
  for (int i = 0; i < 2; ++i) tangent /= 1 + std::sqrt(1 + tangent * tangent);
  double angle = 4 * tangent * Sum(kArcTangent, tangent);
  if (steep) angle = pi / 2 - angle;
  if (x < 0) angle = pi - angle;
  return y < 0 ? -angle : angle;
}

double Decay(double x) {
  if (!(x < 700)) return 0;
  const double halvings = std::floor(x * std::numbers::log2e + 0.5);
  const double rest = halvings * std::numbers::ln2 - x;
  double sum = 1;
  for (int power = 13; power > 0; --power) sum = 1 + sum * rest / power;
  return std::ldexp(sum, -static_cast<int>(halvings));
}

}  // namespace posecast::portable
