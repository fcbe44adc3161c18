#include "posecast/demo/mannequin/model/body.h"

#include "posecast/demo/mannequin/model/props.h"

namespace posecast::mannequin {
namespace {

void AddTorso(Mesh& mesh) {
  AddLoft(mesh, {.joint = kHips, .sides = 20, .squareness = 2.3f},
          {{0.078f, 0.110f, 0.075f},
           {0.074f, 0.134f, 0.094f},
           {0.055f, 0.145f, 0.101f, -0.002f},
           {0.018f, 0.157f, 0.108f, -0.007f},
           {-0.004f, 0.152f, 0.110f, -0.010f},
           {-0.040f, 0.108f, 0.106f, -0.013f},
           {-0.080f, 0.066f, 0.092f, -0.013f},
           {-0.112f, 0.038f, 0.062f, -0.008f},
           {-0.126f, 0.020f, 0.030f, -0.004f}});
  // The waist is round where it turns in the pelvis, and bends with the chest above.
  AddLoft(mesh, {.joint = kSpine, .material = kRubber, .sides = 16, .squareness = 2.2f},
          {{0.200f, 0.115f, 0.075f, 0.004f, 1},
           {0.130f, 0.128f, 0.090f, 0.006f, 0.6f},
           {0.060f, 0.117f, 0.084f, 0.006f, 0.1f},
           {0.000f, 0.124f, 0.086f, 0.002f},
           {-0.045f, 0.112f, 0.074f},
           {-0.075f, 0.070f, 0.045f}});
  AddLoft(mesh, {.joint = kChest, .sides = 20, .squareness = 2.5f},
          {{0.298f, 0.045f, 0.040f, -0.018f},
           {0.285f, 0.092f, 0.060f, -0.017f},
           {0.258f, 0.150f, 0.082f, -0.012f},
           {0.215f, 0.174f, 0.106f, -0.002f},
           {0.160f, 0.176f, 0.122f, 0.008f},
           {0.105f, 0.167f, 0.122f, 0.011f},
           {0.040f, 0.153f, 0.111f, 0.008f},
           {-0.020f, 0.141f, 0.101f, 0.006f},
           {-0.040f, 0.135f, 0.096f, 0.006f},
           {-0.044f, 0.110f, 0.075f, 0.006f}});
  AddLoft(mesh, {.joint = kChest, .material = kAccent, .transform = {{0, 0.155f, 0.126f}, EulerRotation({86, 0, 0})}},
          {{0.009f, 0.018f, 0.018f}, {0.007f, 0.025f, 0.025f}, {-0.004f, 0.028f, 0.028f}});
}

void AddHead(Mesh& mesh) {
  AddLoft(mesh, {.joint = kNeck, .material = kRubber},
          {{0.125f, 0.040f, 0.042f, 0.012f, 1},
           {0.075f, 0.042f, 0.045f, 0.008f, 0.5f},
           {0.025f, 0.046f, 0.047f, 0.002f},
           {-0.035f, 0.060f, 0.052f}});
  AddLoft(mesh, {.joint = kHead, .sides = 20, .squareness = 2.15f},
          {{0.200f, 0.014f, 0.018f, 0.004f},
           {0.193f, 0.039f, 0.048f, 0.004f},
           {0.174f, 0.062f, 0.076f, 0.005f},
           {0.146f, 0.076f, 0.093f, 0.006f},
           {0.110f, 0.081f, 0.100f, 0.008f},
           {0.070f, 0.078f, 0.096f, 0.013f},
           {0.030f, 0.070f, 0.083f, 0.023f},
           {-0.005f, 0.055f, 0.062f, 0.038f},
           {-0.028f, 0.036f, 0.038f, 0.054f},
           {-0.038f, 0.015f, 0.016f, 0.064f}});
  AddLoft(mesh, {.joint = kHead, .material = kAccent, .sides = 20, .squareness = 2.2f},
          {{0.121f, 0.072f, 0.070f, 0.028f},
           {0.118f, 0.083f, 0.082f, 0.030f},
           {0.097f, 0.085f, 0.085f, 0.031f},
           {0.074f, 0.082f, 0.082f, 0.033f},
           {0.070f, 0.070f, 0.070f, 0.030f}});
}

void AddArm(Mesh& mesh, Side side) {
  AddBall(mesh, {.joint = kUpperArmL, .material = kRubber, .side = side, .sides = 14}, 0.059f);
  AddLoft(mesh, {.joint = kUpperArmL, .side = side},
          {{-0.022f, 0.044f, 0.046f},
           {-0.030f, 0.054f, 0.057f},
           {-0.075f, 0.053f, 0.057f},
           {-0.145f, 0.047f, 0.054f, 0.002f},
           {-0.220f, 0.040f, 0.044f},
           {-0.264f, 0.037f, 0.038f},
           {-0.270f, 0.026f, 0.026f}});
  AddBall(mesh, {.joint = kForearmL, .material = kRubber, .side = side, .sides = 10}, 0.038f);
  AddLoft(mesh, {.joint = kForearmL, .side = side},
          {{-0.017f, 0.026f, 0.026f},
           {-0.024f, 0.037f, 0.039f},
           {-0.072f, 0.041f, 0.045f},
           {-0.145f, 0.033f, 0.038f},
           {-0.238f, 0.023f, 0.028f},
           {-0.244f, 0.016f, 0.019f}});
}

// Adds a hand, with its palm facing the body and its thumb in front.
void AddHand(Mesh& mesh, Side side) {
  AddBall(mesh, {.joint = kHandL, .material = kRubber, .side = side, .sides = 8}, 0.026f);
  AddLoft(mesh, {.joint = kHandL, .side = side, .squareness = 2.8f},
          {{-0.012f, 0.014f, 0.021f},
           {-0.026f, 0.019f, 0.033f},
           {-0.060f, 0.018f, 0.043f},
           {-0.096f, 0.014f, 0.044f},
           {-0.106f, 0.008f, 0.037f}});
  AddLoft(mesh,
          {.joint = kHandL,
           .side = side,
           .transform = {{-0.006f, -0.028f, 0.022f}, EulerRotation({-24, 0, -24})},
           .sides = 6},
          {{0.004f, 0.010f, 0.010f},
           {-0.018f, 0.017f, 0.017f, 0.003f},
           {-0.050f, 0.012f, 0.012f, 0.006f},
           {-0.078f, 0.010f, 0.010f},
           {-0.086f, 0.005f, 0.005f, -0.002f}});
  // A finger's offset across the hand, and the Y coordinate of its tip.
  struct Finger {
    float z, tip;
  };
  for (const auto [z, tip] : {Finger{0.032f, -0.084f}, {0.011f, -0.091f}, {-0.011f, -0.085f}, {-0.032f, -0.072f}}) {
    AddLoft(mesh, {.joint = kFingersL, .side = side, .sides = 6},
            {{0.008f, 0.011f, 0.010f, z},
             {-0.034f, 0.012f, 0.011f, z},
             {-0.045f, 0.013f, 0.011f, z, 0.6f},
             {tip + 0.008f, 0.010f, 0.010f, z, 1},
             {tip, 0.005f, 0.005f, z, 1}});
  }
}

void AddLeg(Mesh& mesh, Side side) {
  AddBall(mesh, {.joint = kThighL, .material = kRubber, .side = side, .sides = 14}, 0.075f);
  AddLoft(mesh, {.joint = kThighL, .side = side, .sides = 14},
          {{-0.030f, 0.058f, 0.060f},
           {-0.040f, 0.074f, 0.078f, 0.002f},
           {-0.090f, 0.081f, 0.088f, 0.005f},
           {-0.170f, 0.079f, 0.087f, 0.009f},
           {-0.270f, 0.067f, 0.073f, 0.008f},
           {-0.355f, 0.055f, 0.058f, 0.004f},
           {-0.398f, 0.051f, 0.053f, 0.002f},
           {-0.406f, 0.036f, 0.036f}});
  AddBall(mesh, {.joint = kShinL, .material = kRubber, .side = side}, 0.052f);
  AddLoft(mesh, {.joint = kShinL, .side = side, .sides = 14},
          {{-0.022f, 0.036f, 0.036f},
           {-0.030f, 0.049f, 0.051f},
           {-0.085f, 0.055f, 0.060f, -0.008f},
           {-0.145f, 0.056f, 0.063f, -0.013f},
           {-0.230f, 0.045f, 0.050f, -0.008f},
           {-0.330f, 0.033f, 0.036f, -0.002f},
           {-0.402f, 0.031f, 0.034f},
           {-0.409f, 0.022f, 0.024f}});
}

void AddFoot(Mesh& mesh, Side side) {
  AddBall(mesh, {.joint = kFootL, .material = kRubber, .side = side, .sides = 10}, 0.035f);
  // The foot is lofted from toe to heel, so a section's -Z is up. `sole` and `top` are heights above the ground, and
  // `toe` is the toe joint's skin weight.
  const auto cut = [](float forward, float half_width, float sole, float top, float toe) {
    return Section{forward, half_width, (top - sole) / 2, -(top + sole) / 2, toe};
  };
  AddLoft(mesh, {.joint = kFootL, .side = side, .transform = {-kAnkle, EulerRotation({90, 0, 0})}, .squareness = 3},
          {cut(0.206f, 0.018f, 0.008f, 0.022f, 1), cut(0.194f, 0.036f, 0.002f, 0.030f, 1),
           cut(0.158f, 0.047f, 0, 0.038f, 1), cut(kBall.z, 0.049f, 0, 0.044f, 0.5f), cut(0.098f, 0.047f, 0, 0.054f, 0),
           cut(0.040f, 0.041f, 0, 0.078f, 0), cut(-0.010f, 0.038f, 0, 0.070f, 0), cut(-0.052f, 0.035f, 0, 0.062f, 0),
           cut(-0.068f, 0.022f, 0.010f, 0.048f, 0)});
}

}  // namespace

Mesh BuildBody() {
  Mesh mesh;
  AddTorso(mesh);
  AddHead(mesh);
  for (const Side side : kSides) {
    AddArm(mesh, side);
    AddHand(mesh, side);
    AddLeg(mesh, side);
    AddFoot(mesh, side);
  }
  AddSword(mesh);
  AddPistol(mesh);
  return mesh;
}

}  // namespace posecast::mannequin
