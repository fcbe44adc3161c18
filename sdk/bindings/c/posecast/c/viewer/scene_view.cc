#include "posecast/c/viewer/scene_view.h"

#include "posecast/c/internal/calls.h"

namespace posecast::c {
namespace {

posecast_moment MomentView(const Moment& moment) { return {moment.from_tick, moment.to_tick, moment.fraction}; }

posecast_character CharacterView(const Character& character, const Axes& axes) {
  const Facts& facts = character.facts();
  const std::optional<ClipTime>& clip = character.clip();
  return {character.id(),
          facts.game_id,
          character.rig().id,
          ViewOf(character.placement(), axes),
          facts.states.empty() ? "" : facts.states.front().state.c_str(),
          clip ? clip->clip.c_str() : "",
          clip ? clip->time : 0,
          MomentView(character.moment()),
          facts.follow ? facts.follow->parent : 0,
          character.tier(),
          character.is_predicted() ? 1 : 0,
          character.scale()};
}

}  // namespace

const posecast_scene* SceneView::Update(const Scene& scene, const Axes& axes) {
  ListViews(scene.windows(), begins_, [](const Window& window) -> const Event& { return window.begin; });
  const posecast_list begins = begin_views_.Update(begins_, axes);
  windows_.clear();
  for (size_t i = 0; i < begins.count; ++i)
    windows_.push_back({POSECAST_ITEM(posecast_event, begins, i), scene.windows()[i].seconds});
  view_ = {MomentView(scene.moment()),
           ListViews(scene.characters(), characters_,
                     [&](const Character& character) { return CharacterView(character, axes); }),
           events_.Update(scene.events(), axes),
           ListOf(scene.entered()),
           ListOf(scene.left()),
           scene.is_new_world() ? 1 : 0,
           scene.missed().empty() ? 0 : 1,
           retracted_.Update(scene.retracted(), axes),
           ListOf(windows_)};
  return &view_;
}

const posecast_facts* FactsView::Update(const Character& character, const Axes& axes) {
  const Facts& facts = character.facts();
  morphs_.clear();
  for (const Morph& morph : character.rig().skeleton.morphs())
    morphs_.push_back({morph.name.c_str(), character.morph_weights()[morphs_.size()]});
  hidden_parts_.clear();
  for (const PartInfo& part : character.rig().parts) {
    if (!character.ShowsPart(part.name)) hidden_parts_.push_back(part.name.c_str());
  }
  parameters_.clear();
  for (const auto& [name, value] : facts.parameters) parameters_.push_back({name, axes.ConvertValue(value)});
  view_ = {ListStates(facts.states, states_),
           ListViews(parameters_, parameter_views_, [](const SetParameter& parameter) { return ViewOf(parameter); }),
           ListNumbers(facts.curves, curves_),
           ListNumbers(facts.body_groups, body_groups_),
           facts.follow ? facts.follow->socket.c_str() : "",
           ListOf(morphs_),
           ListOf(hidden_parts_)};
  return &view_;
}

}  // namespace posecast::c
