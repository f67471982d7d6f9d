#include "nearsim/testbench/results/derived_files.h"

#include <fstream>

namespace nearsim {

bool is_report(const std::filesystem::path& file) {
    // The first lines of explore/report/page/page.html.
    constexpr std::string_view signature = "<!DOCTYPE html>\n<!-- A nearsim report ";
    std::string start(signature.size(), '\0');
    std::ifstream(file).read(start.data(), std::ssize(start));
    return start == signature;
}

void remove_reports(const std::filesystem::path& directory) {
    for (const char* name : {report_name, comparison_name}) {
        if (is_report(directory / name)) remove(directory / name);
    }
}

}  // namespace nearsim
