// Fills in Model::provenance. Checkpoints compare it between jobs, so names, order and formats stay as they are.
#pragma once

#include "core/model/system.hpp"

#include <filesystem>
#include <string_view>

namespace halite {

/// Reads the file for its SHA-256, unless it is listed already. Throws InputError.
void recordFile(Model& model, const std::filesystem::path& path);

/// Replaces the option's value, or adds the option at the end.
void recordOption(Model& model, std::string_view name, std::string_view value);

/// Records Model::settings under the names of .mdp options. Those that the run does not use are left out.
void recordSettings(Model& model);

/// Formats a number as a float, so that it reads the same from text and from a .tpr file of either precision.
std::string optionText(double number);

} // namespace halite
