#include "md/share_out.hpp"

namespace halite {
namespace {

/// Sorts molecules into the records of each rank.
class Dealer {
public:
    Dealer(const System& system, const RunState& state, const RunPlan& plan)
        : system_(system), state_(state), plan_(plan), planes_(plan.domains.joinedPlanes()),
          cell_(system.model.settings.interactions.walls.cellOf(state.box))
    {
    }

    void deal(int type, int first, std::vector<std::vector<AtomRecord>>& byRank) const
    {
        for (const ConstraintGroups::Group& group : plan_.groups.groupsOf(type)) {
            const Vec3 lead = state_.positions[first + group.front()];
            std::vector<AtomRecord>& records = byRank[byRank.size() == 1 ? 0 : ownerAt(lead)];
            for (const int atom : group) {
                AtomRecord record = recordOf(first + atom, plan_.groups.firstMoltypeAtomOf(type) + atom);
                if (atom != group.front()) moveBeside(lead, record);
                record.velocity = scaled(freeAxesOf(record.identity), record.velocity);
                records.push_back(record);
            }
        }
    }

private:
    int ownerAt(const Vec3& position) const
    {
        const Vec3 s = cell_.fractional(position.as<double>()).as<float>();
        return DomainFinder{plan_.domains.cells, planes_}.rankAt(s - floorOf(s));
    }

    AtomRecord recordOf(int id, int moltypeAtom) const
    {
        const std::vector<AtomClass>& classes = plan_.survey.classes;
        const auto atomClass =
            classes.size() == 1 ? 0 : std::ranges::lower_bound(classes, classOf(system_, id)) - classes.begin();
        return {state_.positions[id], state_.velocities[id], {id, unsigned(moltypeAtom), unsigned(atomClass)}};
    }

    /// Takes an atom to its periodic image that is nearest to `lead`. Under deform, that image has another velocity.
    void moveBeside(const Vec3& lead, AtomRecord& record) const
    {
        const Vec3d given = record.position.as<double>();
        const Vec3d whole = lead.as<double>() + cell_.nearestImage(given - lead.as<double>());
        const Vec3d shift = cell_.fractional(whole - given);
        const Vec3d images{std::round(shift.x), std::round(shift.y), std::round(shift.z)};
        record.position = whole.as<float>();
        record.velocity += system_.model.settings.driving.deformation.cartesian(images).as<float>();
    }

    Vec3 freeAxesOf(AtomIdentity atom) const
    {
        const std::vector<Int3>& frozenAxes = system_.model.settings.frozenAxes;
        if (frozenAxes.empty()) return {1, 1, 1};
        return (Int3{1, 1, 1} - frozenAxes[plan_.survey.classes[atom.atomClass].freezeGroup]).as<float>();
    }

    const System& system_;
    const RunState& state_;
    const RunPlan& plan_;
    std::vector<float> planes_;
    Box cell_;
};

} // namespace

std::vector<AtomRecord> shareOut(const System& system, const RunState& state, const RunPlan& plan,
                                 const Communicator& ranks)
{
    constexpr int atomsInPiece = 1 << 18;
    const Dealer dealer(system, state, plan);
    std::vector<std::vector<AtomRecord>> piece(ranks.size());
    std::vector<AtomRecord> own;
    own.reserve(system.model.topology.atomCount() / ranks.size());
    const auto send = [&] {
        ranks.scatter(piece, own);
        for (std::vector<AtomRecord>& records : piece) records = {};
    };
    int sent = 0;
    system.model.topology.forEachMolecule([&](int type, int first) {
        if (first - sent >= atomsInPiece) {
            send();
            sent = first;
        }
        if (ranks.isRoot()) dealer.deal(type, first, piece);
    });
    send();
    return own;
}

} // namespace halite
