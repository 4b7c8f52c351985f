#include "io/input/tpr/modules.hpp"

#include "io/input/tpr/versions.hpp"

namespace halite::tpr {
namespace {

/// Real trees are four levels deep. The limit keeps a damaged one from overflowing the stack.
constexpr int maxDepth = 32;

/// Where a value is in its tree.
struct Place {
    std::string_view parentKey;
    std::string_view key;
    int depth = 0;
};

void skipValue(Cursor& in, const Place& place, Lacking& lacking);

void skipObject(Cursor& in, const Place& place, Lacking& lacking)
{
    for (int left = in.count({.integers = 2}); left > 0; --left)
        skipValue(in, {place.key, in.text(), place.depth + 1}, lacking);
}

void skipArray(Cursor& in, const Place& place, Lacking& lacking)
{
    for (int left = in.count({.flags = 2}); left > 0; --left) skipValue(in, {.depth = place.depth + 1}, lacking);
}

/// A module is switched on by its option "active", but for the two that are tested for here by name.
void skipValue(Cursor& in, const Place& place, Lacking& lacking)
{
    if (place.depth > maxDepth) in.damaged("they are nested more than {} deep", maxDepth);
    switch (const int type = in.byte()) {
    case 'O': skipObject(in, place, lacking); break;
    case 'A': skipArray(in, place, lacking); break;
    case 'b':
        if (in.flag() && place.key == "active") lacking.inForces(fmt::format("{}-active = yes", place.parentKey));
        break;
    case 's':
        if (const std::string_view word = in.text(); place.key == "backend" && word != "inactive")
            lacking.inForces(fmt::format("{}-backend = {}", place.parentKey, word));
        break;
    case 'f':
    case 'd':
        if (place.key != "E0")
            in.skip(type == 'f' ? Fields{.integers = 1} : Fields{.doubles = 1});
        else if ((type == 'f' ? in.real32() : in.real64()) != 0)
            lacking.inForces(fmt::format("electric-field-{}", place.parentKey));
        break;
    case 'c':
    case 'u': in.skip({.flags = 1}); break;
    case 'i': in.skip({.integers = 1}); break;
    case 'l': in.skip({.doubles = 1}); break;
    default: in.damaged("a value has the unknown type {}", type);
    }
}

} // namespace

void skipModules(Cursor& in, Lacking& lacking)
{
    in.enter("the options of modules");
    skipObject(in, {}, lacking);
    if (in.has(version::moduleState)) {
        Lacking unheeded; // the keys of their state are no options
        skipObject(in, {}, unheeded);
    }
}

} // namespace halite::tpr
