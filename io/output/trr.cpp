#include "io/output/trr.hpp"

#include "core/assert.hpp"
#include "core/error.hpp"
#include "io/output/output_file.hpp"
#include "io/output/xdr_encoder.hpp"

#include <limits>
#include <string_view>

namespace halite {
namespace {

constexpr int magic = 1993;
constexpr std::string_view signature = "GMX_trn_file";
/// The header gives each array's size in bytes, in 32 bits.
constexpr int maxAtomCount = std::numeric_limits<std::int32_t>::max() / sizeof(Vec3);

class TrrWriter final : public TrajectoryWriter {
public:
    TrrWriter(const std::filesystem::path& path, int atomCount) : file_(path), atomCount_(atomCount) {}

    void write(const Frame& frame) override
    {
        record_.clear();
        encodeHeader(frame);
        record_.putBox(frame.box.as<float>());
        for (const auto vectors : {frame.positions, frame.velocities, frame.forces}) record_.putVectors(vectors);
        file_.write(record_.bytes());
        file_.flush();
    }

private:
    void encodeHeader(const Frame& frame)
    {
        record_.putInt32(magic);
        record_.putInt32(int(signature.size()) + 1); // the room that it needs as a C string
        record_.putString(signature);

        // The size in bytes of each part that a frame can have.
        record_.putInt32(0); // settings
        record_.putInt32(0); // energies
        record_.putInt32(sizeof(BoxF));
        record_.putInt32(0); // virial
        record_.putInt32(0); // pressure
        record_.putInt32(0); // topology
        record_.putInt32(0); // symbols
        for (const auto vectors : {frame.positions, frame.velocities, frame.forces}) {
            HALITE_ASSERT(vectors.empty() || std::ssize(vectors) == atomCount_);
            record_.putInt32(int(vectors.size_bytes()));
        }

        record_.putInt32(atomCount_);
        record_.putInt32(std::int32_t(frame.step));
        record_.putInt32(0); // the number of energies
        record_.putFloat(float(frame.time));
        record_.putFloat(0); // lambda
    }

    OutputFile file_;
    XdrEncoder record_;
    int atomCount_;
};

} // namespace

std::unique_ptr<TrajectoryWriter> openTrr(const std::filesystem::path& path, int atomCount)
{
    if (atomCount > maxAtomCount) {
        throw InputError(path.string(), "TRR holds at most {} atoms, not {}; set nstxout, nstvout and nstfout to 0",
                         maxAtomCount, atomCount);
    }
    return std::make_unique<TrrWriter>(path, atomCount);
}

} // namespace halite
