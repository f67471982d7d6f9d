#include "nearsim/explore/report/report.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "nearsim/core/error.h"
#include "nearsim/core/file.h"
#include "nearsim/explore/report/contents.h"

// Defined by cmake/report_assets.cmake.
extern "C" const char nearsim_report_page[], nearsim_report_style[], nearsim_report_plotly[],
    nearsim_report_script[];

namespace nearsim {
namespace {

/// Serialises `contents` with every `<` escaped, so that no string can close the enclosing script element.
std::string to_escaped_json(const nlohmann::ordered_json& contents) {
    std::string text;
    for (const char character :
         contents.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace))
        text += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
    return text;
}

}  // namespace

void write_report(const std::vector<std::filesystem::path>& directories, const std::filesystem::path& file) {
    const std::string contents = to_escaped_json(read_report_contents(directories));
    std::string_view page = nearsim_report_page;
    if (exists(symlink_status(file)) && !is_report(file))
        throw InputError(file.string() + " was not written by nearsim; move it, or choose another --out");

    write_file(file, [&](std::ostream& out) {
        const auto substitute = [&](std::string_view placeholder, std::string_view text) {
            out << page.substr(0, page.find(placeholder)) << text;
            page.remove_prefix(page.find(placeholder) + placeholder.size());
        };
        substitute("/*style*/", nearsim_report_style);
        substitute("/*contents*/", contents);
        substitute("/*plotly*/", nearsim_report_plotly);
        substitute("/*script*/", nearsim_report_script);
        out << page;
    });
}

}  // namespace nearsim
