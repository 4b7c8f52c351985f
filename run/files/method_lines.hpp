// The lines that the optional methods add to their output files, gathered over many steps.
#pragma once

#include "md/method.hpp"
#include "run/options.hpp"

namespace halite {

/// Whole lines, by MethodOutput::name.
using LinesByOutput = std::map<std::string, std::string>;

/// For the root. Handing lines to the thread that writes them costs more than making them, so they go in batches.
class MethodLines {
public:
    static constexpr std::size_t batchBytes = 64 << 10;

    /// For the outputs that have a path. The methods must outlive this.
    MethodLines(const Methods& methods, const OutputPaths& paths);

    /// Asks the methods for the lines of the step that has just been done.
    void add(std::int64_t step, double time);
    /// Of the lines that have not been taken.
    std::size_t bytes() const { return bytes_; }
    LinesByOutput take();

private:
    std::vector<std::pair<const Method*, MethodOutput>> outputs_;
    LinesByOutput lines_;
    std::size_t bytes_ = 0;
};

} // namespace halite
