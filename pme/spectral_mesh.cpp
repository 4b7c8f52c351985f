#include "pme/spectral_mesh.hpp"

namespace halite {

SpectralMesh::SpectralMesh(const MeshLayout& layout, const Routes& routes, Stream& stream, bool timesFfts)
    : rank_(routes.ranks().rank()), waves_(layout.slabOf(rank_, 1)),
      fft_(stream, layout.points, layout.slabOf(rank_, 0).size(), waves_.size(), timesFfts),
      window_(stream.device(), "PME window")
{
    if (layout.ranks() > 1) windows_.emplace(routes, stream);
    if (layout.fftRanks > 1 && !waves_.empty()) transposes_.emplace(routes, stream).plan(planesToWaves(layout, rank_));
}

void SpectralMesh::planWindows(const MeshLayout& layout)
{
    if (!windows_) return;
    const Int3 size = layout.windows[rank_].size;
    window_.resize(std::size_t(size.x) * size.y * size.z);
    windows_->plan(windowsToSlabs(layout, rank_));
}

void SpectralMesh::sendWindow()
{
    latest_ = Round::window;
    if (windows_) windows_->forth.start(window_);
}

void SpectralMesh::sendPlanes()
{
    latest_ = Round::planes;
    if (windows_) windows_->forth.finish(fft_.mesh());
    if (!waves_.empty()) fft_.forward();
    if (transposes_) transposes_->forth.start(fft_.planeSpectra());
}

void SpectralMesh::takeSpectrum()
{
    if (!transposes_) return;
    transposes_->forth.finish(fft_.spectrum());
    fft_.alongX(true);
}

void SpectralMesh::sendSpectrum()
{
    latest_ = Round::spectrum;
    if (!transposes_) return;
    fft_.alongX(false);
    transposes_->back.start(fft_.spectrum());
}

void SpectralMesh::sendPlanesBack()
{
    latest_ = Round::planesBack;
    if (transposes_) transposes_->back.finish(fft_.planeSpectra());
    if (!waves_.empty()) fft_.backward();
    if (windows_) windows_->back.start(fft_.mesh());
}

bool SpectralMesh::hasArrived()
{
    if (latest_ == Round::window) return !windows_ || windows_->forth.hasArrived();
    if (latest_ == Round::planes) return !transposes_ || transposes_->forth.hasArrived();
    if (latest_ == Round::spectrum) return !transposes_ || transposes_->back.hasArrived();
    return !windows_ || windows_->back.hasArrived();
}

void SpectralMesh::takeWindow()
{
    if (windows_) windows_->back.finish(window_);
}

} // namespace halite
