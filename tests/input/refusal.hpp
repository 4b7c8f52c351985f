#pragma once

#include "core/base/error.hpp"

#include <gmock/gmock.h>

namespace halite {

/// Matches a function that throws an InputError with all these words in its message.
template<class... Words>
auto isRefusedWith(const Words&... words)
{
    return testing::ThrowsMessage<InputError>(testing::AllOf(testing::HasSubstr(words)...));
}

} // namespace halite
