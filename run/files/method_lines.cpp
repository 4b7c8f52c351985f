#include "run/files/method_lines.hpp"

#include <utility>

namespace halite {

MethodLines::MethodLines(const Methods& methods, const OutputPaths& paths)
{
    for (const auto& method : methods)
        for (const MethodOutput& output : method->outputs())
            if (paths.ofMethods.contains(output.name)) outputs_.emplace_back(method.get(), output);
}

void MethodLines::add(std::int64_t step, double time)
{
    for (const auto& [method, output] : outputs_) {
        const std::string lines = method->linesOf(output, step, time);
        lines_[output.name] += lines;
        bytes_ += lines.size();
    }
}

LinesByOutput MethodLines::take()
{
    bytes_ = 0;
    return std::exchange(lines_, {});
}

} // namespace halite
