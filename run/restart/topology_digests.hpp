// Fingerprints of the parts of a topology, by which a change can be named.
#pragma once

#include "io/checkpoint/checkpoint.hpp"

namespace halite {

/// By names such as "the Bond terms of Protein". A part that the system lacks has no entry. State files hold both the
/// names and the digests, so neither may change.
InputRecord::Entries digestsOf(const System& system);

} // namespace halite
