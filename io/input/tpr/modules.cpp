#include "io/input/tpr/modules.hpp"

#include "io/input/tpr/versions.hpp"

namespace halite::tpr {
namespace {

/// Real trees are four levels deep. The limit keeps a damaged one from overflowing the stack.
constexpr int maxDepth = 32;

class TreeReader {
public:
    TreeReader(Cursor& in, MethodValues& values, UnsupportedFeatures& unsupported)
        : in_(in), values_(values), unsupported_(unsupported)
    {
    }

    void readObject()
    {
        for (int left = in_.count({.integers = 2}); left > 0; --left) readValue(in_.text());
    }

private:
    void readValue(std::string_view key);
    void readContainer(std::string_view key, bool isArray);
    void readNumber(std::string_view key, bool isDouble);
    std::string_view parentKey() const { return path_.empty() ? "" : path_.back(); }

    Cursor& in_;
    MethodValues& values_;
    UnsupportedFeatures& unsupported_;
    std::vector<std::string_view> path_; ///< the keys of the objects and arrays around the current value
};

/// An unsupported module is switched on by its option "active" or, for the fast multipole method, "backend".
void TreeReader::readValue(std::string_view key)
{
    switch (const int type = in_.byte()) {
    case 'O':
    case 'A': readContainer(key, type == 'A'); break;
    case 'b':
        if (in_.flag() && key == "active") unsupported_.inForces(fmt::format("{}-active = yes", parentKey()));
        break;
    case 's':
        if (const std::string_view word = in_.text(); key == "backend" && word != "inactive")
            unsupported_.inForces(fmt::format("{}-backend = {}", parentKey(), word));
        break;
    case 'f':
    case 'd': readNumber(key, type == 'd'); break;
    case 'c':
    case 'u': in_.skip({.flags = 1}); break;
    case 'i': in_.skip({.integers = 1}); break;
    case 'l': in_.skip({.doubles = 1}); break;
    default: in_.damaged("a value has the unknown type {}", type);
    }
}

void TreeReader::readContainer(std::string_view key, bool isArray)
{
    path_.push_back(key);
    if (std::ssize(path_) > maxDepth) in_.damaged("they are nested more than {} deep", maxDepth);
    if (isArray) {
        for (int left = in_.count({.flags = 2}); left > 0; --left) readValue("");
    } else {
        readObject();
    }
    path_.pop_back();
}

/// Keeps the number if it belongs to a method's option. Any other is skipped unchecked, and may be infinite.
void TreeReader::readNumber(std::string_view key, bool isDouble)
{
    for (const MethodOption& option : methodOptions()) {
        const auto name = std::ranges::find(option.names, key);
        if (name == option.names.end() || !std::ranges::equal(option.treePath, path_)) continue;
        std::vector<double>& numbers = values_[std::string(option.key)];
        numbers.resize(option.names.size());
        numbers[name - option.names.begin()] = isDouble ? in_.real64() : in_.real32();
        return;
    }
    in_.skip(isDouble ? Fields{.doubles = 1} : Fields{.integers = 1});
}

std::vector<double> readReals(Cursor& in, int count)
{
    std::vector<double> numbers(count);
    for (double& number : numbers) number = in.real();
    return numbers;
}

} // namespace

// Up to GROMACS 2016, E-x is a list of amplitudes with phases, and mdrun uses only the first amplitude. E-xt is a list
// of the same form, which holds omega alone, or omega, t0 and sigma. Later releases take its first phase for sigma, so
// a file that has such a phase is ambiguous.
void readOldElectricField(Cursor& in, MethodValues& values, UnsupportedFeatures& unsupported)
{
    for (const char axis : {'x', 'y', 'z'}) {
        const int spaceCount = in.count({.reals = 2}), timeCount = in.count({.reals = 2});
        const std::vector<double> amplitudes = readReals(in, spaceCount);
        in.skip({.reals = 1}, spaceCount); // their phases
        std::vector<double> inTime = readReals(in, timeCount);
        const std::vector<double> phases = readReals(in, timeCount);
        if (std::ranges::count(amplitudes, 0.0) == spaceCount) continue;
        const bool isPulse = timeCount == 3 && inTime[2] > 0;
        const bool isCosine = timeCount == 0 || (timeCount == 1 && phases[0] == 0);
        if (spaceCount > 1 || (!isPulse && !isCosine)) {
            unsupported.inForces(fmt::format("E-{0} with several terms or a phase (use electric-field-{0})", axis));
            continue;
        }
        inTime.resize(3);
        values[fmt::format("electric-field-{}", axis)] = {amplitudes[0], inTime[0], inTime[1], inTime[2]};
    }
}

void readModules(Cursor& in, MethodValues& values, UnsupportedFeatures& unsupported)
{
    in.enter("the options of modules");
    TreeReader(in, values, unsupported).readObject();
    if (!in.has(version::moduleState)) return;
    // The second tree is the modules' state. Its keys are not options.
    MethodValues ignoredValues;
    UnsupportedFeatures ignoredNames;
    TreeReader(in, ignoredValues, ignoredNames).readObject();
}

} // namespace halite::tpr
