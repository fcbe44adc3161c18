#include "posecast/demo/mannequin/model/props.h"

namespace posecast::mannequin {

void AddSword(Mesh& mesh) {
  AddLoft(mesh, {.joint = kSword, .material = kAccent, .sides = 8, .squareness = 1.2f},
          {{0.860f, 0.001f, 0.001f}, {0.770f, 0.006f, 0.023f}, {0.400f, 0.007f, 0.028f}, {0.070f, 0.008f, 0.030f}});
  AddLoft(mesh, {.joint = kSword, .material = kRubber, .sides = 8},
          {{0.080f, 0.012f, 0.085f},
           {0.070f, 0.018f, 0.095f},
           {0.058f, 0.014f, 0.020f},
           {-0.070f, 0.013f, 0.016f},
           {-0.088f, 0.021f, 0.025f},
           {-0.108f, 0.010f, 0.012f}});
}

void AddPistol(Mesh& mesh) {
  AddLoft(mesh,
          {.joint = kPistol,
           .material = kRubber,
           .transform = {{0, 0.074f, 0}, EulerRotation({90, 0, 0})},
           .sides = 8,
           .squareness = 6},
          {{0.175f, 0.012f, 0.016f}, {0.168f, 0.016f, 0.021f}, {-0.040f, 0.016f, 0.022f}, {-0.048f, 0.012f, 0.016f}});
  AddLoft(mesh, {.joint = kPistol, .material = kRubber, .sides = 8, .squareness = 4},
          {{0.060f, 0.015f, 0.026f, 0.006f}, {-0.056f, 0.015f, 0.026f, -0.006f}});
  AddLoft(mesh, {.joint = kMagazine, .material = kAccent, .sides = 8, .squareness = 4},
          {{0.040f, 0.010f, 0.018f, 0.004f}, {-0.056f, 0.011f, 0.019f, -0.006f}, {-0.070f, 0.015f, 0.026f, -0.007f}});
}

}  // namespace posecast::mannequin
