#include "tests/engine/centre_restraint.hpp"

#include "comm/device_sum.hpp"
#include "core/forces/atom_selection.hpp"

namespace halite {
namespace {

struct AddOffset {
    Vec3 start, velocity;
    const StepClock* clock;
    const BoxGeometry* geometry;
    std::span<const SelectedAtom> atoms;
    std::span<const Vec3> positions;

    HALITE_INLINE void operator()(int item, Vec3d& sum) const
    {
        const Vec3 point = start + float(clock->time) * velocity;
        sum += geometry->box.nearestImage(positions[atoms[item].index] - point).as<double>();
    }
};

/// The item after the atoms stands for the spring as a whole.
struct Pull {
    float stiffness, share;
    std::span<const double> offsetSum;
    std::span<const SelectedAtom> atoms;
    std::span<Vec3> forces;
    std::span<double> totalStretch;

    template<class... Sums>
    HALITE_INLINE void operator()(std::size_t item, Sums&... sums) const
    {
        const Vec3 stretch = share * Vec3d{offsetSum[0], offsetSum[1], offsetSum[2]}.as<float>();
        if (item < atoms.size()) {
            forces[atoms[item].index] = (-stiffness * share) * stretch;
            return;
        }
        totalStretch[0] += norm(stretch);
        ((sums.energies[0] += stiffness * norm2(stretch) / 2), ...);
    }
};

} // namespace

class CentreRestraint::Forces final : public ForceProvider {
public:
    Forces(const Options& options, const ProviderSetup& setup)
        : options_(options), isRoot_(setup.routes.ranks().isRoot()),
          stream_(std::make_unique<Stream>(setup.parameters.device(), "centre restraint")),
          selection_(*stream_, options.atoms), overRanks_(setup.routes, *stream_, 3),
          energy_(setup.sums.reserve(energyName)), offsetSum_(stream_->device(), "sum of offsets", 3),
          totalStretch_(uploaded(*stream_, "total stretch", std::vector<double>(1))),
          forces_(stream_->device(), "centre restraint's forces")
    {
    }

    Needs needs() const override { return {.ownStream = stream_.get(), .clock = true}; }

    void onRepartition(const RepartitionContext& context) override
    {
        selection_.update(context.home.identities, context.home.count());
        forces_.resize(context.home.count());
        clear(*stream_, "clear forces", forces_);
    }

    void start(const ForceContext& context) override
    {
        clear(*stream_, "clear sums", offsetSum_);
        {
            Launch launch(*stream_, "centre of the selection");
            sumEach(launch, {0, selection_.atoms().count()},
                    AddOffset{options_.start, options_.velocity, context.parameters.clock(launch),
                              context.parameters.geometry(launch), launch.read(selection_.atoms()),
                              launch.read(context.positions)},
                    SumTarget<Vec3d>{&offsetSum_}.accumulate(launch));
        }
        overRanks_.start(offsetSum_);
    }

    void finish(const ForceContext& context) override
    {
        overRanks_.finish(offsetSum_);
        Launch launch(*stream_, "centre restraint");
        forEach(launch, Range{0, selection_.atoms().count() + 1},
                Pull{options_.stiffness, 1 / float(options_.atoms.size()), launch.read(offsetSum_),
                     launch.read(selection_.atoms()), launch.write(forces_), launch.write(totalStretch_)},
                energy_.in(isRoot_ ? context.sums : nullptr));
    }

    const Buffer<Vec3>* forces() const override { return &forces_; }

    std::vector<double> totalStretch() const { return download(*stream_, totalStretch_); }
    void setTotalStretch(double value) { upload(*stream_, totalStretch_, {value}); }

private:
    const Options& options_;
    bool isRoot_;
    std::unique_ptr<Stream> stream_;
    AtomSelection selection_;
    DeviceSum overRanks_;
    SumSlot<TermSums<1>> energy_;
    Buffer<double> offsetSum_, totalStretch_;
    Buffer<Vec3> forces_;
};

std::vector<std::unique_ptr<ForceProvider>> CentreRestraint::makeProviders(const ProviderSetup& setup)
{
    auto forces = std::make_unique<Forces>(options_, setup);
    forces_ = forces.get();
    std::vector<std::unique_ptr<ForceProvider>> providers;
    providers.push_back(std::move(forces));
    return providers;
}

std::vector<double> CentreRestraint::save()
{
    return forces_->totalStretch();
}

void CentreRestraint::restore(std::span<const double> section)
{
    forces_->setTotalStretch(section.front());
}

} // namespace halite
