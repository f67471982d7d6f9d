#include "nearsim/explore/sweep/journal.h"

#include <fmt/format.h>
#include <sys/file.h>

#include <nlohmann/json.hpp>

#include "nearsim/core/error.h"
#include "nearsim/core/file.h"
#include "nearsim/testbench/results/derived_files.h"

namespace nearsim {
namespace {

constexpr std::string_view journal_header = R"({"format":"nearsim-sweep-journal","version":1})";

}  // namespace

Journal::Journal(const std::filesystem::path& directory)
    : path_(directory / sweep_journal_name),
      file_(std::fopen(path_.c_str(), "a"), std::fclose),
      reader_(path_) {
    if (!file_) throw_write_error(path_);
    if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw InputError(fmt::format("{}: another sweep is running in this directory", directory.string()));
    for (std::string line; std::getline(reader_, line); size_ += line.size() + 1) {
        if (size_ == 0 && !(reader_.eof() ? journal_header.starts_with(line) : journal_header == line))
            throw InputError(
                fmt::format("{}: not a journal of version 1; choose another --out", path_.string()));
        if (reader_.eof()) break;
        // A power failure can corrupt any line. Skip such lines, so that their runs are repeated.
        const Json entry = Json::parse(line, nullptr, false);
        if (entry.contains("summary") && entry.contains("fingerprint") && entry["fingerprint"].is_string())
            offsets_[entry["fingerprint"]] = size_;
    }
    std::filesystem::resize_file(path_, size_);
    if (size_ == 0) append_line(std::string(journal_header));
}

void Journal::append_line(const std::string& line) {
    if (std::fputs((line + '\n').c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0)
        throw_write_error(path_);
    size_ += line.size() + 1;
}

void Journal::add_run(const std::string& fingerprint, const std::string& summary) {
    offsets_[fingerprint] = size_;
    append_line(fmt::format(R"({{"fingerprint":"{}","summary":{}}})", fingerprint, summary));
}

Json Journal::read_summary(const std::string& fingerprint) {
    reader_.clear();
    reader_.seekg(static_cast<std::streamoff>(offsets_.at(fingerprint)));
    std::string line;
    std::getline(reader_, line);
    return std::move(Json::parse(line)["summary"]);
}

}  // namespace nearsim
