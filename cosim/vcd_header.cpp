#include "nearsim/cosim/vcd_header.h"

#include <fmt/format.h>

#include <sstream>

namespace nearsim {

std::vector<VcdSignalDeclaration> parse_vcd_signals(const std::string& vcd_text) {
    std::istringstream header(vcd_text);
    std::vector<VcdSignalDeclaration> signals;
    std::vector<std::string> scopes;
    for (std::string token, kind; header >> token && token != "$enddefinitions";) {
        if (token == "$scope") header >> kind >> scopes.emplace_back();
        if (token == "$upscope") scopes.pop_back();
        if (token != "$var") continue;
        VcdSignalDeclaration signal;
        header >> kind >> signal.width >> signal.identifier_code >> signal.name >> token;
        signal.scope = fmt::format("{}", fmt::join(scopes, "."));
        if (token != "$end") signal.range = token;
        if (kind != "real") signals.push_back(std::move(signal));
    }
    return signals;
}

}  // namespace nearsim
