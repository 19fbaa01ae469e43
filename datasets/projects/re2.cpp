// Searches, splits and rewrites a text, with fixed patterns and with many that are made from its words.
#include <re2/re2.h>
#include <re2/set.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <string>
#include <vector>

using Lines = std::vector<std::string>;

static Lines distinct_words(const std::string &text)
{
    std::map<std::string, int> counts;
    RE2 pattern("([A-Za-z_]\\w{3,})");
    re2::StringPiece rest(text);
    for (std::string word; RE2::FindAndConsume(&rest, pattern, &word);)
        counts[word]++;
    Lines words;
    for (const auto &entry : counts)
        words.push_back(entry.first);
    return words;
}

static void match_lines(const Lines &lines)
{
    RE2 call("(\\w+)(?:::|->|\\.)(\\w+)\\((.*)\\)"), comment("\\s*// ?(.*)"), number("\\b(\\d{1,6})\\b");
    long sum = 0;
    for (const std::string &line : lines) {
        std::string object, method, rest;
        int value;
        if (RE2::FullMatch(line, comment, &rest) || RE2::PartialMatch(line, call, &object, &method, &rest))
            sum += method.size() + rest.size();
        if (RE2::PartialMatch(line, number, &value))
            sum += value;
    }
    printf("lines %ld\n", sum);
}

static void rewrite(std::string text)
{
    int count = RE2::GlobalReplace(&text, "(?s)\\b(if|while) \\((.*?)\\) \\{", "\\1 \\2:");
    count += RE2::GlobalReplace(&text, "(?m)^ +", "\t");
    printf("rewrites %d %zu\n", count, text.size());
}

static void compile_many(const Lines &words, const std::string &text)
{
    static const char *const tails[] = {"\\s*\\(([^)]*)\\)", "[[:punct:]]{1,3}\\w+", "(?:_\\d+|s)?\\b", " +\\p{Greek}*(.)"};
    int found = 0;
    for (size_t i = 0; i < 500; i++) {
        const std::string &first = words[i * 7 % words.size()], &second = words[(i * 7 + 1) % words.size()];
        RE2 pattern((i % 3 ? "(" : "(?i)(") + first + "|" + RE2::QuoteMeta(second) + ")" + tails[i % 4]);
        std::string which;
        found += RE2::PartialMatch(re2::StringPiece(text).substr(i * 211 % text.size(), 6000), pattern, &which);
    }
    printf("patterns %d\n", found);
}

static void match_set(const Lines &words, const Lines &lines)
{
    RE2::Set set(RE2::DefaultOptions, RE2::UNANCHORED);
    for (size_t i = 0; i < 40; i++)
        set.Add(words[i * 31 % words.size()] + "\\W", nullptr);
    set.Compile();
    size_t found = 0;
    std::vector<int> which;
    for (const std::string &line : lines)
        if (set.Match(line, &which))
            found += which.size();
    printf("set %zu\n", found);
}

int main(int, char **argv)
{
    std::ifstream file(argv[1]);
    std::string text;
    Lines lines;
    for (std::string line; getline(file, line); text += line + "\n")
        lines.push_back(line);
    Lines words = distinct_words(text);
    match_lines(lines);
    rewrite(text);
    compile_many(words, text);
    match_set(words, lines);
}
