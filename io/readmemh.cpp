#include "nearsim/io/readmemh.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ostream>

#include "nearsim/core/error.h"
#include "nearsim/io/file.h"
#include "nearsim/io/rows.h"

namespace nearsim {
namespace {

class HexReader {
public:
    HexReader(const std::filesystem::path& file, size_t words, size_t width)
        : file_(file), image_(words, width), is_initialised_(words) {}

    MemoryImage read(size_t min_words) {
        const FileBytes content(file_);
        check_is_text({file_.string(), content.get_view(), {}});
        LineReader lines(content.get_view());
        for (std::string_view line; lines.read_line(line);) {
            line_number_ = lines.get_line_number();
            while (!line.empty()) line.remove_prefix(parse_token(line));
        }
        if (in_comment_) fail("a /* comment is not closed");
        const size_t words = std::ranges::find(is_initialised_, false) - is_initialised_.begin();
        if (words < min_words ||
            std::ranges::count(is_initialised_, true) != static_cast<std::ptrdiff_t>(words)) {
            throw InputError(fmt::format("{}: word {} is missing; the memory has {} words of {} bits",
                                         file_.string(), words, image_.words, image_.width));
        }
        image_.words = words;
        image_.bytes.resize((image_.get_bit_count() + 7) / 8);
        return std::move(image_);
    }

private:
    /// Parses one token or comment, and returns the number of characters consumed from `remaining_text`.
    size_t parse_token(std::string_view remaining_text) {
        if (in_comment_) {
            const size_t end = remaining_text.find("*/");
            in_comment_ = end == std::string_view::npos;
            return in_comment_ ? remaining_text.size() : end + 2;
        }
        if (remaining_text.starts_with("//")) return remaining_text.size();
        in_comment_ = remaining_text.starts_with("/*");
        if (in_comment_) return 2;
        if (std::isspace(static_cast<unsigned char>(remaining_text[0])) != 0) return 1;
        const std::string_view token = remaining_text.substr(0, remaining_text.find_first_of(" \t\f\r/", 1));
        token[0] == '@' ? parse_address(token) : parse_word(token);
        return token.size();
    }

    void parse_address(std::string_view token) {
        std::string digits(token.substr(1));
        std::erase(digits, '_');
        const auto [end, error] =
            std::from_chars(digits.data(), digits.data() + digits.size(), next_address_, 16);
        if (error != std::errc{} || *end != 0) fail(format_excerpt(token) + " is not an address");
    }

    void parse_word(std::string_view token) {
        if (next_address_ >= image_.words)
            fail(fmt::format("address {} exceeds the memory size of {} words", next_address_, image_.words));
        std::string digits(token);
        std::erase(digits, '_');
        if (digits.empty() || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
            fail(format_excerpt(token) + " is not a hexadecimal word");
        for (size_t bit = 0; bit < std::max(image_.width, 4 * digits.size()); bit += 4) {
            unsigned value = 0;
            if (bit / 4 < digits.size())
                std::from_chars(&digits[digits.size() - 1 - bit / 4], &digits[digits.size() - bit / 4], value,
                                16);
            const size_t digit_bits = bit < image_.width ? std::min<size_t>(4, image_.width - bit) : 0;
            if (value >> digit_bits != 0)
                fail(fmt::format("{} is wider than the word width of {} bits", format_excerpt(token),
                                 image_.width));
            if (digit_bits > 0) image_.set_bits(next_address_, bit, digit_bits, value);
        }
        is_initialised_[next_address_++] = true;
    }

    [[noreturn]] void fail(const std::string& message) const {
        throw InputError(fmt::format("{}:{}: {}", file_.string(), line_number_, message));
    }

    const std::filesystem::path& file_;
    MemoryImage image_;
    std::vector<bool> is_initialised_;
    size_t line_number_ = 0;
    size_t next_address_ = 0;
    bool in_comment_ = false;
};

void print_words(std::ostream& out, const MemoryImage& image) {
    out << fmt::format("// {} words of {} bits\n", image.words, image.width);
    std::string digits(std::max<size_t>(1, (image.width + 3) / 4), '0');
    for (size_t word = 0; word < image.words; ++word) {
        for (size_t bit = 0; bit < image.width; bit += 4) {
            digits[digits.size() - 1 - bit / 4] =
                "0123456789abcdef"[image.get_bits(word, bit, std::min<size_t>(4, image.width - bit))];
        }
        out << digits << '\n';
    }
}

}  // namespace

void write_readmemh(const std::filesystem::path& file, const MemoryImage& image) {
    write_file(file, [&](std::ostream& out) { print_words(out, image); });
}

MemoryImage read_readmemh(const std::filesystem::path& file, size_t min_words, size_t max_words,
                          size_t width) {
    return HexReader(file, max_words, width).read(min_words);
}

}  // namespace nearsim
