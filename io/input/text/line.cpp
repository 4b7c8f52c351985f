#include "io/input/text/line.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

namespace halite::text {
namespace {

/// The edit distance: how many letters must be added, dropped or changed.
int editDistance(std::string_view from, std::string_view to)
{
    std::vector<int> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        int diagonal = row[0]++;
        for (std::size_t k = 1; k < row.size(); k++) {
            const int least = std::min({row[k] + 1, row[k - 1] + 1, diagonal + int(letter != to[k - 1])});
            diagonal = std::exchange(row[k], least);
        }
    }
    return row.back();
}

/// Returns the end of the number that `text` starts with, or null.
template<class Number>
const char* parse(std::string_view text, Number& number)
{
    const auto [end, error] = std::from_chars(text.begin() + int(text.starts_with('+')), text.end(), number);
    return error == std::errc() && std::abs(double(number)) <= std::numeric_limits<float>::max() ? end : nullptr;
}

} // namespace

std::string Place::describe() const
{
    const auto plain = [](const Place& place) {
        return place.line > 0 ? fmt::format("{}:{}", place.source->name, place.line) : place.source->name;
    };
    std::string chain;
    for (Place outer = source->includedAt; outer.source; outer = outer.source->includedAt)
        chain += (chain.empty() ? " (included from " : ", from ") + plain(outer);
    return plain(*this) + chain + (chain.empty() ? "" : ")");
}

bool LineReader::next()
{
    if (rest_.empty()) return false;
    text_ = {rest_.begin(), std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; })};
    rest_.remove_prefix(text_.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    place_.line++;
    return true;
}

bool LineReader::isAtEnd() const
{
    return std::ranges::all_of(rest_, isBlank);
}

void Line::assign(const Place& place, std::string_view text)
{
    Place::operator=(place);
    words.clear();
    for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(words.back().size())))
        words.emplace_back(text.begin(), std::ranges::find_if(text, [](char c) { return isBlank(c); }));
}

std::string_view Line::word(int index, std::string_view what) const
{
    if (index >= size()) refuse("the line ends where {} should follow", what);
    return words[index];
}

std::string_view Line::from(int index) const
{
    return index < size() ? std::string_view(words[index].begin(), words.back().end()) : std::string_view();
}

template<class Number>
Number Line::number(int index, std::string_view what) const
{
    const std::string_view text = word(index, what);
    if (Number number{}; parse(text, number) == text.end()) return number;
    if (std::is_integral_v<Number>)
        refuse("{} must be a whole number up to {}, not '{:.40}'", what, std::numeric_limits<Number>::max(), text);
    refuse("{} must be a number such as 1.5 or 2e-3, not '{:.40}'", what, text);
}

std::string_view trimmed(std::string_view text)
{
    while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
    while (!text.empty() && isBlank(text.back())) text.remove_suffix(1);
    return text;
}

std::string_view withoutComment(std::string_view text)
{
    return text.substr(0, text.find(';'));
}

std::string lowerCase(std::string_view text)
{
    std::string lower(text);
    for (char& c : lower) c = char(std::tolower(static_cast<unsigned char>(c)));
    return lower;
}

std::string folded(std::string_view text)
{
    std::string plain = lowerCase(text);
    std::erase_if(plain, [](char c) { return c == '-' || c == '_'; });
    return plain;
}

template<class Number>
std::optional<Number> takeNumber(std::string_view& text)
{
    Number number{};
    const char* const end = parse(trimmed(text), number);
    if (!end) return std::nullopt;
    text = {end, text.end()};
    return number;
}

template std::optional<int> takeNumber(std::string_view&);
template std::optional<std::int64_t> takeNumber(std::string_view&);
template std::optional<double> takeNumber(std::string_view&);
template int Line::number(int, std::string_view) const;
template std::int64_t Line::number(int, std::string_view) const;
template double Line::number(int, std::string_view) const;

std::string suggestion(std::string_view word, const std::vector<std::string_view>& names)
{
    constexpr std::size_t longest = 64;
    const std::string wanted = folded(word.substr(0, longest));
    std::string_view nearest;
    int least = std::max(int(wanted.size() + 1) / 2, 2);
    for (const std::string_view name : names) {
        const std::string plain = folded(name.substr(0, longest));
        if (std::abs(std::ssize(plain) - std::ssize(wanted)) >= least) continue;
        if (const int distance = editDistance(wanted, plain); distance < least) {
            least = distance;
            nearest = name;
        }
    }
    return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

} // namespace halite::text
