// The C calls that are the same for a world in this process and for one on a server.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "posecast/c/internal/calls.h"
#include "posecast/c/internal/views.h"
#include "posecast/wire/command.h"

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
  static posecast_code Parameters(Authority* self, const char* graph, posecast_list* parameters);
  static posecast_code Spawn(Authority* self, const posecast_new_character* character, uint64_t* id);
  static posecast_code Despawn(Authority* self, uint64_t character);
  static posecast_code Send(Authority* self, const posecast_command* commands, size_t count, posecast_code* codes);
  static posecast_code Step(Authority* self, const posecast_report** report);
  static posecast_code Get(Authority* self, uint64_t character, const posecast_state** state);
  static posecast_code FindHits(Authority* self, const posecast_hit_query* query, posecast_list* hits);
  static posecast_code Query(Authority* self, const char* name, const char* request, const char** response);
  static posecast_code Save(Authority* self, uint64_t character, posecast_bytes* snapshot);
  static posecast_code Restore(Authority* self, uint64_t character, const void* snapshot, size_t size);

 protected:
  // `axes` converts from Posecast's axes to the caller's.
  explicit Authority(const Axes& axes) : axes_(axes) {}

  const Axes& axes() const { return axes_; }
  // Stores `report`, and returns its C form, which stays valid until the next KeepReport(), whatever else is called.
  const posecast_report* KeepReport(TickReport report);

 private:
  // A subclass implements these on its world. Their arguments and results are in Posecast's axes.
  virtual absl::StatusOr<std::vector<GraphInfo>> OnListGraphs() = 0;
  virtual absl::StatusOr<CharacterId> OnSpawn(const NewCharacter& character) = 0;
  virtual absl::Status OnDespawn(CharacterId character) = 0;
  virtual absl::StatusOr<std::vector<absl::Status>> OnSend(std::span<const CharacterCommands> batch) = 0;
  virtual absl::StatusOr<TickReport> OnStep() = 0;
  virtual absl::StatusOr<CharacterState> OnGet(CharacterId character) = 0;
  virtual absl::StatusOr<std::vector<Hit>> OnFindHits(const HitQuery& query) = 0;
  virtual absl::Status OnQuery(google::protobuf::Message& request, google::protobuf::Message& response) = 0;
  virtual absl::StatusOr<std::string> OnSave(CharacterId character) = 0;
  virtual absl::Status OnRestore(CharacterId character, const std::string& snapshot) = 0;

  // Sends `commands` as one batch, with an entry for each run of consecutive commands for the same character. Returns,
  // for each command, the result of its run.
  absl::StatusOr<std::vector<absl::Status>> SendAll(std::span<const posecast_command> commands);

  Axes axes_;
  // These hold the last result of each kind of call, which the caller has pointers into.
  std::vector<GraphInfo> graphs_;
  std::vector<posecast_parameter> parameter_views_;
  TickReport report_;
  ReportView report_view_;
  StateView state_view_;
  std::vector<Hit> hits_;
  std::vector<posecast_hit> hit_views_;
  std::string query_response_;
  std::string snapshot_;
};

}  // namespace posecast::c

// An X macro that lists the shared calls. `handle` is `world` or `control`. Each row has the suffix of the C function's
// name, the Authority method that implements it, the arguments to forward, and the C parameters that follow the handle.
#define POSECAST_SHARED_CALLS(X, handle)                                                                           \
  X(handle, parameters, Parameters, (handle, graph, parameters), const char* graph, posecast_list* parameters)     \
  X(handle, spawn, Spawn, (handle, character, id), const posecast_new_character* character, uint64_t* id)          \
  X(handle, despawn, Despawn, (handle, character), uint64_t character)                                             \
  X(handle, send, Send, (handle, commands, count, codes), const posecast_command* commands, size_t count,          \
    posecast_code* codes)                                                                                          \
  X(handle, step, Step, (handle, report), const posecast_report** report)                                          \
  X(handle, get, Get, (handle, character, state), uint64_t character, const posecast_state** state)                \
  X(handle, find_hits, FindHits, (handle, query, hits), const posecast_hit_query* query, posecast_list* hits)      \
  X(handle, query, Query, (handle, name, request, response), const char* name, const char* request,                \
    const char** response)                                                                                         \
  X(handle, save_snapshot, Save, (handle, character, snapshot), uint64_t character, posecast_bytes* snapshot)      \
  X(handle, load_snapshot, Restore, (handle, character, snapshot, size), uint64_t character, const void* snapshot, \
    size_t size)

// Defines one C function from a row of POSECAST_SHARED_CALLS.
#define POSECAST_DEFINE_SHARED_CALL(handle, suffix, Body, ...) \
  POSECAST_DEFINE_CALL(handle, suffix, Authority::Body, __VA_ARGS__)
