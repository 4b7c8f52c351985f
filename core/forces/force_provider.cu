#include "core/forces/force_provider.hpp"

namespace halite {
namespace {

struct AddForce {
    std::span<const Vec3> more;
    std::span<Vec3> forces;

    HALITE_INLINE void operator()(int atom) const { forces[atom] += more[atom]; }
};

} // namespace

void addForces(Stream& stream, const Buffer<Vec3>& more, Buffer<Vec3>& forces)
{
    if (forces.size() == 0) return;
    Launch launch(stream, "reduce forces");
    forEach(launch, {0, forces.count()}, AddForce{launch.read(more), launch.write(forces)});
}

} // namespace halite
