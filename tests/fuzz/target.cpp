// The libFuzzer target of scripts/fuzz. Input byte 0 selects the reader, byte 1 selects the options, and the
// remaining bytes are the file content.
#include "fuzz/readers.h"
#include "nearsim/core/file.h"

namespace {

const nearsim::test::ReaderHarness& get_harness() {
    static const nearsim::test::ReaderHarness instance;
    return instance;
}

}  // namespace

/// trace.h pulls in SystemC, which requires sc_main at link time.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 0; }

/// Seeds the corpus directory, argv[1], with the example files.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    if (*argc < 2 || !std::filesystem::is_directory((*argv)[1])) return 0;
    for (char index = 0; const auto& [name, content] : get_harness().examples)
        nearsim::write_file(std::filesystem::path((*argv)[1]) / name, std::string{index++, '\0'} + content);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (size < 2) return 0;
    get_harness().accepts(data[0] % get_harness().examples.size(), data[1],
                          {reinterpret_cast<const char*>(data + 2), size - 2});
    return 0;
}
