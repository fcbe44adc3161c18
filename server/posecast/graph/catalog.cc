#include "posecast/graph/catalog.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/compile/other_rig.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {

bool Catalog::Add(const std::string& name, const GraphSource& graph, GraphFinder& finder, Diagnostics& diagnostics,
                  const std::function<bool()>& confirm) {
  const int errors_before = diagnostics.error_count();
  std::map<std::string, std::shared_ptr<Program>> compiled;
  compiled[""] = Compile(name, graph, "", finder, diagnostics);
  for (const auto* entry : SortedByKey(graph.message->variations())) {
    if (entry->first.empty()) diagnostics.Error(graph.source["variations"][""], "a variation needs a name");
    compiled[entry->first] = Compile(name, graph, entry->first, finder, diagnostics);
  }
  if (diagnostics.error_count() > errors_before || (confirm && !confirm())) return false;

  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = graphs_.try_emplace(name);
  if (!is_new) {
    diagnostics.Error(graph.source, fmt::format("there is a graph {} already", Quoted(name)));
    return false;
  }
  for (auto& [variation, program] : compiled) entry->second[variation] = Register(std::move(program));
  AdviseOnParameters(entry->second, graph, diagnostics);
  return true;
}

void Catalog::NoteNames(const Program& program) const {
  for (const Hitbox& hitbox : program.rig->info.hitboxes) hitbox_groups_.insert(hitbox.group);
  windows_.insert(program.windows.begin(), program.windows.end());
}

std::shared_ptr<const Program> Catalog::Register(std::shared_ptr<Program> program) const {
  NoteNames(*program);
  return edition_ != 0 ? archive_->Register(std::move(program), edition_) : program;
}

void Catalog::AdviseOnParameters(const Programs& variations, const GraphSource& graph, Diagnostics& diagnostics) {
  const std::vector<Parameter>& parameters = variations.begin()->second->parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    // A graph that is attached to a slot may inherit any parameter, so an inheriting slot counts as reading them all.
    const auto may_read = [&](const auto& entry) {
      return entry.second->parameters[i].is_read || std::ranges::any_of(entry.second->slots, &Slot::inherits);
    };
    if (std::ranges::any_of(variations, may_read)) continue;
    const std::string& name = parameters[i].info.name;
    diagnostics.Advise(graph.source["parameters"][name], fmt::format("parameter {} is unused", Quoted(name)));
  }
}

void Catalog::AddRig(const std::string& name, std::shared_ptr<const Rig> rig) {
  const std::lock_guard lock(mutex_);
  if (!players_.contains(name)) players_[name] = Register(CompilePlayer(name, std::move(rig)));
}

void Catalog::AddProgram(const std::shared_ptr<Program>& program) {
  const std::lock_guard lock(mutex_);
  archive_->Register(program, edition_);
  if (program->player != nullptr) {
    players_.try_emplace(program->name, program);
  } else if (!program->body.empty()) {
    on_other_rigs_.try_emplace(program->id, program);
  } else {
    graphs_[program->name].try_emplace(program->variation, program);
  }
}

bool Catalog::Has(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  return graphs_.contains(name);
}

absl::StatusOr<const Program*> Catalog::Find(std::string_view name, std::string_view variation,
                                             std::string_view rig) const {
  const std::lock_guard lock(mutex_);
  return rig.empty() ? FindOnOwnRig(name, variation)
                     : FindOnRig(std::string(name), std::string(variation), std::string(rig));
}

absl::StatusOr<const Program*> Catalog::Find(const Attach& attach, const Program& main) const {
  const Rig& rig = *main.rig;
  absl::StatusOr<const Program*> own = Find(attach.graph, attach.variation);
  const auto must_move = [&](const Program& attached) {
    // Its nodes name morph targets by their indices in its own rig.
    if (!attached.set_morphs.empty() && !std::ranges::equal(attached.rig->skeleton().morphs(), rig.skeleton().morphs()))
      return true;
    return main.replaced_rig != 0 && MustFollowParent(*attached.rig, rig, main.replaced_rig);
  };
  // A predicting client may have downloaded the graph only as it runs on this rig.
  return (own.ok() ? must_move(**own) : main.replaced_rig != 0) ? Find(attach.graph, attach.variation, rig.info.name)
                                                                : own;
}

