#pragma once

#include <span>
#include <string>
#include <vector>

#include "posecast/c/internal/views.h"
#include "posecast/wire/command.h"

namespace posecast::c {

// The C calls that are the same for a world in this process and one on a server.
class Authority {
 public:
  virtual ~Authority() = default;

  static posecast_code Parameters(Authority* self, const char* graph, posecast_list* parameters);
  static posecast_code Spawn(Authority* self, const posecast_new_character* character, uint64_t* id);
  static posecast_code Despawn(Authority* self, uint64_t character);
  static posecast_code Send(Authority* self, const posecast_command* commands, size_t count, posecast_code* codes);
  static posecast_code Step(Authority* self, const posecast_report** report);
  static posecast_code Get(Authority* self, uint64_t character, const posecast_state** state);
  static posecast_code FindHits(Authority* self, const posecast_hit_query* query, posecast_list* hits);
  static posecast_code Save(Authority* self, uint64_t character, posecast_bytes* snapshot);
  static posecast_code Restore(Authority* self, uint64_t character, const void* snapshot, size_t size);

 protected:
  explicit Authority(const Axes& axes) : axes_(axes) {}

  const Axes& axes() const { return axes_; }
  // It stays whole while the caller goes through it, and makes other calls.
  const posecast_report* Show(TickReport report);

 private:
  virtual absl::StatusOr<std::vector<GraphInfo>> OnListGraphs() = 0;
  virtual absl::StatusOr<CharacterId> OnSpawn(const NewCharacter& character) = 0;
  virtual absl::Status OnDespawn(CharacterId character) = 0;
  virtual absl::StatusOr<std::vector<absl::Status>> OnSend(std::span<const CharacterCommands> batch) = 0;
  virtual absl::StatusOr<TickReport> OnStep() = 0;
  virtual absl::StatusOr<CharacterState> OnGet(CharacterId character) = 0;
  virtual absl::StatusOr<std::vector<Hit>> OnFindHits(const HitQuery& query) = 0;
  virtual absl::StatusOr<std::string> OnSave(CharacterId character) = 0;
  virtual absl::Status OnRestore(CharacterId character, const std::string& snapshot) = 0;

  // A result for each command.
  absl::StatusOr<std::vector<absl::Status>> SendAll(std::span<const posecast_command> commands);

  Axes axes_;
  std::vector<GraphInfo> graphs_;
  std::vector<posecast_parameter> parameter_views_;
  TickReport report_;
  ReportView report_view_;
  StateView state_view_;
  std::vector<Hit> hits_;
  std::vector<posecast_hit> hit_views_;
  std::string snapshot_;
};

}  // namespace posecast::c
