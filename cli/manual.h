#pragma once

#include <string>

namespace CLI {
class App;
}

namespace nearsim {

/// Generate the manual page (roff) and the bash completion script from the options declared in `app`.
std::string generate_manual_page(const CLI::App& app);
std::string generate_bash_completion(const CLI::App& app);

}  // namespace nearsim
