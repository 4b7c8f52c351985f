// The values of the flags on a command line.
#pragma once

#include "core/base/error.hpp"
#include "core/base/vec.hpp"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>

#include <filesystem>
#include <limits>
#include <optional>
#include <span>

namespace halite {

/// Whatever is wrong with a flag or its value is an InputError.
class ParsedFlags {
public:
    /// The name of a flag's value says how many it takes: none, "X Y Z" (or one for all three), "[OPTIONAL]",
    /// "SEVERAL..." or else one.
    ParsedFlags(std::span<const std::string> words, const boost::program_options::options_description& flags);

    bool has(const char* flag) const { return values_.contains(flag); }

    template<class T>
    std::optional<T> get(const char* flag) const
    {
        return has(flag) ? std::optional(values_[flag].as<T>()) : std::nullopt;
    }

    template<class T>
    std::optional<T> within(const char* flag, T least, T most = std::numeric_limits<T>::max()) const
    {
        const std::optional<T> value = get<T>(flag);
        if (value && !(*value >= least))
            throw InputError(std::string("-") + flag, "must be at least {}, not {}", least, *value);
        if (value && *value > most)
            throw InputError(std::string("-") + flag, "must be at most {}, not {}", most, *value);
        return value;
    }

    std::optional<Int3> three(const char* flag) const;
    /// The place of the value among `names`, of which the first is the default. As in mdrun, the start of a name is
    /// enough, and stands for the shortest one that starts so.
    int choice(const char* flag, const std::vector<std::string>& names) const;
    /// True for -FLAG, false for -noFLAG, and nothing for neither.
    std::optional<bool> toggle(const std::string& flag) const;
    /// As in mdrun, a name that does not end in one of the flag's extensions gets the first.
    std::filesystem::path file(const char* flag, const char* stem, const std::vector<std::string>& extensions) const;
    /// For a file that is read: such a name gets the first extension with which the file exists, or else the first.
    /// `usual` stands in for a missing name.
    std::filesystem::path existingFile(const char* flag, const std::string& usual,
                                       const std::vector<std::string>& extensions) const;

private:
    boost::program_options::variables_map values_;
};

} // namespace halite
