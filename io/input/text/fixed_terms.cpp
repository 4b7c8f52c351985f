#include "io/input/text/virtual_sites.hpp"

#include <algorithm>
#include <set>
#include <span>

namespace halite::text {
namespace {

/// Finds the terms that virtual sites keep constant. Dropping one changes the energy, so the rules are grompp's.
class SiteFrames {
public:
    explicit SiteFrames(const Molecule& molecule) : sites_(molecule.type.atoms.size())
    {
        molecule.forEach(isSite, [&](const Entry& site) {
            const Entry* const earlier = std::exchange(sites_[site.atoms[0]], &site);
            if (earlier && (earlier->place.line != site.place.line || earlier->place.source != site.place.source))
                site.place.refuse("atom {} is already a site, from {}", site.atoms[0] + 1, earlier->place.describe());
        });
        molecule.forEach([](const Function& f) { return f.role == Role::constraint || f.role == Role::settle; },
                         [&](const Entry& entry) { constrained_.insert(std::minmax(entry.atoms[0], entry.atoms[1])); });
    }

    bool touchesSite(const Entry& term) const
    {
        return std::ranges::any_of(atomsOf(term), [&](int atom) { return sites_[atom] != nullptr; });
    }

    bool isAngleOfMeans(const Entry& term) const
    {
        const auto isMean = [&](int atom) {
            return sites_[atom] && sites_[atom]->function->role == Role::weightedAtom;
        };
        return isAngle(*term.function) && std::ranges::all_of(atomsOf(term), isMean);
    }

    /// A term is constant if its sites share a frame, its other atoms are of that frame, and the frame is rigid.
    bool fixes(const Entry& term) const
    {
        std::vector<const Entry*> sites;
        std::vector<int> others;
        for (const int atom : atomsOf(term))
            if (!sites_[atom])
                others.push_back(atom);
            else if (sites_[atom]->function->role == Role::virtualSite) // a weighted mean counts as neither
                sites.push_back(sites_[atom]);
        if (sites.empty()) return false;
        const std::span<const int> frame = frameOf(*sites[0]);
        const auto othersAreAmong = [&](std::size_t count) {
            const auto some = frame.first(std::min(count, frame.size()));
            return std::ranges::all_of(others, [&](int atom) { return std::ranges::count(some, atom) > 0; });
        };
        const Function& function = *term.function;
        const bool isDihedral = function.atomCount == 4;
        const auto sharesFrame = [&](const Entry* site) {
            const std::span<const int> own = frameOf(*site);
            return (isDihedral && own.size() != frame.size()) || std::ranges::is_permutation(own, frame);
        };
        if (!std::ranges::all_of(sites, sharesFrame) || !othersAreAmong(frame.size())) return false;

        // Some sites keep their distance or angle to the first atoms of a frame that is not rigid.
        const auto holdsTerm = [&](const Entry* site) {
            const SiteKind kind = site->function->siteKind;
            return kind == SiteKind::fixedAngle || (hasLength(function) && frame.size() > 2 &&
                                                    (kind == SiteKind::fixedDistance || kind == SiteKind::alongNormal));
        };
        const bool tiesOutOfPlaneSite = function.role == Role::constraint && others == std::vector{frame[0]} &&
                                        sites[0]->function->siteKind == SiteKind::outOfPlane;
        return isDihedral || isRigid(frame) || tiesOutOfPlaneSite ||
               (std::ranges::all_of(sites, holdsTerm) && othersAreAmong(2));
    }

private:
    static std::span<const int> atomsOf(const Entry& entry)
    {
        return std::span(entry.atoms).first(entry.function->atomCount);
    }
    static std::span<const int> frameOf(const Entry& site) { return atomsOf(site).subspan(1); }

    bool isRigid(std::span<const int> frame) const
    {
        for (std::size_t k = 0; k < frame.size(); k++)
            if (!constrained_.contains(std::minmax(frame[k], frame[(k + 1) % frame.size()]))) return false;
        return true;
    }

    std::vector<const Entry*> sites_; ///< by atom; null for one that is no site
    std::set<std::pair<int, int>> constrained_;
};

} // namespace

void dropTermsFixedBySites(Molecule& molecule, Remarks& remarks)
{
    if (std::ranges::none_of(molecule.entries, [](const auto& list) { return isSite(*list.first); })) return;
    const SiteFrames frames(molecule);
    for (auto& [function, list] : molecule.entries) {
        if (!hasLength(*function) && !isAngle(*function) && !function->is(TermKind::properDihedral) &&
            !function->is(TermKind::harmonicImproper))
            continue;
        std::erase_if(list, [&](const Entry& term) {
            if (!frames.isAngleOfMeans(term)) return frames.fixes(term);
            remarks.note(term.place, "like grompp, Halite drops an angle between three sites of [ virtual_sitesn ]");
            return true;
        });
        for (const Entry& term : list)
            if (function->role == Role::constraint && frames.touchesSite(term))
                term.place.refuse("a virtual site cannot be constrained");
    }
}

} // namespace halite::text
