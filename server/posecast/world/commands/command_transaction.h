// The changes that one call makes to characters' waiting commands and to blackboards, as a unit that can be undone.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/status/status.h>

#include "posecast/graph/catalog.h"
#include "posecast/wire/command.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/characters/id_names.h"
#include "posecast/world/commands/blackboards.h"
#include "posecast/world/commands/queue_mark.h"

namespace posecast::world_internal {

// Makes one call succeed or fail as a whole. Through blackboards, a call can reach many characters before one of its
// commands is refused. So the destructor undoes every change, unless Commit() has been called.
//
// It lives on the stack of the world's thread for the length of the call. Each `index` is a row of the CharacterTable.
class CommandTransaction {
 public:
  CommandTransaction(const graph::Catalog& catalog, CharacterTable& characters, Blackboards& blackboards,
                     IdNames& id_names)
      : catalog_(catalog), characters_(characters), blackboards_(blackboards), id_names_(id_names) {}
  CommandTransaction(const CommandTransaction&) = delete;
  CommandTransaction& operator=(const CommandTransaction&) = delete;
  ~CommandTransaction();

  // Keeps all the changes that have been made so far.
  void Commit();

  // Returns an error if the character cannot have one more command waiting.
  absl::Status CheckRoom(size_t index) const;
  // Checks a command for the character's graph, and queues it. If the command sets a parameter that one of the
  // character's blackboards holds, the value is written to that blackboard instead.
  absl::Status QueueGraphCommand(size_t index, const Command& command);
  // Queues a command that the world applies, rather than the graph. WorldCommands must have checked the command, and
  // CheckRoom() must have passed.
  void QueueWorldCommand(size_t index, Command command);

  // Makes a blackboard that does not exist yet.
  absl::Status CreateBlackboard(const std::string& name);
  // Sets a value on an existing blackboard, and queues it for each bound character that has such a parameter.
  absl::Status WriteBlackboard(const std::string& name, const SetParameter& set);
  // Binds the character to a blackboard, and queues the blackboard's present values for it.
  absl::Status Bind(size_t index, const std::string& name);
  // Removes the character's binding to a blackboard, if it has one. Fails if there is no such blackboard.
  absl::Status Unbind(size_t index, const std::string& name);

 private:
  // Queues a graph command that has already been checked and resolved. Fails if the character's queue is full.
  absl::Status QueueResolved(size_t index, graph::ResolvedCommand command);
  // Queues commands that set the character's parameters to the current values of blackboard `name`.
  absl::Status QueueBlackboardValues(size_t index, const std::string& name);
  // Replaces the character's blackboard bindings, and records how to undo that.
  void SetBindings(CharacterId id, std::vector<std::string> names);

  const graph::Catalog& catalog_;
  CharacterTable& characters_;
  Blackboards& blackboards_;
  IdNames& id_names_;
  // Where each changed queue of graph commands ended before the change. Marks are used rather than `undos_` so that a
  // call to one character allocates nothing for undoing.
  absl::InlinedVector<QueueMark, 1> marks_;
  std::vector<std::function<void()>> undos_;  // Functions that undo all other changes, when run from last to first.
};

}  // namespace posecast::world_internal
