#pragma once

#include "core/model/system.hpp"

#include <gtest/gtest.h>

namespace halite {

/// Whether two systems have the same atoms, terms, settings and state, but for the rounding of floats.
testing::AssertionResult areSame(const System& got, const System& wanted);

} // namespace halite
