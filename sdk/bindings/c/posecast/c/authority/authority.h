// The C calls that are the same for a world in this process and for one on a server.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "posecast/c/authority/results.h"
#include "posecast/c/internal/calls.h"
#include "posecast/c/scene.h"
#include "posecast/wire/command.h"
#include "posecast/wire/delivery.h"
#include "posecast/wire/obstacle.h"

namespace google::protobuf {
class Message;
}

namespace posecast::c {

// The base class of `posecast_world` and `posecast_control`. It validates and converts the arguments of the calls that
// they share, and owns the results that those calls return pointers to. A subclass supplies the world. Only one thread
// at a time may use it.
class Authority {
 public:
  virtual ~Authority() = default;

  // These are the bodies of the C functions that world.h describes. Any pointer may be null, even `self`.
  static posecast_code Graphs(Authority* self, posecast_list* graphs);
  static posecast_code Parameters(Authority* self, const char* graph, posecast_list* parameters);
  static posecast_code AddGraph(Authority* self, const char* name, const char* json, posecast_list* warnings);
  static posecast_code Spawn(Authority* self, const posecast_new_character* character, uint64_t* id);
  static posecast_code Despawn(Authority* self, uint64_t character);
  static posecast_code Send(Authority* self, const posecast_command* commands, size_t count, posecast_code* codes);
  static posecast_code WriteBlackboard(Authority* self, const char* blackboard, const posecast_command* values,
                                       size_t count);
  static posecast_code ReadBlackboard(Authority* self, const char* blackboard, posecast_list* values);
  static posecast_code DeleteBlackboard(Authority* self, const char* blackboard);
  static posecast_code SetObstacles(Authority* self, const posecast_obstacle* obstacles, size_t count,
                                    const char* const* removed, size_t removed_count);
  static posecast_code Step(Authority* self, const posecast_report** report);
  static posecast_code BeginStep(Authority* self, const posecast_report** report);
  static posecast_code EndStep(Authority* self, const posecast_command* corrections, size_t count,
                               const posecast_report** report);
  static posecast_code Confirm(Authority* self, uint64_t tick);
  static posecast_code Get(Authority* self, uint64_t character, const posecast_state** state);
  static posecast_code FindHits(Authority* self, const posecast_hit_query* query, posecast_list* hits);
  static posecast_code FindHitsBatch(Authority* self, const posecast_hit_query* queries, size_t count,
                                     posecast_list* answers);
  static posecast_code ExplainHits(Authority* self, const posecast_hit_query* query,
                                   const posecast_hit_explanation** explanation);
  static posecast_code Locate(Authority* self, const posecast_locate_query* queries, size_t count,
                              posecast_list* locations);
  static posecast_code Query(Authority* self, const char* name, const char* request, const char** response);
  static posecast_code Save(Authority* self, uint64_t character, posecast_bytes* snapshot);
  static posecast_code Restore(Authority* self, uint64_t character, const void* snapshot, size_t size);
  static posecast_code Hash(Authority* self, uint64_t character, uint64_t* tick, uint64_t* hash);
  static posecast_code SetView(Authority* self, const char* subscriber, const posecast_view_rule* rule);
  static posecast_code Eject(Authority* self, const char* subscriber, const char* reason);
  static posecast_code OpenRelay(Authority* self, const char* subscriber, uint64_t* relay);
  static posecast_code OpenDatagramRelay(Authority* self, const char* subscriber, uint64_t* relay);
  static posecast_code CloseRelay(Authority* self, uint64_t relay);
  static posecast_code RelayReceive(Authority* self, uint64_t relay, const void* message, size_t size);
  static posecast_code RelayTakeMessage(Authority* self, uint64_t relay, posecast_bytes* message);

 protected:
  // `axes` converts from Posecast's axes to the caller's.
  explicit Authority(const Axes& axes) : axes_(axes) {}

  const Axes& axes() const { return axes_; }
  // Stores `report`, and returns its C form, which stays valid until the next KeepReport(), whatever else is called.
  const posecast_report* KeepReport(TickReport report) { return report_.Update(std::move(report), axes_); }

