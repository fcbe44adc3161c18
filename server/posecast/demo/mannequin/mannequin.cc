#include "posecast/demo/mannequin/mannequin.h"

#include "posecast/demo/mannequin/animation/actions.h"
#include "posecast/demo/mannequin/animation/aiming.h"
#include "posecast/demo/mannequin/animation/gaits.h"
#include "posecast/demo/mannequin/animation/get_up.h"
#include "posecast/demo/mannequin/animation/roll.h"
#include "posecast/demo/mannequin/animation/sword.h"
#include "posecast/demo/mannequin/animation/vault.h"
#include "posecast/demo/mannequin/model/body.h"
#include "posecast/demo/mannequin/model/dwarf.h"

namespace posecast::mannequin {

Mannequin BuildMannequin() {
  const Mesh body = BuildBody();
  return {body,
          {Idle(), Walk(), Run(), WalkBack(), Strafe(kLeft), Strafe(kRight), Jump(), Roll(body), SwordSwing(),
           Aim("AimUp", 60), Aim("AimForward", 0), Aim("AimDown", -60), Reload(), HitReaction(), SwordBackhand(),
           SwordChop(), Vault(), GetUpFromBack(body), GetUpFromFront(body)}};
}

Mannequin BuildDwarf() { return {.mesh = BuildDwarfBody(), .rest = DwarfRestPose()}; }

}  // namespace posecast::mannequin
