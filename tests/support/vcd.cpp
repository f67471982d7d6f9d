#include "support/vcd.h"

#include <sstream>

#include "support/files.h"

namespace nearsim::test {

Vcd::Vcd(const std::filesystem::path& file) {
    struct Declaration {
        std::vector<std::string> names;
        size_t width = 0;
    };
    std::istringstream text(read_file(file));
    std::map<std::string, Declaration> codes;
    std::vector<std::string> scopes{""};
    for (std::string token, kind, code, name; text >> token && token != "$enddefinitions";) {
        size_t width = 0;
        if (token == "$scope" && text >> kind >> name) scopes.push_back(scopes.back() + name + ".");
        if (token == "$upscope") scopes.pop_back();
        if (token == "$var" && text >> kind >> width >> code >> name) {
            codes[code].names.push_back(scopes.back() + name);
            codes[code].width = width;
        }
    }
    if (scopes.size() != 1) throw std::runtime_error("unbalanced $scope and $upscope");

    for (std::string token; text >> token;) {
        if (token[0] == '$') continue;
        if (token[0] == '#') {
            const uint64_t time = std::stoull(token.substr(1));
            if (begin != UINT64_MAX && time <= end)
                throw std::runtime_error("non-increasing timestamp " + token);
            begin = std::min(begin, end = time);
            continue;
        }
        std::string bits = token.substr(0, 1);
        std::string code = token.substr(1);
        if (token[0] == 'b') {
            bits = code;
            text >> code;
        }
        const Declaration& declaration = codes.at(code);
        if (bits.size() > declaration.width)
            throw std::runtime_error("value exceeds the declared width of " + declaration.names[0]);
        const uint64_t value =
            std::stoull(bits.substr(bits.size() - std::min<size_t>(bits.size(), 64)), nullptr, 2);
        for (const std::string& name : declaration.names) changes[name][end] = value;
    }
}

uint64_t Vcd::get_value_at(const std::string& name, uint64_t time) const {
    return std::prev(changes.at(name).upper_bound(time))->second;
}

std::vector<uint64_t> Vcd::sample_on_clock_edges(const std::string& name) const {
    std::vector<uint64_t> values;
    for (const auto& [time, level] : changes.at("nearsim.clock")) {
        if (level == 1 && time < end) values.push_back(get_value_at(name, time));
    }
    return values;
}

}  // namespace nearsim::test
