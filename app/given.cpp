#include "app/given.hpp"

#include <boost/program_options/parsers.hpp>
#include <fmt/ranges.h>

#include <algorithm>

namespace halite {
namespace {

namespace po = boost::program_options;

bool isFlag(const std::string& word)
{
    return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

po::option optionFrom(const po::option_description& flag, std::vector<std::string> values)
{
    const std::string& name = flag.long_name();
    const std::string parameter = flag.format_parameter();
    // As in mdrun, a switch may be followed by yes or no.
    if (parameter.empty() && values == std::vector<std::string>{"yes"}) return {name, {}};
    if (parameter.empty() && values == std::vector<std::string>{"no"} && !name.starts_with("no"))
        return {"no" + name, {}};
    if (parameter.starts_with('[') && values.empty()) values = {""};
    const std::size_t wanted = parameter.empty() ? 0 : parameter == "X Y Z" ? 3 : 1;
    if (parameter.ends_with("...") ? values.empty() : values.size() != wanted)
        throw InputError("-" + name, "takes {} value(s), not {}", wanted, values.size());
    return {name, values};
}

/// Boost would take a flag for the value of the one before it, so the words are grouped here.
po::parsed_options groupWords(std::span<const std::string> words, const po::options_description& flags)
{
    po::parsed_options parsed(&flags, po::command_line_style::allow_long_disguise);
    for (auto word = words.begin(); word != words.end();) {
        if (!isFlag(*word)) throw InputError(*word, "expected a flag here; -h lists them");
        const std::string name = word->substr(word->starts_with("--") ? 2 : 1);
        const po::option_description* const flag = name.empty() ? nullptr : flags.find_nothrow(name, false);
        if (!flag) throw InputError(*word, "this command has no such flag; -h lists those that it has");
        const auto end = std::find_if(word + 1, words.end(), isFlag);
        po::option option = optionFrom(*flag, {word + 1, end});
        if (!flag->semantic()->is_composing() &&
            std::ranges::count(parsed.options, option.string_key, &po::option::string_key) > 0)
            throw InputError(*word, "is given twice");
        parsed.options.push_back(std::move(option));
        word = end;
    }
    return parsed;
}

} // namespace

Given::Given(std::span<const std::string> words, const po::options_description& flags)
{
    try {
        po::store(groupWords(words, flags), values_);
    } catch (const po::error& error) {
        throw InputError("command line", "{}", error.what());
    }
}

std::optional<Int3> Given::three(const char* flag) const
{
    const auto values = get<std::vector<int>>(flag);
    return values ? std::optional(Int3{values->at(0), values->at(1), values->at(2)}) : std::nullopt;
}

int Given::choice(const char* flag, const std::vector<std::string>& names) const
{
    const std::string value = get<std::string>(flag).value_or(names.front());
    const auto found = std::ranges::find(names, value);
    if (found == names.end())
        throw InputError(std::string("-") + flag, "takes {}, not '{}'", fmt::join(names, ", "), value);
    return int(found - names.begin());
}

std::optional<bool> Given::toggle(const std::string& flag) const
{
    const bool on = values_.contains(flag), off = values_.contains("no" + flag);
    if (on && off) throw InputError("-" + flag, "contradicts -no{}; give one of them", flag);
    return on || off ? std::optional(on) : std::nullopt;
}

std::filesystem::path Given::file(const char* flag, const char* stem, const std::vector<std::string>& extensions) const
{
    std::filesystem::path name = get<std::string>(flag).value_or("");
    if (name.empty()) return get<std::string>("deffnm").value_or(stem) + extensions.front();
    if (std::ranges::any_of(extensions, [&](const std::string& ending) { return name.string().ends_with(ending); }))
        return name;
    const std::vector<std::string> otherFormats{".pdb", ".g96", ".tng", ".cpt", ".trr", ".xtc", ".h5md", ".gro"};
    if (std::ranges::count(otherFormats, name.extension().string()) > 0)
        throw InputError(std::string("-") + flag, "takes a {} file, not {}", fmt::join(extensions, " or "),
                         name.string());
    return name.string() + extensions.front();
}

} // namespace halite
