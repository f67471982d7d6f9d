#pragma once

// A small file of each format.

#include <fmt/core.h>
#include <lzf.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace nearsim::test {

using Values = std::vector<double>;
using StringList = std::vector<std::string>;

/// Serialises `values` as binary numbers of type T.
template <class T>
std::string to_binary(const Values& values, bool big_endian = false) {
    std::string bytes;
    for (const double value : values) {
        const auto converted = static_cast<T>(value);
        bytes.append(reinterpret_cast<const char*>(&converted), sizeof converted);
        if (big_endian) std::reverse(bytes.end() - sizeof converted, bytes.end());
    }
    return bytes;
}

// Each example below contains these two points.
inline const Values two_points = {1, 2, 3, 4, 5, 6};

inline std::string make_ply_header(const char* format) {
    return fmt::format(
        "ply\nformat {} 1.0\ncomment end_header\nelement face 1\nproperty list uchar int corners\n"
        "element vertex 2\nproperty double z\nproperty list ushort uchar tags\nproperty int16 y\n"
        "property float x\nelement camera 1\nproperty uchar id\nend_header\n",
        format);
}

inline std::string make_binary_ply(bool big_endian) {
    return make_ply_header(big_endian ? "binary_big_endian" : "binary_little_endian") + "\2" +
           to_binary<int32_t>({0, 1}, big_endian) + to_binary<double>({3}, big_endian) +
           to_binary<uint16_t>({3}, big_endian) + "abc" + to_binary<int16_t>({2}, big_endian) +
           to_binary<float>({1}, big_endian) + to_binary<double>({6}, big_endian) +
           to_binary<uint16_t>({0}, big_endian) + to_binary<int16_t>({5}, big_endian) +
           to_binary<float>({4}, big_endian) + "\7";
}

inline std::string make_pcd_header(const char* storage) {
    return fmt::format(
        "# .PCD v0.7\nVERSION 0.7\nFIELDS h z y x\nSIZE 1 8 2 4\nTYPE U F I F\nCOUNT 2 1 1 1\n"
        "WIDTH 1\nHEIGHT 2\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 2\nDATA {}\n",
        storage);
}

inline std::string make_compressed_pcd() {
    const std::string uncompressed =
        "\7\10\11\12" + to_binary<double>({3, 6}) + to_binary<int16_t>({2, 5}) + to_binary<float>({1, 4});
    std::string compressed(100, '\0');
    compressed.resize(lzf_compress(uncompressed.data(), 32, compressed.data(), 100));
    return make_pcd_header("binary_compressed") + to_binary<uint32_t>({1.0 * compressed.size(), 32}) +
           compressed;
}

inline std::string make_npy_file(const char* type, const char* shape, const std::string& data,
                                 bool fortran = false, char version = 1) {
    const auto header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type,
                                    fortran ? "True" : "False", shape);
    const Values length = {1.0 * header.size()};
    return std::string("\x93NUMPY") + version + '\0' +
           (version == 1 ? to_binary<uint16_t>(length) : to_binary<uint32_t>(length)) + header + data;
}

inline std::string make_idx_header(int type, const Values& shape) {
    return to_binary<uint8_t>({0, 0, 1.0 * type, 1.0 * shape.size()}) + to_binary<uint32_t>(shape, true);
}

struct ExampleFile {
    std::string name;
    std::string content;
};

inline std::vector<ExampleFile> make_binary_examples() {
    const std::string width_prefix = to_binary<int32_t>({3});
    return {
        {"scan.BIN", to_binary<float>({1, 2, 3, 0.5, 4, 5, 6, 0.5})},
        {"little.ply", make_binary_ply(false)},
        {"big.ply", make_binary_ply(true)},
        {"binary.pcd", make_pcd_header("binary") + "\7\10" + to_binary<double>({3}) +
                           to_binary<int16_t>({2}) + to_binary<float>({1}) + "\11\12" +
                           to_binary<double>({6}) + to_binary<int16_t>({5}) + to_binary<float>({4})},
        {"compressed.pcd", make_compressed_pcd()},
        {"v1.npy", make_npy_file("<f8", "(2, 3)", to_binary<double>(two_points))},
        {"v2.npy", make_npy_file(">i2", "(2L, 3L)", to_binary<int16_t>(two_points, true), false, 2)},
        {"v3.npy", make_npy_file(">f4", "(2, 3)", to_binary<float>({1, 4, 2, 5, 3, 6}, true), true, 3)},
        {"long.npy", make_npy_file("<u8", "(2, 3)", to_binary<uint64_t>(two_points))},
        {"half.npy", make_npy_file("<f2", "(2, 3)",
                                   to_binary<uint16_t>({0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600}))},
        {"a-idx2-ubyte", make_idx_header(0x08, {2, 3}) + to_binary<uint8_t>(two_points)},
        {"a-idx2-double", make_idx_header(0x0e, {2, 3}) + to_binary<double>(two_points, true)},
        {"a.fvecs", width_prefix + to_binary<float>({1, 2, 3}) + width_prefix + to_binary<float>({4, 5, 6})},
        {"a.bvecs", width_prefix + "\1\2\3" + width_prefix + "\4\5\6"},
    };
}

inline std::vector<ExampleFile> make_all_examples() {
    auto examples = make_binary_examples();
    examples.push_back({"text.ply", make_ply_header("ascii") + "2 0 1\n3 3 9 9 9 2 1\r\n\n6 0 5 4\n7\n"});
    examples.push_back({"text.pcd", make_pcd_header("ascii") + "7 8 3 2 1\n9 10 6 5 4\n"});
    examples.push_back({"early.pcd", "COLUMNS x y z\r\nPOINTS 2\r\nDATA ascii\r\n1 2 3\r\n4 5 6\r\n"});
    examples.push_back({"colours.xyz", "1 2 3 255 0 0\n4 5 6 0 255 0\n"});
    examples.push_back({"named.xyz", "//Z,Y,X\n3,2,1\n6,5,4\n"});
    examples.push_back({"quoted.csv", "Title\n\"a\",b,c\n1,\"2\",3\n4,5,6\n"});
    return examples;
}

}  // namespace nearsim::test
