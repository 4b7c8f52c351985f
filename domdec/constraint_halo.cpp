#include "domdec/constraint_halo.hpp"

#include <fmt/format.h>

namespace halite {

ConstraintHalo::ConstraintHalo(const HomeAtoms& home, const StepParameters& parameters,
                               const ConstraintHaloNeeds& needs, double groupRadius)
    : home_(home), parameters_(parameters), reach_{needs.distance, groupRadius}, table_(home.stream(), needs.isFound),
      missing_(uploaded(home.stream(), "atoms missing from the halo", std::vector<int>(1)))
{
    if (home.ranks().size() > 1 && std::ranges::count(needs.isSent, 1) > 0)
        halo_.emplace(home.routes(), home.stream(), parameters, Shell::whole, needs.isSent);
}

void ConstraintHalo::plan(const char* what, const std::function<void()>& findAtoms)
{
    for (Reach reach = reach_;;) {
        if (halo_) halo_->plan(home_.positions(), home_.identities(), home_.grid(), reach);
        table_.fill(home_.identities(), halo_ ? &halo_->identities() : nullptr);
        findAtoms();
        if (!halo_ || home_.ranks().sum(std::int64_t(download(home_.stream(), missing_).front())) == 0) return;
        clear(home_.stream(), "search: halo plan", missing_);
        if (!reach.widen(parameters_.box()))
            throw SharedError(fmt::format("the atoms of a {} cannot be found within {:.2f} nm of each other; run on "
                                          "one rank",
                                          what, reach.interaction));
    }
}

void ConstraintHalo::fetch(const Buffer<Vec3>& homeValues)
{
    if (!halo_) return;
    halo_->startPositions(homeValues);
    halo_->finishPositions();
}

Joined<const Vec3> ConstraintHalo::withFetched(Launch& launch, const Buffer<Vec3>& homeValues) const
{
    return {launch.read(homeValues), halo_ ? launch.read(halo_->positions()) : std::span<const Vec3>()};
}

void ConstraintHalo::clearForces()
{
    if (halo_) clear(home_.stream(), "clear constraint halo", halo_->forces());
}

Joined<Vec3> ConstraintHalo::withForces(Launch& launch, Buffer<Vec3>& homeForces)
{
    return {launch.write(homeForces), halo_ ? launch.write(halo_->forces()) : std::span<Vec3>()};
}

void ConstraintHalo::returnForces(Buffer<Vec3>& homeForces)
{
    if (!halo_) return;
    halo_->startForces();
    halo_->finishForces();
    halo_->addReturnedForces(home_.stream(), homeForces);
}

} // namespace halite
