#include "nearsim/core/report.h"

#include <systemc>

#include "nearsim/core/error.h"

namespace nearsim {

void report_warning(std::string_view source, const std::string& message) {
    SC_REPORT_WARNING(std::string(report_type_prefix).append(source).c_str(), message.c_str());
}

void report_error(std::string_view source, const std::string& message) {
    try {
        SC_REPORT_ERROR(std::string(report_type_prefix).append(source).c_str(), message.c_str());
    } catch (const sc_core::sc_report&) {
        // SC_THROW is the default action, and would end a simulation that software is meant to recover.
        return;
    }
}

void fail_check(std::string_view source, const std::string& message) {
    report_error(source, message);
    throw CheckError(message);
}

}  // namespace nearsim
