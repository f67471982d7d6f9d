#include <gmock/gmock.h>

#include "support/command.h"

namespace nearsim::test {
namespace {

size_t count_occurrences(const std::string& text, const std::string& pattern) {
    size_t count = 0;
    for (size_t offset = 0; (offset = text.find(pattern, offset)) != std::string::npos; ++offset) ++count;
    return count;
}

TEST(DescribeKeys, ARepeatedSectionIsListedOnce) {
    const std::string text = run_nearsim({"describe", "knn"}).out;
    EXPECT_EQ(count_occurrences(text, ".rtl.timeout "), 1);
    EXPECT_THAT(text, testing::ContainsRegex("hardware.topk.rtl [^\n]*Same keys as `hardware.array.rtl`"));
}

TEST(DescribeKeys, PipelinesShareTheirCommonKeys) {
    const std::string text = run_nearsim({"describe", "pipelines"}).out;
    for (const char* key :
         {"\nlinks.check ", ".rtl.timeout ", "\nhardware.topk.drain ", "\nhardware.crossbar.adc_bits "})
        EXPECT_EQ(count_occurrences(text, key), 1) << key;
}

}  // namespace
}  // namespace nearsim::test
