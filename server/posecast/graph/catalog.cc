#include "posecast/graph/catalog.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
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

std::shared_ptr<const Program> Catalog::Register(std::shared_ptr<Program> program) {
  for (const Hitbox& hitbox : program->rig->info.hitboxes) hitbox_groups_.insert(hitbox.group);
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
  } else {
    graphs_[program->name].try_emplace(program->variation, program);
  }
}

bool Catalog::Has(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  return graphs_.contains(name);
}

absl::StatusOr<const Program*> Catalog::Find(std::string_view name, std::string_view variation) const {
  const std::lock_guard lock(mutex_);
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
  for (const auto& [variation, program] : found->second) {
    for (const Hitbox& hitbox : program->rig->info.hitboxes) hitbox_groups_.insert(hitbox.group);
  }
}

const Program* Catalog::FindSameName(const Program& program) const {
  const std::lock_guard lock(mutex_);
  const auto in = [](const Programs& programs, const std::string& name) {
    const auto found = programs.find(name);
    return found != programs.end() ? found->second.get() : nullptr;
  };
  if (program.player != nullptr) return in(players_, program.name);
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
