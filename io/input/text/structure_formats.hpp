// The readers behind StructureReader, and what they have in common.
#pragma once

#include "io/input/text/structure.hpp"

namespace halite::text {

// Each reads the frame that starts on the next line, and stops on its last line. If what is left of the file is no
// frame, nor the start of one, the result has no atoms.
Structure readGroFrame(LineReader& line);
Structure readPdbFrame(LineReader& line);
Structure readG96Frame(LineReader& line);

/// What a line has in `width` columns, counted from 0, without blanks around it.
std::string_view columns(std::string_view line, std::size_t first, std::size_t width);
/// Three fields of one width, which may touch.
Vec3d vectorAt(const LineReader& line, std::size_t first, std::size_t width);
/// Three numbers or nine, in the order of .gro and .g96 files; nothing for any other text.
std::optional<Box> boxIn(std::string_view text);
/// Takes "t= TIME" and "step= STEP" from a title, where gmx trjconv puts them.
void readStepAndTime(std::string_view title, Structure& structure);

} // namespace halite::text
