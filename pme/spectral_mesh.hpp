// The way from a rank's window of the mesh to its share of the waves, and back. All is for all ranks together.
#pragma once

#include "pme/fft.hpp"
#include "pme/transpose.hpp"

#include <optional>

namespace halite {

class SpectralMesh {
public:
    SpectralMesh(const MeshLayout& layout, const Routes& routes, Stream& stream, bool timesFfts);

    /// Before all else, and whenever the layout has new windows.
    void planWindows(const MeshLayout& layout);

    Buffer<float>& window() { return windows_ ? window_ : fft_.mesh(); }
    /// It is empty on a rank that has no part in the FFT.
    Buffer<Complex>& spectrum() { return fft_.spectrum(); }
    /// Those along y that it holds.
    Range waves() const { return waves_; }

    /// Of messages, named by the send that starts it.
    enum class Round : std::uint8_t { window, planes, spectrum, planesBack };
    Round latestRound() const { return latest_; }

    // In this order. Each send returns at once, and what follows it waits for the other ranks' messages.
    void sendWindow();
    void sendPlanes();
    void takeSpectrum();
    void sendSpectrum();
    void sendPlanesBack();
    void takeWindow();

    /// On a CPU: whether the messages that follow the latest send have come.
    bool hasArrived();

    Traffic windowTraffic() const { return windows_ ? windows_->traffic() : Traffic{}; }
    Traffic transposeTraffic() const { return transposes_ ? transposes_->traffic() : Traffic{}; }

private:
    int rank_;
    Round latest_ = Round::window;
    Range waves_;
    Fft fft_;
    Buffer<float> window_;
    std::optional<RoundTrip<float>> windows_;      ///< with several ranks
    std::optional<RoundTrip<Complex>> transposes_; ///< if this rank shares the FFT with others
};

} // namespace halite
