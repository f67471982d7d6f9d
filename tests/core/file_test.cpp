#include "nearsim/core/file.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "nearsim/core/error.h"
#include "support/files.h"

namespace nearsim::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(File, ReadsEntireContentAndEnforcesSizeLimit) {
    const ScratchDirectory scratch;
    const std::string content("a\0\r\nb", 5);
    write_file(scratch / "file", content);
    EXPECT_EQ(read_file(scratch / "file", 5), content);
    EXPECT_THAT([&] { read_file(scratch / "file", 4); },
                ThrowsMessage<InputError>(HasSubstr("limit of 4 B")));
    EXPECT_THAT([] { read_file("/dev/zero", 1 << 20); }, ThrowsMessage<InputError>(HasSubstr("1 MiB")));
    EXPECT_THAT([&] { read_file(scratch / "."); }, ThrowsMessage<InputError>(HasSubstr("Is a directory")));
}

TEST(File, FailedWriteReportsCauseAndPreservesExistingFile) {
    const ScratchDirectory scratch;
    const auto file = scratch.write("file", "before");
    EXPECT_THROW(write_file(file, [](std::ostream& /*stream*/) { throw InputError("no"); }), InputError);
    EXPECT_THAT([&] { write_file(scratch / "none/file", "text"); },
                ThrowsMessage<std::system_error>(HasSubstr("none/file: No such file")));

    std::signal(SIGXFSZ, SIG_IGN);
    rlimit original_limit{};
    getrlimit(RLIMIT_FSIZE, &original_limit);
    const rlimit reduced_limit{1 << 16, original_limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &reduced_limit);
    EXPECT_THAT([&] { write_file(file, std::string(1 << 17, 'x')); },
                ThrowsMessage<std::system_error>(HasSubstr("file: File too large")));
    setrlimit(RLIMIT_FSIZE, &original_limit);
    EXPECT_EQ(read_file(file), "before");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / ""), {}), 1);
}

}  // namespace
}  // namespace nearsim::test
