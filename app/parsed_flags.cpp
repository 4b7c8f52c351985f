#include "app/parsed_flags.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/program_options/parsers.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace halite {
namespace {

namespace po = boost::program_options;

/// A negative number is a value, not a flag.
bool isFlag(const std::string& word)
{
    return word.size() > 1 && word[0] == '-' && word[1] != '.' &&
           std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

/// As in mdrun, a switch may be followed by a word for true or false.
po::option switchFrom(const std::string& name, const std::vector<std::string>& values)
{
    if (values.empty()) return {name, {}};
    const std::string value = values.size() == 1 ? boost::to_lower_copy(values.front()) : "";
    if (value == "yes" || value == "true" || value == "1") return {name, {}};
    if (name.starts_with("no")) throw InputError("-" + name, "takes no value");
    if (value == "no" || value == "false" || value == "0") return {"no" + name, {}};
    throw InputError("-" + name, "takes no value, or one of yes, no, true, false, 1 and 0; not '{}'",
                     fmt::join(values, " "));
}

po::option optionFrom(const po::option_description& flag, std::vector<std::string> values)
{
    const std::string& name = flag.long_name();
    const std::string parameter = flag.format_parameter();
    if (parameter.empty()) return switchFrom(name, values);
    if (parameter.starts_with('[') && values.empty()) values = {""};
    const std::size_t wanted = parameter == "X Y Z" ? 3 : 1;
    if (values.size() == 1) values.resize(wanted, std::string(values.front()));
    if (parameter.ends_with("...") ? values.empty() : values.size() != wanted)
        throw InputError("-" + name, "takes {} value(s), not {}", wanted, values.size());
    return {name, values};
}

bool endsInOneOf(const std::string& name, const std::vector<std::string>& extensions)
{
    return std::ranges::any_of(extensions, [&](const std::string& ending) { return name.ends_with(ending); });
}

void refuseOtherFormats(const char* flag, const std::string& name, const std::vector<std::string>& extensions)
{
    if (endsInOneOf(name, {".gro", ".pdb", ".g96", ".esp", ".tpr", ".tng", ".cpt", ".trr", ".xtc", ".h5md"}))
        throw InputError(std::string("-") + flag, "takes a {} file, not {}", fmt::join(extensions, " or "), name);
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

ParsedFlags::ParsedFlags(std::span<const std::string> words, const po::options_description& flags)
{
    try {
        po::store(groupWords(words, flags), values_);
    } catch (const po::error& error) {
        throw InputError("command line", "{}", error.what());
    }
}

std::optional<Int3> ParsedFlags::three(const char* flag) const
{
    const auto values = get<std::vector<double>>(flag); // mdrun reads -dd as real numbers
    if (!values) return std::nullopt;
    Int3 counts{};
    for (int d = 0; d < 3; d++) {
        const double value = values->at(d);
        if (value != std::round(value) || std::abs(value) > std::numeric_limits<int>::max())
            throw InputError(std::string("-") + flag, "takes whole numbers below 2^31, not {}", value);
        counts[d] = int(value);
    }
    return counts;
}

int ParsedFlags::choice(const char* flag, const std::vector<std::string>& names) const
{
    const std::string value = get<std::string>(flag).value_or(names.front());
    const auto lengthIfItFits = [&](const std::string& name) {
        return name.starts_with(value) ? name.size() : std::string::npos;
    };
    const auto found = std::ranges::min_element(names, {}, lengthIfItFits);
    if (value.empty() || !found->starts_with(value))
        throw InputError(std::string("-") + flag, "takes {}, not '{}'", fmt::join(names, ", "), value);
    return int(found - names.begin());
}

std::optional<bool> ParsedFlags::toggle(const std::string& flag) const
{
    const bool on = values_.contains(flag), off = values_.contains("no" + flag);
    if (on && off) throw InputError("-" + flag, "contradicts -no{}; give one of them", flag);
    return on || off ? std::optional(on) : std::nullopt;
}

std::filesystem::path ParsedFlags::file(const char* flag, const char* stem,
                                        const std::vector<std::string>& extensions) const
{
    std::string name = get<std::string>(flag).value_or("");
    if (name.empty()) return get<std::string>("deffnm").value_or(stem) + extensions.front();
    if (endsInOneOf(name, extensions)) return name;
    refuseOtherFormats(flag, name, extensions);
    return name + extensions.front();
}

std::filesystem::path ParsedFlags::existingFile(const char* flag, const std::string& usual,
                                                const std::vector<std::string>& extensions) const
{
    std::string name = get<std::string>(flag).value_or("");
    if (name.empty()) name = usual;
    if (endsInOneOf(name, extensions)) return name;
    refuseOtherFormats(flag, name, extensions);

    // The folders of -multidir all use one name, so the first decides.
    const auto folders = get<std::vector<std::string>>("multidir");
    const std::filesystem::path folder = folders ? folders->front() : "";
    std::error_code missing;
    const bool hasOwnExtension = std::filesystem::path(name).has_extension();
    if (hasOwnExtension && is_regular_file(folder / name, missing)) return name;
    for (const std::string& extension : extensions)
        if (is_regular_file(folder / (name + extension), missing)) return name + extension;
    return hasOwnExtension ? name : name + extensions.front();
}

} // namespace halite
