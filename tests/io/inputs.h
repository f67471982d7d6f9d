#pragma once

#include <gmock/gmock.h>
#include <zlib.h>

#include "io/examples.h"
#include "nearsim/core/error.h"
#include "nearsim/io/read.h"
#include "support/files.h"

namespace nearsim::test {

/// Fixture that writes input files and reads them with `options`.
class DatasetReaderTest : public testing::Test {
protected:
    Dataset write_and_read(const std::string& name, std::string_view content) const {
        std::filesystem::remove(scratch / name);  // Overwriting makes ext4 flush.
        return read_dataset(scratch.write(name, content), options);
    }

    Values read_values(const std::string& name, std::string_view content) const {
        return write_and_read(name, content).to_doubles().values;
    }

    /// Returns the reader's error message without the directory prefix, or "accepted".
    std::string get_read_error(const std::string& name, std::string_view content) const {
        try {
            write_and_read(name, content);
        } catch (const InputError& error) {
            return std::string(error.what()).substr((scratch / "").string().size());
        }
        return "accepted";
    }

    std::string compress_gzip(std::string_view content) const {
        gzFile file = gzopen((scratch / "packed").c_str(), "wb");
        gzwrite(file, content.data(), static_cast<unsigned>(content.size()));
        gzclose(file);
        return read_file(scratch / "packed");
    }

    ScratchDirectory scratch;
    ReadOptions options;
};

}  // namespace nearsim::test
