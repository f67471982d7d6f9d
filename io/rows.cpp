#include "nearsim/io/rows.h"

#include <csv.h>

#include <algorithm>
#include <memory>

#include "nearsim/io/cells.h"

namespace nearsim {
namespace {

constexpr size_t max_row_bytes = size_t{16} << 20;

}  // namespace

bool RowReader::read_next() {
    comment_ = {};
    while (lines_.read_line(line_)) {
        const std::string_view text = trim_blanks(line_);
        if (text.empty()) continue;
        if (text[0] == '%' || text.starts_with("//") || (text[0] == '#' && !is_spreadsheet_error_row(text))) {
            comment_ = text.substr(text[0] == '/' ? 2 : 1);
            continue;
        }
        line_number_ = lines_.get_line_number();
        return true;
    }
    return false;
}

/// Returns whether a line that starts with # is a data row with a spreadsheet error in its first cell.
bool RowReader::is_spreadsheet_error_row(std::string_view text) {
    split_unquoted(text);
    const std::string_view first = cells_[0];
    const auto is_value = [](std::string_view cell) {
        return is_numeric_cell(cell) || cell.starts_with('#');
    };
    const bool has_values = std::any_of(cells_.begin() + 1, cells_.end(), is_value);
    if (is_spreadsheet_error(first)) return has_values || separator_ != ' ' || cells_.size() == 1;

    while (cells_.size() > shape_.width && cells_.back().empty()) cells_.pop_back();
    if (!shape_.starts_with_number || cells_.size() != shape_.width) return false;
    const std::string_view word = first.substr(std::min(first.find_first_not_of('#'), first.size()));
    // A spreadsheet writes ### for a column that is too narrow.
    if (word.empty()) return has_values && first.size() > 2 && separator_ != ' ';
    if (starts_like_number(word) || std::ranges::any_of(word, is_blank)) return false;
    // Comments such as "#rate,100" occur above the data, or in space-separated files.
    const bool may_be_comment = line_number_ == 0 || separator_ == ' ';
    return has_values &&
           !(may_be_comment && std::ranges::any_of(word, [](char c) { return c >= 'a' && c <= 'z'; }));
}

void RowReader::check_size(size_t bytes, size_t cells) const {
    if (bytes > max_row_bytes) source_.fail_at(line_number_, "the row is longer than the limit of 16 MiB");
    if (cells > max_fields)
        source_.fail_at(line_number_, "the row has more than the limit of {} columns", max_fields);
}

void RowReader::split_unquoted(std::string_view line) {
    if (separator_ == ' ') return split_tokens(line, cells_, max_fields + 1);
    cells_.clear();
    for (size_t start = 0, end = 0; start <= line.size() && cells_.size() <= max_fields; start = end + 1) {
        end = std::min(line.find(separator_, start), line.size());
        cells_.push_back(trim_blanks(line.substr(start, end - start)));
    }
}

const std::vector<std::string_view>& RowReader::split_cells() {
    check_size(line_.size(), 0);
    split_unquoted(line_);
    check_size(0, cells_.size());
    if (std::any_of(cells_.begin(), cells_.end(), [](auto cell) { return cell.starts_with('"'); }))
        split_quoted();
    if (std::all_of(cells_.begin(), cells_.end(), [](auto cell) { return cell.empty(); })) cells_.clear();
    return cells_;
}

void RowReader::split_quoted() {
    csv_parser parser{};
    csv_init(&parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> guard(&parser, csv_free);
    csv_set_delim(&parser, separator_);
    csv_set_blk_size(&parser, 1 << 12);
    const auto on_cell = [](void* text, size_t size, void* self) {
        auto& rows = *static_cast<RowReader*>(self);
        if (rows.unquoted_.size() > max_fields) return;
        if (text != nullptr) {
            rows.unquoted_.emplace_back(static_cast<const char*>(text), size);
        } else if (rows.separator_ != ' ') {
            rows.unquoted_.emplace_back();
        }
    };

    unquoted_.clear();
    bool in_quotes = false;
    size_t bytes = 0;
    do {
        bytes += line_.size();
        if (bytes > max_row_bytes) break;
        ++bytes;
        std::string line = std::string(line_) + '\n';
        if (separator_ == ' ') std::replace(line.begin(), line.end(), '\t', ' ');
        if (csv_parse(&parser, line.data(), line.size(), on_cell, nullptr, this) != line.size()) {
            source_.fail_at(line_number_,
                            "a quote is misplaced; quote the whole cell, and double any quote in it");
        }
        in_quotes ^= std::count(line.begin(), line.end(), '"') % 2 != 0;
    } while (in_quotes && lines_.read_line(line_));
    if (in_quotes) source_.fail_at(line_number_, "a quote is never closed");
    check_size(0, unquoted_.size());
    cells_.clear();
    for (const std::string& cell : unquoted_) cells_.push_back(trim_blanks(cell));
}

void check_is_text(const ReaderInput& source) {
    const std::string_view start = source.bytes.substr(0, 4096);
    constexpr const char* utf16 = "is UTF-16 text; save it as UTF-8";
    constexpr std::pair<std::string_view, const char*> signatures[] = {
        {"\xff\xfe", utf16},
        {"\xfe\xff", utf16},
        {"PK\x03\x04", "is a zip archive, such as .xlsx or .npz; save it as .csv or .npy"},
        {"\x1f\x9d", "is compressed with compress (.Z); decompress it with gunzip"},
        {"\xfd\x37zXZ", "is compressed with xz; decompress it, or use gzip"},
        {"\x28\xb5\x2f\xfd", "is compressed with zstd; decompress it, or use gzip"},
        {"version https://git-lfs.", "is a Git LFS pointer; fetch the file with `git lfs pull`"}};
    for (const auto& [magic, message] : signatures) {
        if (start.starts_with(magic)) source.fail("{}", message);
    }
    if (start.contains('\0')) {
        source.fail("is not UTF-8 text; set `format` for a binary file");
    }
}

}  // namespace nearsim
