#include "pme/spectral_mesh.hpp"

namespace halite {

SpectralMesh::SpectralMesh(const MeshLayout& layout, const Routes& routes, Stream& stream, bool timesFfts)
    : waves_(layout.slabOf(routes.ranks().rank(), 1)),
      fft_(stream, layout.points, layout.slabOf(routes.ranks().rank(), 0).size(), waves_.size(), timesFfts),
      window_(stream.device(), "PME window")
{
    if (layout.ranks() == 1) return;
    const int rank = routes.ranks().rank();
    const Int3 size = layout.windows[rank].size;
    window_.resize(std::size_t(size.x) * size.y * size.z);
    windows_.emplace(routes, stream, windowsToSlabs(layout, rank), layout.points.z);
    if (layout.fftRanks > 1 && !waves_.empty())
        transposes_.emplace(routes, stream, planesToWaves(layout, rank), layout.points.z / 2 + 1);
}

void SpectralMesh::startForward()
{
    if (windows_) windows_->forth.start(window_);
}

void SpectralMesh::finishForward()
{
    if (windows_) windows_->forth.finish(fft_.mesh());
    if (!waves_.empty()) fft_.forward();
    if (!transposes_) return;
    transposes_->forth.start(fft_.planeSpectra());
    transposes_->forth.finish(fft_.spectrum());
    fft_.alongX(true);
}

void SpectralMesh::backward()
{
    if (transposes_) {
        fft_.alongX(false);
        transposes_->back.start(fft_.spectrum());
        transposes_->back.finish(fft_.planeSpectra());
    }
    if (!waves_.empty()) fft_.backward();
    if (!windows_) return;
    windows_->back.start(fft_.mesh());
    windows_->back.finish(window_);
}

} // namespace halite
