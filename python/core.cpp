// The module halite._core. The package in python/halite is the interface for users.
#include "app/command_line.hpp"
#include "core/base/error.hpp"
#include "io/output/backup.hpp"
#include "io/output/trajectory.hpp"
#include "python/arrays.hpp"
#include "run/hardware/launcher.hpp"
#include "run/loops/stop_handler.hpp"
#include "run/steered_run.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

namespace halite::python {
namespace {

using Words = std::vector<std::string>;
using Path = std::filesystem::path;

/// Starts MPI, unless mpi4py has. `communicator` is a handle for Fortran; without one, all ranks take part.
Communicator ranksFor(const HardwareOptions& hardware, std::optional<int> communicator)
{
    if (!MpiSession::hasStarted()) {
        prepareLoneRank();
        startGpuBeforeMpi(hardware);
        static const MpiSession session;
    }
    return communicator ? Communicator::fromFortran(*communicator) : Communicator::world().duplicate();
}

/// Does long work while other Python threads go on. Ctrl-C asks it to stop at the next point where it can.
auto interruptibly(const auto& work)
{
    const nb::object threading = nb::module_::import_("threading");
    std::optional<InterruptCatcher> catcher;
    if (threading.attr("current_thread")().is(threading.attr("main_thread")())) catcher.emplace();
    const nb::gil_scoped_release release;
    return work();
}

/// Work that has come to its end without seeing a signal must not swallow it.
void throwIfSignalled(const Communicator& ranks)
{
    if (ranks.sum(std::int64_t(hasCaughtSignal())) > 0) throw Interrupted();
}

void runCommand(const Words& words, std::optional<int> communicator, const Path& helperFolder)
{
    CommandLine options = parseCommandLine(words);
    if (options.command != Command::run) throw InputError("halite.run", "takes only the flags of a run");
    options.helperFolder = helperFolder;
    const Communicator ranks = ranksFor(options.hardware, communicator);
    limitBackups(options.mostBackups);
    interruptibly([&] {
        if (options.replicas.any())
            runMany(options, options.replicas, ranks);
        else
            runJob(options, ranks);
        throwIfSignalled(ranks);
    });
}

std::unique_ptr<SteeredRun> load(const Words& words, std::optional<int> communicator)
{
    const CommandLine options = parseCommandLine(words);
    return std::make_unique<SteeredRun>(options, ranksFor(options.hardware, communicator));
}

/// The root's vectors, on every rank.
Vectors shared(const SteeredRun& run, const std::vector<Vec3>& vectors)
{
    return arrayOf(run.ranks().gather(std::span(vectors), true));
}

std::vector<Vec3> copyOf(const GivenVectors& array)
{
    return {viewOf(array).begin(), viewOf(array).end()};
}

/// Gives the report, and whether a signal came too late to stop the steps.
nb::tuple advance(SteeredRun& run, std::int64_t steps, bool energies, bool positions, bool velocities, bool forces)
{
    bool wasSignalled = false;
    const auto [result, terms] = interruptibly([&] {
        SteeredRun::Report report = run.advance(steps, {energies, positions, velocities, forces});
        wasSignalled = run.ranks().sum(std::int64_t(hasCaughtSignal())) > 0;
        return report;
    });
    const nb::dict named;
    for (std::size_t k = 0; k < terms.terms.size(); k++) named[terms.terms[k].name.c_str()] = terms.values[k];
    const auto ifWanted = [&](bool isWanted, const std::vector<Vec3>& vectors) {
        return isWanted ? std::optional(shared(run, vectors)) : std::nullopt;
    };
    const nb::tuple frame =
        nb::make_tuple(result.step, result.time, arrayOf(result.box), named, ifWanted(positions, result.positions),
                       ifWanted(velocities, result.velocities), ifWanted(forces, result.forces));
    return nb::make_tuple(frame, wasSignalled);
}

nb::tuple minimise(SteeredRun& run, IntegratorKind minimiser, double tolerance, std::int64_t steps)
{
    const SteeredRun::Minimum found = interruptibly([&] { return run.minimise(minimiser, tolerance, steps); });
    return nb::make_tuple(found.isConverged, found.steps, found.potential, found.largestForce);
}

/// `function` is a halite._forces.Adapter, which raises nothing and keeps the forces alive.
void addForce(SteeredRun& run, const nb::callable& function, std::vector<int> atoms, bool staysOnDevice)
{
    const std::optional<gpu::Description>& gpu = run.placement().ranks[run.ranks().rank()].gpu;
    const auto compute = [function, gpuIndex = gpu ? gpu->index : 0](const ForceCallback::Call& call) {
        const nb::gil_scoped_acquire acquire;
        const nb::object positions =
            call.stream ? nb::ndarray<nb::array_api, float>(const_cast<Vec3*>(call.positions.data()),
                                                            {call.positions.size(), 3}, {}, {}, nb::dtype<float>(),
                                                            nb::device::cuda::value, gpuIndex)
                              .cast(nb::rv_policy::reference)
                        : nb::cast(arrayOf({call.positions.begin(), call.positions.end()}));
        const nb::object answer =
            function(positions, arrayOf(call.box), reinterpret_cast<std::uintptr_t>(call.stream), call.needsSums);
        std::tuple<GivenVectors, double, GivenMatrix> parts;
        if (!nb::try_cast(answer, parts, false)) return std::optional<ForceCallback::Answer>();
        const auto& [forces, energy, v] = parts;
        return std::optional(ForceCallback::Answer{
            viewOf(forces),
            energy,
            {.xx = v[0][0], .yy = v[1][1], .zz = v[2][2], .xy = v[0][1], .xz = v[0][2], .yz = v[1][2]}});
    };
    run.addForce({std::move(atoms), staysOnDevice, compute});
}

nb::dict lambdasOf(SteeredRun& run)
{
    const Lambdas lambdas = run.model().settings.freeEnergy.lambdasAt(run.step(), run.state().steeredState());
    const nb::dict named;
    for (const Lambda component : allLambdas) {
        const std::string_view option = lambdaOptions[component];
        named[nb::cast(std::string(option.substr(0, option.find('-'))))] = lambdas[component];
    }
    return named;
}

std::vector<float> byAtom(const SteeredRun& run, float Atom::* property)
{
    const Topology& topology = run.model().topology;
    std::vector<float> values;
    topology.forEachMolecule([&](int type, int /*first*/) {
        for (const Atom& atom : topology.moleculeTypes[type].atoms) values.push_back(atom.*property);
    });
    return values;
}

void bindSteeredRun(const nb::module_& module)
{
    using Run = SteeredRun;
    nb::class_<Run>(module, "Run")
        .def("rank", [](const Run& run) { return run.ranks().rank(); })
        .def("atom_count", [](const Run& run) { return run.model().topology.atomCount(); })
        .def("masses", [](const Run& run) { return byAtom(run, &Atom::mass); })
        .def("charges", [](const Run& run) { return byAtom(run, &Atom::charge); })
        .def("has_barostat", [](const Run& run) { return run.model().settings.barostat.kind != BarostatKind::none; })
        .def("step", &Run::step)
        .def("time", [](const Run& run) { return run.model().settings.timeAt(run.step()); })
        .def("advance", advance)
        .def("minimise", minimise)
        .def("positions", [](Run& run) { return shared(run, run.state().positions); })
        .def("velocities", [](Run& run) { return shared(run, run.state().velocities); })
        .def("box", [](Run& run) { return arrayOf(run.state().box); })
        .def("forces", [](Run& run) { return shared(run, run.evaluate().forces); })
        .def("energies", [](Run& run) { return namedEnergies(run.model(), run.evaluate()); })
        .def("lambdas", lambdasOf)
        .def("lambda_state",
             [](Run& run) { return run.state().steeredState().value_or(run.model().settings.freeEnergy.state); })
        .def("set_positions", [](Run& run, const GivenVectors& array) { run.setPositions(copyOf(array)); })
        .def("set_velocities", [](Run& run, const GivenVectors& array) { run.setVelocities(copyOf(array)); })
        .def("set_box", [](Run& run, const GivenMatrix& rows) { run.setBox(boxOf(rows)); })
        .def("set_lambda", &Run::setLambda)
        .def("add_force", addForce)
        .def("save_checkpoint", &Run::saveCheckpoint)
        .def("load_checkpoint", &Run::loadCheckpoint);
}

void bindTrajectoryWriter(nb::module_& module)
{
    nb::class_<TrajectoryWriter>(module, "TrajectoryWriter")
        .def("write", [](TrajectoryWriter& writer, std::int64_t step, double time, const GivenMatrix& box,
                         const GivenVectors& positions) { writer.write({step, time, boxOf(box), viewOf(positions)}); })
        .def("close", &TrajectoryWriter::close);
    module.def("open_trajectory", [](const Path& path, int atoms) {
        backUp(path);
        return path.extension() == ".trr"
                   ? openFullTrajectory(path, atoms)
                   : openCompressedTrajectory(path, atoms, OutputIntervals().compressedPrecision);
    });
}

/// The latest translator is tried first.
void bindErrors(const nb::module_& module)
{
    const nb::exception<SharedError> error(module, "Error", PyExc_RuntimeError);
    const auto translate = [](const std::exception_ptr& thrown, void* errorType) {
        try {
            std::rethrow_exception(thrown);
        } catch (const Interrupted&) {
            PyErr_SetNone(PyExc_KeyboardInterrupt);
        } catch (const InputError& cause) {
            PyErr_SetString(static_cast<PyObject*>(errorType), cause.what());
        } catch (const RunError& cause) {
            PyErr_SetString(static_cast<PyObject*>(errorType), cause.what());
        }
    };
    nb::register_exception_translator(translate, error.ptr());
    const nb::exception<BlowUp> blowUp(module, "BlowUp", error);
}

} // namespace
} // namespace halite::python

NB_MODULE(_core, module)
{
    using namespace halite;
    using namespace halite::python;
    module.attr("version") = HALITE_VERSION;
    bindErrors(module);
    nb::enum_<IntegratorKind>(module, "Minimiser")
        .value("steep", IntegratorKind::steepestDescent)
        .value("cg", IntegratorKind::conjugateGradients)
        .value("lbfgs", IntegratorKind::lbfgs);
    bindSteeredRun(module);
    bindTrajectoryWriter(module);
    module.def("load", load, nb::arg(), nb::arg().none());
    module.def("run", runCommand, nb::arg(), nb::arg().none(), nb::arg());
}