 private:
  static posecast_code OpenRelayFor(Delivery delivery, Authority* self, const char* subscriber, uint64_t* relay);

  // A subclass implements these on its world. Their arguments and results are in Posecast's axes. One that takes a
  // batch returns a result for each entry.
  virtual absl::StatusOr<std::vector<GraphInfo>> OnListGraphs() = 0;
  virtual absl::StatusOr<std::vector<std::string>> OnAddGraph(const std::string& name, const std::string& json) = 0;
  virtual absl::StatusOr<CharacterId> OnSpawn(const NewCharacter& character) = 0;
  virtual absl::Status OnDespawn(CharacterId character) = 0;
  virtual absl::StatusOr<std::vector<absl::Status>> OnSend(std::span<const CharacterCommands> batch) = 0;
  virtual absl::Status OnWriteBlackboard(const std::string& name, const std::vector<SetParameter>& values) = 0;
  virtual absl::StatusOr<std::vector<SetParameter>> OnReadBlackboard(const std::string& name) = 0;
  virtual absl::Status OnDeleteBlackboard(const std::string& name) = 0;
  virtual absl::Status OnSetObstacles(std::span<const Obstacle> set, std::span<const std::string> remove) = 0;
  // Runs a tick, or if `holds` is set, its first half.
  virtual absl::StatusOr<TickReport> OnStep(bool holds) = 0;
  // Returns a report of only the second half. Its failures include the corrections that were refused.
  virtual absl::StatusOr<TickReport> OnEndStep(std::span<const Correction> corrections) = 0;
  virtual void OnConfirm(uint64_t tick) = 0;
  virtual absl::StatusOr<CharacterState> OnGet(CharacterId character) = 0;
  virtual absl::StatusOr<std::vector<absl::StatusOr<std::vector<Hit>>>> OnFindHits(
      std::span<const HitQuery> queries) = 0;
  virtual absl::StatusOr<ExplainedHits> OnExplainHits(const HitQuery& query) = 0;
  virtual absl::StatusOr<std::vector<absl::StatusOr<Location>>> OnLocate(std::span<const LocateQuery> queries) = 0;
  virtual absl::Status OnQuery(google::protobuf::Message& request, google::protobuf::Message& response) = 0;
  virtual absl::StatusOr<std::string> OnSave(CharacterId character) = 0;
  virtual absl::Status OnRestore(CharacterId character, const std::string& snapshot) = 0;
  virtual absl::Status OnSetView(const std::string& subscriber, const std::optional<ViewRule>& rule) = 0;
  virtual absl::Status OnEject(const std::string& subscriber, const std::string& reason) = 0;
  virtual uint64_t OnOpenRelay(const std::string& subscriber, Delivery delivery) = 0;
  virtual absl::Status OnCloseRelay(uint64_t relay) = 0;
  virtual absl::Status OnRelayReceive(uint64_t relay, std::string_view message) = 0;
  // Returns an empty string if the relay has no message.
  virtual absl::StatusOr<std::string> OnRelayTakeMessage(uint64_t relay) = 0;

  // Sends `commands` as one batch, with an entry for each run of consecutive commands for the same character. Returns,
  // for each command, the result of its run.
  absl::StatusOr<std::vector<absl::Status>> SendAll(std::span<const posecast_command> commands);

  Axes axes_;
  // These hold the last result of each kind of call, which the caller has pointers into.
  GraphsView graphs_;
  GraphsView graph_of_parameters_;
  std::vector<std::string> warnings_;
  std::vector<const char*> warning_views_;
  ValuesView blackboard_;
  ReportView report_;
  StateView state_;
  HitAnswersView hits_;
  HitAnswersView hit_batch_;
  HitExplanationView explanation_;
  LocationsView locations_;
  std::string query_response_;
  std::string snapshot_;
  std::string relay_message_;
};

}  // namespace posecast::c

