#pragma once

#include "posecast/wire/tick.h"

namespace posecast::v1 {
class Strike;
class TickReport;
}  // namespace posecast::v1

namespace posecast::wire {

void Write(const Strike& strike, v1::Strike& out);
void Write(const TickReport& report, v1::TickReport& out);

Strike Read(const v1::Strike& message);
TickReport Read(const v1::TickReport& message);

}  // namespace posecast::wire
