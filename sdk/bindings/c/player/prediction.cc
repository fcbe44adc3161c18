// The functions of player.h that predict. A build that only watches leaves this file out.

#include "player/handle.h"
#include "posecast/c/viewer/prediction_calls.h"

POSECAST_DEFINE_PREDICTION_CALLS(player)
