// The handlers of the control API's queries, which are the methods that only read one world.
//
// The gRPC service and the in-process C library both answer with these. There is one overload of Answer() for each
// method that control.proto marks as KIND_QUERY, and nothing links until it is defined.
#pragma once

#include <absl/status/status.h>

#include "posecast/queries/query_budget.h"
#include "posecast/v1/control.pb.h"
#include "posecast/v1/methods.h"
#include "posecast/world/world.h"

namespace posecast {

// The world that a query reads, and the budget that limits its work. Handlers run on the thread that is using the
// world.
struct QueryContext {
  const World& world;
  QueryBudget& budget;  // A handler whose work can grow with its request must spend from this.
};

#define POSECAST_DECLARE(Name) \
  absl::Status Answer(QueryContext context, const v1::Name##Request& request, v1::Name##Response& response);
POSECAST_EACH_QUERY(POSECAST_DECLARE)
#undef POSECAST_DECLARE

// Calls the overload of Answer() for the request's type. The two messages must be those of one query.
absl::Status AnswerAnyQuery(QueryContext context, const google::protobuf::Message& request,
                            google::protobuf::Message& response);

}  // namespace posecast