absl::StatusOr<const Program*> Catalog::Find(const ChangeGraph& change, const Program& main) const {
  if (!change.rig.empty()) return Find(change.graph, change.variation, change.rig);
  absl::StatusOr<const Program*> own = Find(change.graph, change.variation);
  return own.ok() && (*own)->replaced_rig != 0 ? own : Find(change.graph, change.variation, main.body);
}

absl::StatusOr<std::shared_ptr<const Rig>> Catalog::FindRigNamed(std::string_view name) const {
  if (const auto served = players_.find(name); served != players_.end()) return served->second->rig;
  for (const auto& [graph, variations] : graphs_) {
    for (const auto& [variation, program] : variations) {
      if (program->rig->info.name == name) return program->rig;
    }
  }
  return absl::NotFoundError(NoSuch("rig", name, players_, kKeyOf));
}

absl::StatusOr<const Program*> Catalog::FindOnRig(const std::string& name, const std::string& variation,
                                                  const std::string& rig) const {
  auto known = on_other_rigs_.find(Program::IdOf(name, variation, rig));
  if (known == on_other_rigs_.end()) {
    POSECAST_ASSIGN(const Program* own, FindOnOwnRig(name, variation));
    POSECAST_ASSIGN(const std::shared_ptr<const Rig> found, FindRigNamed(rig));
    absl::StatusOr<std::shared_ptr<Program>> compiled =
        Recompile({name, variation, own->sources, found->info.name, rig, own->replaced_rig}, found);
    known = on_other_rigs_.try_emplace(known, Program::IdOf(name, variation, rig));
    if (compiled.ok()) {
      known->second = Register(*std::move(compiled));
    } else {
      known->second = absl::FailedPreconditionError(fmt::format("graph {} cannot run on rig {}: {}", Quoted(name),
                                                                Quoted(rig), std::string(compiled.status().message())));
    }
  }
  POSECAST_TRY(known->second.status());
  return known->second->get();
}

absl::StatusOr<const Program*> Catalog::FindOnOwnRig(std::string_view name, std::string_view variation) const {
  const auto graph = graphs_.find(name);
  if (graph == graphs_.end()) return absl::NotFoundError(NoSuch("graph", name, graphs_, kKeyOf));
  const Programs& variations = graph->second;
  const auto found = variations.find(variation);
  if (found != variations.end()) return found->second.get();
  return absl::NotFoundError(
      NoSuch("variation", variation, Programs(std::next(variations.begin()), variations.end()), kKeyOf));
}

absl::StatusOr<const Program*> Catalog::FindPlayer(std::string_view rig) const {
  const std::lock_guard lock(mutex_);
  const auto found = players_.find(rig);
  if (found == players_.end()) return absl::NotFoundError(NoSuch("rig", rig, players_, kKeyOf));
  return found->second.get();
}

std::shared_ptr<const Program> Catalog::FindAny(Archive::Test test) const {
  // The archive has the programs of a published catalog, and those of its other editions.
  if (edition_ != 0) return archive_->FindAny(test);
  for (const std::shared_ptr<const Program>& program : AllPrograms()) {
    if (test(*program)) return program;
  }
  return nullptr;
}

std::shared_ptr<const Rig> Catalog::FindRig(uint64_t id) const {
  const auto found = FindAny([&](const Program& program) { return program.rig->info.id == id; });
  return found != nullptr ? found->rig : nullptr;
}

std::shared_ptr<const Program> Catalog::FindVersion(uint64_t version) const {
  return FindAny([&](const Program& program) { return program.version == version; });
}

std::set<std::string> Catalog::WindowsFor(const Skeleton& skeleton) const {
  const std::lock_guard lock(mutex_);
  std::set<std::string> windows;
  const auto add = [&](const Programs& programs) {
    for (const auto& [name, program] : programs) {
      if (SameSkeleton(program->rig->skeleton(), skeleton))
        windows.insert(program->windows.begin(), program->windows.end());
    }
  };
  for (const auto& [name, variations] : graphs_) add(variations);
  add(players_);
  for (const auto& [id, program] : on_other_rigs_) {
    if (program.ok()) add({{"", *program}});
  }
  return windows;
}

bool Catalog::HasHitboxGroup(const std::string& group) const {
  const std::lock_guard lock(mutex_);
  return hitbox_groups_.contains(group);
}

