#include "nearsim/io/readmemh.h"

#include <gmock/gmock.h>

#include "nearsim/core/error.h"
#include "nearsim/testbench/classify/class_labels.h"
#include "support/files.h"

namespace nearsim::test {
namespace {

TEST(Readmemh, WritesMostSignificantDigitFirst) {
    const ScratchDirectory scratch;
    write_readmemh(scratch / "memory.hex", MemoryImage::from_values(std::vector{0x3a5, 0x00f}, 10));
    EXPECT_EQ(read_file(scratch / "memory.hex"), "// 2 words of 10 bits\n3a5\n00f\n");
}

TEST(Readmemh, ParsesCommentsAddressesAndUnderscores) {
    const ScratchDirectory scratch;
    const auto file =
        scratch.write("memory.hex", "\xEF\xBB\xBF// title\r\n@2 003_A5/* a\r\n b */1//c\r\n\r\n@0\tF 0 ");
    EXPECT_EQ(read_readmemh(file, 4, 4, 10), MemoryImage::from_values(std::vector{0xf, 0, 0x3a5, 1}, 10));
    EXPECT_EQ(read_readmemh(file, 1, 9, 10).words, 4);
}

TEST(Readmemh, RejectsMalformedFiles) {
    const ScratchDirectory scratch;
    for (const auto& [text, message] : {std::pair{"1\n400", ":2: \"400\" is wider"},
                                        {"1 xx", "not a hexadecimal word"},
                                        {"1 2 3", "exceeds the memory size of 2 words"},
                                        {"1", "word 1 is missing"},
                                        {"@1 1", "word 0 is missing"},
                                        {"@g 1", "not an address"},
                                        {"1 2 /*", "not closed"}}) {
        const auto file = scratch.write("memory.hex", text);
        EXPECT_THAT([&] { read_readmemh(file, 2, 2, 10); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
    }
}

TEST(ClassLabels, NumericLabelsAreComparedByValue) {
    const ClassLabels labels(std::vector<std::string>{"10", "2.", "-1", "2"});
    EXPECT_EQ(labels.get_names(), (std::vector<std::string>{"-1", "2.", "10"}));
    EXPECT_EQ(labels.get_class_indices(std::vector<std::string>{"2.0", "3", "cat"}),
              (std::vector<uint32_t>{1, ClassLabels::unknown_class, ClassLabels::unknown_class}));
}

}  // namespace
}  // namespace nearsim::test
