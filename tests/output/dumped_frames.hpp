// A trajectory as `gmx dump -f` prints it.
#pragma once

#include "core/base/vec.hpp"
#include "tests/output/checks.hpp"

#include <algorithm>
#include <map>
#include <ostream>

namespace halite {

inline void PrintTo(const Vec3& vector, std::ostream* stream)
{
    *stream << fmt::format("({}, {}, {})", vector.x, vector.y, vector.z);
}

/// Vectors have six digits.
struct DumpedFrame {
    int step = 0;
    double time = 0;
    std::map<std::string, std::vector<Vec3>> vectors; ///< under "box", "x", "v" and "f"
};

inline std::vector<DumpedFrame> parseDump(const std::string& dump)
{
    std::vector<DumpedFrame> frames;
    for (std::string line : linesOf(dump)) {
        const bool isVector = line.find("]={") != std::string::npos;
        std::ranges::replace_if(
            line, [](char c) { return std::string_view("[]={},").find(c) != std::string::npos; }, ' ');
        std::istringstream fields(line);
        std::string name, skipped;
        fields >> name;
        if (name == "natoms") {
            DumpedFrame& frame = frames.emplace_back();
            fields >> skipped >> skipped >> frame.step >> skipped >> frame.time;
        } else if (isVector) {
            Vec3& vector = frames.at(frames.size() - 1).vectors[name].emplace_back();
            fields >> skipped >> vector.x >> vector.y >> vector.z;
        }
    }
    return frames;
}

} // namespace halite