std::set<std::string> Catalog::HitboxGroups() const {
  const std::lock_guard lock(mutex_);
  return hitbox_groups_;
}

bool Catalog::HasWindow(const std::string& window) const {
  const std::lock_guard lock(mutex_);
  return windows_.contains(window);
}

std::set<std::string> Catalog::Windows() const {
  const std::lock_guard lock(mutex_);
  return windows_;
}

std::vector<GraphInfo> Catalog::List() const {
  const std::lock_guard lock(mutex_);
  std::vector<GraphInfo> list;
  for (const auto& [name, variations] : graphs_) {
    const Program& program = *variations.begin()->second;
    GraphInfo& info = list.emplace_back(GraphInfo{name});
    std::ranges::transform(program.parameters, std::back_inserter(info.parameters), &Parameter::info);
    std::ranges::transform(std::next(variations.begin()), variations.end(), std::back_inserter(info.variations),
                           kKeyOf);
    std::ranges::transform(program.slots, std::back_inserter(info.slots), &Slot::name);
    std::ranges::transform(program.layer_weights, std::back_inserter(info.layers), kKeyOf);
  }
  return list;
}

std::vector<std::string> Catalog::ListRigs() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  std::ranges::transform(players_, std::back_inserter(names), kKeyOf);
  return names;
}

void Catalog::Publish(std::shared_ptr<Archive> archive, std::optional<uint64_t> number) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<const Program>*> all;
  for (auto& [name, variations] : graphs_) {
    for (auto& [variation, program] : variations) all.push_back(&program);
  }
  for (auto& [name, player] : players_) all.push_back(&player);

  on_other_rigs_.clear();  // These are compiled again when they are next asked for, and then get the edition.

  Digest digest;
  for (const std::shared_ptr<const Program>* program : all) digest.Add((*program)->version);
  edition_ = number.value_or(digest.value() | 1);
  archive_ = std::move(archive);
  edition_lease_ = archive_->LeaseEdition(edition_);
  // Nothing else uses these programs yet, so the archive may still write its edition into each.
  for (std::shared_ptr<const Program>* program : all)
    *program = archive_->Register(std::const_pointer_cast<Program>(*program), edition_);
}

void Catalog::Adopt(const std::string& name, const Catalog& other) {
  const std::scoped_lock lock(mutex_, other.mutex_);
  const auto found = other.graphs_.find(name);
  if (found == other.graphs_.end()) return;
  graphs_.insert(*found);
  for (const auto& [variation, program] : found->second) NoteNames(*program);
}

const Program* Catalog::FindSameName(const Program& program) const {
  const std::lock_guard lock(mutex_);
  const auto in = [](const Programs& programs, const std::string& name) {
    const auto found = programs.find(name);
    return found != programs.end() ? found->second.get() : nullptr;
  };
  if (program.player != nullptr) return in(players_, program.name);
  if (!program.body.empty()) return FindOnRig(program.name, program.variation, program.body).value_or(nullptr);
  const auto graph = graphs_.find(program.name);
  return graph != graphs_.end() ? in(graph->second, program.variation) : nullptr;
}

const Program* Catalog::VersionOf(const Program& program) const {
  const Program* own = FindSameName(program);
  return own != nullptr ? own : &program;
}

bool Catalog::Holds(const Program& program) const { return FindSameName(program) == &program; }

std::vector<std::shared_ptr<const Program>> Catalog::AllPrograms() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<const Program>> all;
  for (const auto& [name, variations] : graphs_) {
    for (const auto& [variation, program] : variations) all.push_back(program);
  }
  for (const auto& [name, player] : players_) all.push_back(player);
  for (const auto& [id, program] : on_other_rigs_) {
    if (program.ok()) all.push_back(*program);
  }
  return all;
}

Catalog::Changes Catalog::ChangesFrom(const Catalog& other) const {
  const std::scoped_lock lock(mutex_, other.mutex_);
  const auto differing = [](const auto& own, const auto& others) {
    std::set<std::string> names;
    for (const auto& [here, there] : {std::pair(&own, &others), std::pair(&others, &own)}) {
      for (const auto& [name, value] : *here) {
        if (!there->contains(name) || there->at(name) != value) names.insert(name);
      }
    }
    return std::vector(names.begin(), names.end());
  };
  return {differing(graphs_, other.graphs_), differing(players_, other.players_)};
}

}  // namespace posecast::graph
