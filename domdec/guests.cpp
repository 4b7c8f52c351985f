#include "domdec/guests.hpp"

#include <fmt/format.h>

namespace halite {

Guests::Guests(const HomeAtoms& home, const GuestList& list, double groupRadius)
    : home_(home), reach_{list.distance, groupRadius}, table_(home.stream(), list.isFound),
      missing_(uploaded(home.stream(), "missing guests", std::vector<int>(1)))
{
    if (home.ranks().size() > 1 && std::ranges::count(list.isLent, 1) > 0)
        halo_.emplace(home.routes(), home.stream(), Shell::whole, list.isLent);
}

void Guests::plan(const Box& box)
{
    if (halo_) halo_->plan(home_.positions(), home_.identities(), home_.grid(), box, reach_);
    table_.fill(home_.identities(), halo_ ? &halo_->identities() : nullptr);
}

void Guests::fetch(const Buffer<Vec3>& homeValues)
{
    if (!halo_) return;
    halo_->startPositions(homeValues, identity);
    halo_->finishPositions();
}

Joined<const Vec3> Guests::withFetched(Launch& launch, const Buffer<Vec3>& homeValues) const
{
    return {launch.read(homeValues), halo_ ? launch.read(halo_->positions()) : std::span<const Vec3>()};
}

void Guests::clearForces()
{
    if (halo_) clear(home_.stream(), "clear guests' forces", halo_->forces());
}

Joined<Vec3> Guests::withForces(Launch& launch, Buffer<Vec3>& homeForces)
{
    return {launch.write(homeForces), halo_ ? launch.write(halo_->forces()) : std::span<Vec3>()};
}

void Guests::returnForces(Buffer<Vec3>& homeForces)
{
    if (!halo_) return;
    halo_->startForces();
    halo_->finishForces();
    halo_->addReturnedForces(home_.stream(), homeForces);
}

void Guests::checkMissing(const char* what)
{
    if (halo_ && home_.ranks().sum(std::int64_t(download(home_.stream(), missing_).front())) > 0)
        throw SharedError(
            fmt::format("the atoms of a {} are more than {:.2f} nm apart, which other ranks cannot follow; "
                        "the system is likely blowing up, so minimise it or shorten the time step",
                        what, reach_.interaction));
}

} // namespace halite
