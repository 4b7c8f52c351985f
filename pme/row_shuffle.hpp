// Moves rows of a mesh from one layout over the ranks to another. Rows that meet are added, in a fixed order.
#pragma once

#include "comm/transport.hpp"
#include "pme/mesh_layout.hpp"

namespace halite {

/// T is float or Complex.
template<class T>
class RowShuffle {
public:
    /// For all ranks together.
    RowShuffle(const Routes& routes, Stream& stream, const RowsByPeer& given, const RowsByPeer& taken, int rowLength);

    /// It waits for nothing.
    void start(const Buffer<T>& from);
    /// Sets all of `to`.
    void finish(Buffer<T>& to);

private:
    Stream* stream_;
    int rowLength_;
    Buffer<int> givenRows_;
    Buffer<int> sourceStarts_, sources_; ///< for each row that is set, the incoming rows that it is the sum of
    Transport<T> transport_;
};

} // namespace halite
