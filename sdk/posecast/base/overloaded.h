// A helper for visiting a std::variant.
#pragma once

namespace posecast {

// A visitor for std::visit, made of one lambda for each alternative.
template <typename... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};

template <typename... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

}  // namespace posecast
