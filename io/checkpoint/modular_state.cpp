#include "io/checkpoint/modular_state.hpp"

#include <map>

namespace halite {
namespace {

/// Real trees are six levels deep. The limit keeps a damaged one from overflowing the stack.
constexpr std::size_t maxDepth = 32;

/// Walks a tree, and collects the real numbers under each key of its object "StatePropagatorData".
class TreeReader {
public:
    explicit TreeReader(XdrDecoder& in) : in_(in) {}

    void readObject()
    {
        for (int left = in_.getInt32(); left > 0; left--) readValue(readText());
    }

    const std::vector<double>& numbers(const std::string& key, std::int64_t count)
    {
        const std::vector<double>& found = numbers_[key];
        if (std::ssize(found) != count) in_.damaged("it has {} numbers for the {}, not {}", found.size(), key, count);
        return found;
    }

private:
    std::string readText()
    {
        in_.getInt32(); // the size of a buffer for the string
        return in_.getString();
    }

    void readValue(std::string key)
    {
        path_.push_back(std::move(key));
        if (path_.size() > maxDepth) in_.damaged("its entries are nested more than {} deep", maxDepth);
        switch (const int type = in_.getInt32()) {
        case 'O': readObject(); break;
        case 'A':
            for (int left = in_.getInt32(); left > 0; left--) readValue("");
            break;
        case 's': readText(); break;
        case 'f': readReal(sizeof(float)); break;
        case 'd': readReal(sizeof(double)); break;
        case 'l': in_.getInt64(); break;
        case 'b':
        case 'c':
        case 'u':
        case 'i': in_.getInt32(); break;
        default: in_.damaged("an entry has type {}", type);
        }
        path_.pop_back();
    }

    void readReal(int size)
    {
        if (path_.size() > 1 && path_[0] == "StatePropagatorData")
            numbers_[path_[1]].push_back(in_.getReal(size));
        else
            in_.getBytes(size);
    }

    XdrDecoder& in_;
    std::vector<std::string> path_; ///< the keys that lead to the current value
    std::map<std::string, std::vector<double>> numbers_;
};

std::vector<Vec3> vectorsOf(const std::vector<double>& numbers)
{
    std::vector<Vec3> vectors(numbers.size() / 3);
    for (std::size_t k = 0; k < numbers.size(); k++) vectors[k / 3][int(k % 3)] = float(numbers[k]);
    return vectors;
}

} // namespace

void readModularState(XdrDecoder& in, std::int64_t atomCount, StoredFrame& frame)
{
    TreeReader(in).readObject(); // the state of GROMACS's add-on modules
    TreeReader tree(in);
    tree.readObject();
    const std::vector<double>& box = tree.numbers("box", 9);
    frame.box = {{box[0], box[1], box[2]}, {box[3], box[4], box[5]}, {box[6], box[7], box[8]}};
    frame.positions = vectorsOf(tree.numbers("positions", 3 * atomCount));
    frame.velocities = vectorsOf(tree.numbers("velocities", 3 * atomCount));
}

} // namespace halite
