#include "nearsim/cli/key_folding.h"

#include <fmt/format.h>

#include <algorithm>

namespace nearsim {
namespace {

/// Minimum key count for replacing a repeated section with a "Same keys as" cross-reference.
constexpr size_t min_folded_key_count = 3;

/// Returns the first key of `keys` and its descendants, which follow it.
std::span<const ParameterDoc> get_subtree(std::span<const ParameterDoc> keys) {
    size_t count = 1;
    while (count < keys.size() && keys[count].name.starts_with(keys[0].name + ".")) ++count;
    return keys.first(count);
}

/// Serialises `keys` for comparison, without the first `prefix_length` characters of each name.
std::string serialize_keys(std::span<const ParameterDoc> keys, size_t prefix_length = 0) {
    std::string text;
    for (const ParameterDoc& key : keys)
        text += fmt::format("{}|{}|{}|{}\n", key.name.substr(prefix_length), key.default_value, key.allowed,
                            key.help);
    return text;
}

}  // namespace

KeyDeduplicator::Result KeyDeduplicator::add_table(const std::string& table_name,
                                                   std::span<const ParameterDoc> keys) {
    Result result;
    while (!keys.empty()) {
        const std::span subtree = get_subtree(keys);
        const ParameterDoc& key = subtree.front();
        const std::string& first_table =
            tables_by_subtree_.try_emplace(serialize_keys(subtree), table_name).first->second;
        if (first_table != table_name) {
            result.omitted_keys[first_table].push_back(key.name);
            keys = keys.subspan(subtree.size());
            continue;
        }
        result.keys.push_back(key);
        const auto [section, is_new] = sections_by_content_.try_emplace(
            serialize_keys(subtree.subspan(1), key.name.size()), table_name, key.name);
        const bool is_folded = !is_new && subtree.size() > min_folded_key_count;
        if (is_folded) {
            const Definition& definition = section->second;
            result.keys.back().help += fmt::format(". Same keys as `{}`", definition.key_name);
            if (definition.table_name != table_name)
                result.keys.back().help += " of " + definition.table_name;
        }
        keys = keys.subspan(is_folded ? subtree.size() : 1);
    }
    return result;
}

std::vector<ParameterDoc> find_common_keys(const std::vector<std::vector<ParameterDoc>>& tables) {
    std::vector<ParameterDoc> common_keys;
    for (std::span keys = tables.front(); !keys.empty();) {
        const std::span subtree = get_subtree(keys);
        const auto has_subtree = [&](std::span<const ParameterDoc> table) {
            const auto found = std::ranges::find(table, subtree.front().name, &ParameterDoc::name);
            return found != table.end() &&
                   serialize_keys(get_subtree({found, table.end()})) == serialize_keys(subtree);
        };
        if (std::ranges::all_of(tables, has_subtree)) common_keys.append_range(subtree);
        keys = keys.subspan(subtree.size());
    }
    return common_keys;
}

}  // namespace nearsim