// An X macro that lists the shared calls. `handle` is `world` or `control`. Each row has the suffix of the C function's
// name, the Authority method that implements it, the arguments to forward, and the C parameters that follow the handle.
#define POSECAST_SHARED_CALLS(X, handle)                                                                             \
  X(handle, graphs, Graphs, (handle, graphs), posecast_list* graphs)                                                 \
  X(handle, parameters, Parameters, (handle, graph, parameters), const char* graph, posecast_list* parameters)       \
  X(handle, add_graph, AddGraph, (handle, name, json, warnings), const char* name, const char* json,                 \
    posecast_list* warnings)                                                                                         \
  X(handle, spawn, Spawn, (handle, character, id), const posecast_new_character* character, uint64_t* id)            \
  X(handle, despawn, Despawn, (handle, character), uint64_t character)                                               \
  X(handle, send, Send, (handle, commands, count, codes), const posecast_command* commands, size_t count,            \
    posecast_code* codes)                                                                                            \
  X(handle, write_blackboard, WriteBlackboard, (handle, blackboard, values, count), const char* blackboard,          \
    const posecast_command* values, size_t count)                                                                    \
  X(handle, read_blackboard, ReadBlackboard, (handle, blackboard, values), const char* blackboard,                   \
    posecast_list* values)                                                                                           \
  X(handle, delete_blackboard, DeleteBlackboard, (handle, blackboard), const char* blackboard)                       \
  X(handle, set_obstacles, SetObstacles, (handle, obstacles, count, removed, removed_count),                         \
    const posecast_obstacle* obstacles, size_t count, const char* const* removed, size_t removed_count)              \
  X(handle, step, Step, (handle, report), const posecast_report** report)                                            \
  X(handle, begin_step, BeginStep, (handle, report), const posecast_report** report)                                 \
  X(handle, end_step, EndStep, (handle, corrections, count, report), const posecast_command* corrections,            \
    size_t count, const posecast_report** report)                                                                    \
  X(handle, confirm, Confirm, (handle, tick), uint64_t tick)                                                         \
  X(handle, get, Get, (handle, character, state), uint64_t character, const posecast_state** state)                  \
  X(handle, find_hits, FindHits, (handle, query, hits), const posecast_hit_query* query, posecast_list* hits)        \
  X(handle, find_hits_batch, FindHitsBatch, (handle, queries, count, answers), const posecast_hit_query* queries,    \
    size_t count, posecast_list* answers)                                                                            \
  X(handle, explain_hits, ExplainHits, (handle, query, explanation), const posecast_hit_query* query,                \
    const posecast_hit_explanation** explanation)                                                                    \
  X(handle, locate, Locate, (handle, queries, count, locations), const posecast_locate_query* queries, size_t count, \
    posecast_list* locations)                                                                                        \
  X(handle, query, Query, (handle, name, request, response), const char* name, const char* request,                  \
    const char** response)                                                                                           \
  X(handle, save_snapshot, Save, (handle, character, snapshot), uint64_t character, posecast_bytes* snapshot)        \
  X(handle, load_snapshot, Restore, (handle, character, snapshot, size), uint64_t character, const void* snapshot,   \
    size_t size)                                                                                                     \
  X(handle, hash, Hash, (handle, character, tick, hash), uint64_t character, uint64_t* tick, uint64_t* hash)         \
  X(handle, set_view, SetView, (handle, subscriber, rule), const char* subscriber, const posecast_view_rule* rule)   \
  X(handle, eject, Eject, (handle, subscriber, reason), const char* subscriber, const char* reason)                  \
  X(handle, open_relay, OpenRelay, (handle, subscriber, relay), const char* subscriber, uint64_t* relay)             \
  X(handle, open_datagram_relay, OpenDatagramRelay, (handle, subscriber, relay), const char* subscriber,             \
    uint64_t* relay)                                                                                                 \
  X(handle, close_relay, CloseRelay, (handle, relay), uint64_t relay)                                                \
  X(handle, relay_receive, RelayReceive, (handle, relay, message, size), uint64_t relay, const void* message,        \
    size_t size)                                                                                                     \
  X(handle, relay_take_message, RelayTakeMessage, (handle, relay, message), uint64_t relay, posecast_bytes* message)

// Defines one C function from a row of POSECAST_SHARED_CALLS.
#define POSECAST_DEFINE_SHARED_CALL(handle, suffix, Body, ...) \
  POSECAST_DEFINE_CALL(handle, suffix, Authority::Body, __VA_ARGS__)
