// Lines of text, the words and numbers on them, and where they came from.
#pragma once

#include "core/base/error.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halite::text {

struct Source;

struct Place {
    const Source* source = nullptr;
    int line = 0; ///< from 1; 0 stands for the whole file

    /// Such as "ffbonded.itp:12 (included from forcefield.itp:9, from topol.top:1)".
    std::string describe() const;

    template<class... Args>
    [[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) const
    {
        throw InputError(describe(), message, std::forward<Args>(args)...);
    }
};

/// One reading of a file.
struct Source {
    std::string name;
    std::string_view text;
    Place includedAt;

    Place whole() const { return {this}; }
};

/// Steps through a file. A line ends in LF, CRLF, CR or the end of the file.
class LineReader {
public:
    explicit LineReader(const Source& source) : place_{&source}, rest_(source.text) {}

    bool next();
    std::string_view text() const { return text_; }
    const Place& place() const { return place_; }
    /// Whether only blanks follow this line.
    bool isAtEnd() const;
    /// Whether the file ends in this line, without a line end.
    bool isUnfinished() const { return text_.data() + text_.size() == rest_.data(); }

private:
    Place place_;
    std::string_view text_, rest_;
};

/// A line, split into words. Asking for a missing word throws an InputError, which calls that word `what`.
struct Line : Place {
    std::vector<std::string_view> words;

    Line() = default;
    Line(const Place& place, std::string_view text) { assign(place, text); }
    void assign(const Place& place, std::string_view text);

    int size() const { return int(words.size()); }
    std::string_view word(int index, std::string_view what) const;
    /// The text from the word `index` to the end of the line's last word.
    std::string_view from(int index) const;
    /// For int, std::int64_t and double. The whole word must be the number.
    template<class Number>
    Number number(int index, std::string_view what) const;
};

constexpr bool isBlank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

constexpr bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

std::string_view trimmed(std::string_view text);
std::string_view withoutComment(std::string_view text);
std::string lowerCase(std::string_view text);
/// In lower case and without '-' and '_', which is how keys, their values and directives are compared.
std::string folded(std::string_view text);

/// Takes blanks and a number off the front of `text`, if there is one that is finite as a float.
template<class Number>
std::optional<Number> takeNumber(std::string_view& text);

/// The number, if that and blanks are all of `text`.
template<class Number>
std::optional<Number> asNumber(std::string_view text)
{
    const std::optional<Number> number = takeNumber<Number>(text);
    return trimmed(text).empty() ? number : std::nullopt;
}

/// "; did you mean 'NAME'?" for the nearest of the names, or nothing if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& names);

} // namespace halite::text
