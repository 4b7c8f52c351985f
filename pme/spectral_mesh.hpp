// The way from a rank's window of the mesh to its share of the waves, and back. All is for all ranks together.
#pragma once

#include "pme/fft.hpp"
#include "pme/row_shuffle.hpp"

#include <optional>

namespace halite {

class SpectralMesh {
public:
    SpectralMesh(const MeshLayout& layout, const Routes& routes, Stream& stream, bool timesFfts);

    Buffer<float>& window() { return windows_ ? window_ : fft_.mesh(); }
    /// It is empty on a rank that has no part in the FFT.
    Buffer<Complex>& spectrum() { return fft_.spectrum(); }
    /// Those along y that it holds.
    Range waves() const { return waves_; }

    /// It waits for nothing.
    void startForward();
    void finishForward();
    void backward();

private:
    template<class T>
    struct BothWays {
        BothWays(const Routes& routes, Stream& stream, const RowMove& move, int rowLength)
            : forth(routes, stream, move.given, move.taken, rowLength),
              back(routes, stream, move.taken, move.given, rowLength)
        {
        }

        RowShuffle<T> forth, back;
    };

    Range waves_;
    Fft fft_;
    Buffer<float> window_;
    std::optional<BothWays<float>> windows_;      ///< with several ranks
    std::optional<BothWays<Complex>> transposes_; ///< if this rank shares the FFT with others
};

} // namespace halite
