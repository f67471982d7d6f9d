#include "nearsim/core/members.h"

#include <fmt/format.h>

namespace nearsim {

std::string Action::format_bill(const Bill& bill) {
    std::vector<std::string> terms;
    for (const Item& item : bill) {
        terms.push_back(item.size == 1
                            ? fmt::format("{:g} x {}", item.quantity, item.name)
                            : fmt::format("{:g} x {}({:.0f})", item.quantity, item.name, item.size));
    }
    return fmt::format("{}", fmt::join(terms, " + "));
}

}  // namespace nearsim
