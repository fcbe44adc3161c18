#include "posecast/demo/mannequin/mannequin.h"

#include "posecast/demo/mannequin/actions.h"
#include "posecast/demo/mannequin/aiming.h"
#include "posecast/demo/mannequin/body.h"
#include "posecast/demo/mannequin/gaits.h"
#include "posecast/demo/mannequin/roll.h"

namespace posecast::mannequin {

Mannequin BuildMannequin() {
  const Mesh body = BuildBody();
  return {body,
          {Idle(), Walk(), Run(), WalkBack(), Strafe(kLeft), Strafe(kRight), Jump(), Roll(body), SwordSwing(),
           Aim("AimUp", 60), Aim("AimForward", 0), Aim("AimDown", -60), Reload(), HitReaction()}};
}

}  // namespace posecast::mannequin
