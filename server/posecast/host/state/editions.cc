#include "posecast/host/state/editions.h"

#include "posecast/v1/state.pb.h"

namespace posecast {
namespace {

void AddEditionsOfCharacter(const v1::SavedCharacter& character, Editions& editions) {
  editions.insert(character.instance().main().edition());
  for (const v1::SavedProgram& program : character.instance().attached()) editions.insert(program.edition());
  for (const v1::SavedProgram& program : character.instance().retired()) editions.insert(program.edition());
}

void AddEditionsOfWorld(const v1::SavedWorld& world, Editions& editions) {
  for (const v1::SavedCharacter& character : world.characters()) AddEditionsOfCharacter(character, editions);
}

}  // namespace

void AddEditionsIn(const v1::LogEntry& entry, Editions& editions) {
  if (entry.has_reload()) editions.insert(entry.reload());
  if (entry.has_restore_world()) AddEditionsOfWorld(entry.restore_world(), editions);
  if (entry.has_roll_back()) AddEditionsOfWorld(entry.roll_back(), editions);
  if (entry.has_restore_character()) AddEditionsOfCharacter(entry.restore_character(), editions);
}

void AddEditionsIn(const v1::Checkpoint& checkpoint, Editions& editions) {
  editions.insert(checkpoint.start().edition());
  AddEditionsOfWorld(checkpoint.start().world(), editions);
}

}  // namespace posecast
