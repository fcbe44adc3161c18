#include "posecast/c/authority/queries.h"

#include "posecast/diagnostics/names.h"
#include "posecast/v1/control.pb.h"
#include "posecast/v1/methods.h"

namespace posecast::c {

absl::StatusOr<QueryMessages> MessagesOfQuery(std::string_view name) {
#define POSECAST_RETURN_IF(Name) \
  if (name == #Name)             \
    return QueryMessages{std::make_unique<v1::Name##Request>(), std::make_unique<v1::Name##Response>()};
  POSECAST_EACH_QUERY(POSECAST_RETURN_IF)
  POSECAST_RETURN_IF(ControlReplay)
#undef POSECAST_RETURN_IF

#define POSECAST_NAME(Name) #Name,
  return absl::NotFoundError(NoSuchName("query", name, {POSECAST_EACH_QUERY(POSECAST_NAME) "ControlReplay"}));
#undef POSECAST_NAME
}

}  // namespace posecast::c
