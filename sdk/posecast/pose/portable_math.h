// Trigonometry and exponentials that give the same bits on every machine, which libm's do not. They use only the
// operations that IEEE 754 defines exactly, and are good to about 1e-15.
#pragma once

namespace posecast::portable {

struct SineAndCosine {
  double sine;
  double cosine;
};

// Wraps an angle into the range from -pi to pi.
double Wrap(double radians);
SineAndCosine SinCos(double radians);
// Returns the angle of the point (x, y), from -pi to pi, and 0 at the origin.
double Atan2(double y, double x);

// Returns e to the power of minus `x`, where `x` is 0 or more.
double Decay(double x);

}  // namespace posecast::portable
