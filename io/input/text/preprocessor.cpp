#include "io/input/text/preprocessor.hpp"

#include <algorithm>

namespace halite::text {
namespace {

constexpr int deepestNesting = 64;
// Limits on how much text macros and repeated includes may add.
constexpr std::size_t freeMebibytes = 16, timesTheFiles = 4, leastForInclude = 1024;

bool isPartOfName(char c)
{
    return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
}

/// Removes and returns the leading characters of `text` for which `test` gives the same answer.
std::string_view takeRun(std::string_view& text, bool (*test)(char))
{
    const bool first = test(text.front());
    const std::string_view run(text.begin(), std::ranges::find_if(text, [&](char c) { return test(c) != first; }));
    text.remove_prefix(run.size());
    return run;
}

} // namespace

bool Preprocessor::OpenFile::isActive() const
{
    return conditionals.empty() || (conditionals.back().outerIsActive && conditionals.back().holds);
}

Preprocessor::Preprocessor(const Source& topology, Folders folders, Files& files, Remarks& remarks)
    : folders_(std::move(folders)), files_(files), remarks_(remarks), open_{{LineReader(topology)}},
      allowance_((freeMebibytes << 20U) + timesTheFiles * topology.text.size())
{
}

void Preprocessor::define(std::string_view name, std::string_view value)
{
    macros_.try_emplace(std::string(name), Macro{.order = definitions_++}).first->second.value = value;
    if (!value.empty()) initials_.set(static_cast<unsigned char>(name.front()));
}

bool Preprocessor::wasUsed(std::string_view name) const
{
    const auto macro = macros_.find(name);
    return macro == macros_.end() || macro->second.wasUsed;
}

const Line* Preprocessor::next()
{
    text_.clear();
    for (Place first; nextActiveLine();) {
        const LineReader& lines = open_.back().lines;
        if (text_.empty()) first = lines.place();
        // A comment is cut off after lines are joined, so one that ends in a backslash takes the next line too.
        std::string_view text = trimmed(lines.text());
        const bool continues = text.ends_with('\\');
        text.remove_suffix(continues ? 1 : 0);
        const std::string_view code = withoutComment(text);
        expand(code, 0, 0);
        text_ += code.size() < text.size() ? ';' : ' ';
        if (continues) continue;
        line_.assign(first, withoutComment(text_));
        if (line_.size() > 0) return &line_;
        text_.clear();
    }
    if (!trimmed(withoutComment(text_)).empty()) line_.refuse("the topology's last line ends in a backslash");
    return nullptr;
}

bool Preprocessor::nextActiveLine()
{
    while (!open_.empty()) {
        OpenFile& file = open_.back();
        if (!file.lines.next()) {
            if (!file.conditionals.empty())
                remarks_.note(file.conditionals.back().place, "this has no #endif, so it lasts to the end of the file");
            line_.assign(file.lines.place(), "");
            open_.pop_back();
        } else if (const std::string_view text = trimmed(file.lines.text()); text.starts_with('#')) {
            obey(Line(file.lines.place(), text.substr(1)));
        } else if (file.isActive()) {
            return true;
        }
    }
    return false;
}

void Preprocessor::obey(const Line& directive)
{
    OpenFile& file = open_.back();
    const std::string name = directive.size() > 0 ? lowerCase(withoutComment(directive.words[0])) : "";
    if (name == "ifdef" || name == "ifndef") {
        beginConditional(directive, name == "ifdef");
    } else if (name == "else" || name == "endif") {
        if (file.conditionals.empty()) directive.refuse("#{} has no #ifdef or #ifndef before it in this file", name);
        file.conditionals.back().holds = !file.conditionals.back().holds;
        if (name == "endif") file.conditionals.pop_back();
    } else if (!file.isActive()) {
        return;
    } else if (name == "include") {
        include(directive);
    } else if (name == "define") {
        define(directive.word(1, "a macro's name"), directive.from(2));
    } else if (name == "undef") {
        macros_.erase(std::string(withoutComment(directive.word(1, "a macro's name"))));
    } else if (name == "error") {
        directive.refuse("#{:.1000}", directive.from(0));
    } else {
        directive.refuse("'#{:.200}' is none of #include, #define, #undef, #ifdef, #ifndef, #else, #endif and #error; "
                         "a comment starts with ';'",
                         directive.from(0));
    }
}

void Preprocessor::beginConditional(const Line& directive, bool wantsDefined)
{
    OpenFile& file = open_.back();
    Conditional conditional{directive, file.isActive(), !wantsDefined};
    if (file.isActive()) {
        const std::string_view name = withoutComment(directive.word(1, "a macro's name"));
        if (const auto macro = macros_.find(name); macro != macros_.end()) {
            macro->second.wasUsed = true;
            conditional.holds = wantsDefined;
            if (name != directive.from(1))
                remarks_.warn(directive, "{} is defined, but grompp would miss that because of the text after it",
                              name);
        }
    }
    file.conditionals.push_back(conditional);
}

void Preprocessor::include(const Line& directive)
{
    const std::string_view quoted = directive.from(1);
    if (!quoted.starts_with('"') && !quoted.starts_with('<'))
        directive.refuse("#include takes a file's name in straight double quotes");
    const std::filesystem::path name = quoted.substr(1, quoted.find_first_of("\">", 1) - 1); // or to the end
    const std::filesystem::path beside = std::filesystem::path(directive.source->name).parent_path();
    Folders folders{beside};
    for (const std::filesystem::path& folder : folders_) folders.insert(folders.end(), {folder, beside / folder});

    const Source* const source = files_.search(name, folders, directive);
    if (!source)
        directive.refuse("cannot find \"{}\" beside this file, through -I or GMXLIB, or in an installed GROMACS",
                         name.string());
    if (files_.isInLibrary(*source) && !files_.isInLibrary(*directive.source))
        remarks_.note(directive, "including {}", source->name);
    // A file may include itself once, since a conditional may guard it.
    const auto isSame = [&](const OpenFile& file) { return file.lines.place().source->name == source->name; };
    if (std::ranges::count_if(open_, isSame) > 1) directive.refuse("{} includes itself without end", source->name);
    if (open_.size() >= deepestNesting) directive.refuse("includes are nested more than {} deep", deepestNesting);
    // One file has many paths, so it is known by its name and size.
    if (included_.insert(fmt::format("{} {}", name.filename().string(), source->text.size())).second)
        allowance_ += timesTheFiles * source->text.size();
    else
        spend(std::max(source->text.size(), leastForInclude));
    open_.push_back({LineReader(*source)});
}

/// A macro is a whole word, or a run of letters, digits and underscores within one.
void Preprocessor::expand(std::string_view text, int firstOrder, int depth)
{
    if (std::ranges::none_of(text, [&](char c) { return initials_[static_cast<unsigned char>(c)]; })) {
        text_ += text;
        return;
    }
    while (!text.empty()) {
        std::string_view word = takeRun(text, isBlank);
        if (expandMacro(word, firstOrder, depth)) continue;
        while (!word.empty())
            if (const std::string_view run = takeRun(word, isPartOfName); !expandMacro(run, firstOrder, depth))
                text_ += run;
    }
}

bool Preprocessor::expandMacro(std::string_view name, int firstOrder, int depth)
{
    if (!initials_[static_cast<unsigned char>(name.front())]) return false;
    const auto found = macros_.find(name);
    if (found == macros_.end() || found->second.value.empty() || found->second.order < firstOrder) return false;
    Macro& macro = found->second;
    if (depth >= deepestNesting) open_.back().lines.place().refuse("macros are nested more than {} deep", depth);
    spend(macro.value.size());
    macro.wasUsed = true;
    expand(macro.value, macro.order + 1, depth + 1);
    return true;
}

void Preprocessor::spend(std::size_t bytes)
{
    if (bytes > allowance_)
        open_.back().lines.place().refuse(
            "macros and repeated includes have run away: they may add {} MiB and {} times the size of the files",
            freeMebibytes, timesTheFiles);
    allowance_ -= bytes;
}

} // namespace halite::text
