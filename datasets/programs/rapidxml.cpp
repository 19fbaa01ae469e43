// RapidXml: parse a generated catalogue, index it in standard containers, and copy it.
#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <rapidxml/rapidxml.hpp>
#include <string>
#include <unordered_map>
#include <vector>

struct index_t {
    std::map<std::string, std::vector<int>> by_kind;
    std::unordered_map<std::string, int> tags;
};

static void visit(const rapidxml::xml_node<> *node, index_t &index)
{
    index.tags[node->name()]++;
    if (const auto *kind = node->first_attribute("kind"))
        index.by_kind[kind->value()].push_back(std::stoi(node->first_attribute("id")->value()));
    for (const auto *child = node->first_node(); child; child = child->next_sibling())
        visit(child, index);
}

int main(int argc, char **argv)
{
    std::mt19937 random(argc > 1 ? std::atoi(argv[1]) : 1);
    size_t sum = 0;
    for (int round = 0; round < 8; round++) {
        std::string text = "<?xml version='1.0'?><catalogue>";
        for (int i = 0; i < 4000; i++)
            text += "<item id='" + std::to_string(random() % 100000) + "' kind=\"k" + std::to_string(random() % 300) +
                    "\"><!-- note --><name>fish &amp; chips &#233;</name> <raw><![CDATA[a<b]]></raw><empty/></item>\n";
        text += "</catalogue>";
        rapidxml::xml_document<> document, copy;
        document.parse<rapidxml::parse_full | rapidxml::parse_normalize_whitespace>(text.data());
        index_t index;
        visit(copy.clone_node(document.first_node("catalogue")), index);
        for (auto &[kind, ids] : index.by_kind) {
            std::sort(ids.begin(), ids.end());
            sum += ids[ids.size() / 2] + kind.size() + index.tags.size();
        }
    }
    std::printf("%zu\n", sum);
}
