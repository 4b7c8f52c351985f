// Invariants. They are checked in every build type, and never on a hot path.
#pragma once

namespace halite {

[[noreturn]] void brokenInvariant(const char* condition, const char* file, int line);

} // namespace halite

#define HALITE_ASSERT(condition) ((condition) ? void() : ::halite::brokenInvariant(#condition, __FILE__, __LINE__))
