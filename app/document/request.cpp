#include "app/document/request.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace texelscope::document {

Selection Selection::of(const Program& program, int variable) {
  const auto& all = program.variables();
  const std::string& name = all[variable].name;
  return {name, static_cast<int>(std::ranges::count(all.begin(), all.begin() + variable, name,
                                                    &Variable::name))};
}

Output output_for(const Program& program, const std::optional<Selection>& selection) {
  for (int i = 0, seen = 0; selection && i < std::ssize(program.variables()); ++i) {
    if (program.variables()[i].name == selection->name && seen++ == selection->occurrence) {
      return {.variable = i};
    }
  }
  return {};
}

Recipe recipe_for(const Program& program, const Wishes& wishes) {
  Recipe recipe{program, output_for(program, wishes.variable), program.arguments()};
  if (wishes.time && program.uses_time()) recipe.arguments.time = *wishes.time;
  return recipe;
}

Variable Recipe::variable() const {
  return output.variable ? program.variables()[*output.variable] : program.variable();
}

std::string Request::surroundings() const {
  return fmt::format("{} {} {} {}", document, files, options.settings, options.folder.string());
}

std::string Request::sources() const { return fmt::format("{} {}", frames, surroundings()); }

}  // namespace texelscope::document
