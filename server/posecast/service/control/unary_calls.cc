#include "posecast/service/control/unary_calls.h"

#include <ctime>

#include <fmt/core.h>

#include "posecast/messages/converters.h"
#include "posecast/v1/options.pb.h"
#include "posecast/world/world_internals.h"

namespace posecast {
namespace {

// Counts the elements of the fields that have the proto option `batch`, including those in nested messages.
size_t CountBatchEntries(const google::protobuf::Message& message) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  size_t entries = 0;
  for (int i = 0; i < type.field_count(); ++i) {
    const google::protobuf::FieldDescriptor* field = type.field(i);
    if (!field->options().GetExtension(v1::batch)) continue;
    entries += field->is_repeated() ? reflection.FieldSize(message, field)
                                    : CountBatchEntries(reflection.GetMessage(message, field));
  }
  return entries;
}

// Returns the processor time that this thread has used, so that time in which it was not running does not count.
double ThreadSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

}  // namespace

absl::Status CheckBatchSize(const google::protobuf::Message& request, ServerContext& context) {
  const size_t most = context.limits.batch_entries;
  if (CountBatchEntries(request) <= most) return absl::OkStatus();
  return context.metrics.Refuse(Limit::kBatch, fmt::format("a batch has at most {} entries", most));
}

// A stepped world has no clock to keep, so it allows more time. It still has a limit, because its viewers wait too.
QueryBudget BudgetFor(HostedWorld& hosted) {
  return {ThreadSeconds, hosted.context().limits.query_milliseconds / 1000 * (hosted.is_stepped() ? 5 : 1)};
}

bool MustWaitForTick(HostedWorld& hosted, const google::protobuf::Message& request) {
  const auto* save = dynamic_cast<const v1::SaveSnapshotRequest*>(&request);
  return save != nullptr && save->character() == 0 && !hosted.is_stepped() &&
         (WorldInternals::Of(hosted.world()).view().has_waiting_commands() || hosted.world().is_mid_tick());
}

absl::Status GetStatusCall::Dispatch() {
  if (request().world().empty()) {
    ReplyWith(StatusFor(server().host, *admission().grant));
    return absl::OkStatus();
  }
  POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> found, server().host.worlds().Find(request().world()));
  return found->Post([this, self = shared_from_this(), &hosted = *found] {
    ServerStatus status = server().host.ProcessStatus();
    status.worlds.push_back(hosted.DetailedStatus());
    ReplyWith(status);
  });
}

void GetStatusCall::ReplyWith(const ServerStatus& status) {
  wire::Write(status, *response().mutable_status());
  Reply(absl::OkStatus());
}

}  // namespace posecast
