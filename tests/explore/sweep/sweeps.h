#pragma once

#include <gmock/gmock.h>

#include <map>

#include "support/command.h"

namespace nearsim::test {

using Row = std::map<std::string, std::string>;

/// Reads a CSV file that may have quoted cells. Each row maps column names to cells.
inline std::vector<Row> read_table(const std::filesystem::path& file) {
    std::vector<StringList> lines{{""}};
    bool quoted = false;
    for (char previous = 0; const char character : read_file(file)) {
        if (character == '"') {
            if (!quoted && previous == '"') lines.back().back() += '"';
            quoted = !quoted;
        } else if (character == '\n' && !quoted) {
            lines.push_back({""});
        } else if (character == ',' && !quoted) {
            lines.back().emplace_back();
        } else {
            lines.back().back() += character;
        }
        previous = character;
    }
    std::vector<Row> rows(lines.size() - 2);
    for (size_t row = 0; row < rows.size(); ++row) {
        EXPECT_EQ(lines[row + 1].size(), lines[0].size());
        for (size_t i = 0; i < lines[0].size(); ++i) rows[row][lines[0][i]] = lines[row + 1].at(i);
    }
    return rows;
}

inline StringList get_column(const std::vector<Row>& rows, const std::string& name) {
    StringList cells;
    for (const Row& row : rows) cells.push_back(row.at(name));
    return cells;
}

/// A small kNN scenario with a given `sweep:` section, in a temporary directory.
struct SmallSweep {
    explicit SmallSweep(const std::string& section) { set_section(section); }

    void set_section(const std::string& section) {
        scenario = directory.write("small.yaml",
                                   "data:\n  reference: {generate: {kind: uniform, points: 300}}\n"
                                   "  queries: {generate: {kind: uniform, points: 20, frame: 1}}\nsweep: " +
                                       section);
    }
    StringList make_arguments(const std::string& output_directory = "out") const {
        return {"sweep", scenario, "--out", directory / output_directory};
    }
    ProcessResult run(const StringList& extra_arguments = {},
                      const std::string& output_directory = "out") const {
        return run_nearsim(make_arguments(output_directory) + extra_arguments);
    }
    std::vector<Row> read_result_table(const std::string& name = "sweep.csv") const {
        return read_table(directory / "out" / name);
    }

    ScratchDirectory directory;
    std::filesystem::path scenario;
};

}  // namespace nearsim::test
