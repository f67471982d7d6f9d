#include <fmt/core.h>

#include <cmath>

#include "io/inputs.h"
#include "nearsim/algorithms/random.h"

namespace nearsim::test {
namespace {

using Formats = DatasetReaderTest;
using testing::HasSubstr;

TEST_F(Formats, ReadsEachFormatUncompressedGzippedAndWithLimit) {
    for (const auto& [name, content] : make_all_examples()) {
        SCOPED_TRACE(name);
        options.limit = 0;
        EXPECT_EQ(read_values(name, content), two_points);
        EXPECT_EQ(read_values(name + ".gz", compress_gzip(content)), two_points);
        options.limit = 1;
        EXPECT_EQ(read_values(name, content), (Values{1, 2, 3}));
    }
}

TEST_F(Formats, RejectsBinaryFileOfWrongLength) {
    for (const auto& [name, content] : make_binary_examples()) {
        for (size_t removed_bytes = 1; removed_bytes < 7; ++removed_bytes) {
            EXPECT_THAT(get_read_error(name, content.substr(0, content.size() - removed_bytes)),
                        HasSubstr(name + ": truncated file"));
        }
        if (name == "compressed.pcd") continue;  // The file declares its compressed size.
        EXPECT_THAT(get_read_error(name, content + "x"), testing::StartsWith(name));
    }
}

TEST_F(Formats, InvalidHeaderErrorReportsCause) {
    const std::string vertices = "element vertex 2000000000\nproperty float x\nend_header\n1\n";
    const std::string oversized_header = "FIELDS x y z\nPOINTS 300000000\nDATA ";
    const std::pair<ExampleFile, const char*> cases[] = {
        {{"a.ply", "ply\nformat ascii 1.0\n" + vertices}, "declares 2000000000 rows"},
        {{"a.ply", "ply\nformat binary_big_endian 1.0\n" + vertices}, "declares 2000000000 rows"},
        {{"a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty real x\n"},
         "a.ply:4: unknown PLY type \"real\""},
        {{"a.ply", make_ply_header("ascii") + "2 0 1\n3 0 2\n"}, "a.ply:15: has 3 values, expected 4"},
        {{"a.pcd", oversized_header + "ascii\n1 2 3\n"}, "declares 300000000 points, but the file has 1"},
        {{"a.pcd", oversized_header + "binary\n1234"}, "declares 300000000 rows"},
        {{"a.pcd", oversized_header + "binary_compressed\n" + to_binary<uint32_t>({1, 3.6e9}) + "x"},
         "do not fit"},
        {{"a.pcd", "FIELDS x y z\nSIZE 4 4\nPOINTS 1\nDATA ascii\n"},
         "a.pcd:2: SIZE has 2 values, expected 3"},
        {{"a.pcd", "FIELDS x y z\nWIDTH 2\nPOINTS 1\nDATA ascii\n"}, "WIDTH * HEIGHT is 2"},
        {{"a.pcd", "FIELDS u v\nPOINTS 1\nDATA ascii\n1 2\n"}, "has no x, y and z"},
        {{"a.pcd", "FIELDS x y z\nPOINTS 0\nDATA ascii\n"}, "has 0 points"},
        {{"a.npy", make_npy_file("<f8", "(2305843009213693952, 8)", "")},
         "declares 2305843009213693952 rows"},
        {{"a.npy", make_npy_file("<f8", "(1, 4294967296, 4294967296)", "")}, "limit of 16384"},
        {{"a.npy", make_npy_file("<c8", "(1,)", "12345678")}, "NumPy type \"<c8\""},
        {{"a.npy", make_npy_file("<f4", "(2, 2)", to_binary<float>({1, 2, NAN, 4}))},
         "row 2, column 1: nan is not a finite"},
        {{"a-idx3-ubyte", make_idx_header(0x08, {4e9, 28, 28})}, "declares 4000000000 rows of 784 bytes"},
        {{"a.bin", "1.5 2 3\n4 5.5 6\n"}, "not a KITTI scan: the file is text"},
        {{"a.pcd.bin.gz", compress_gzip(to_binary<float>(Values(20, 1)))}, "nuScenes"},
        {{"a.ply", "ply\nformat ascii 1.0\nformat binary_big_endian 1.0\n"}, "a.ply:3:"},
        {{"a.bvecs", to_binary<int32_t>({1}) + "a" + to_binary<int32_t>({2}) + "ab"},
         "row 2 has 2 dimensions"},
    };
    for (const auto& [example, message] : cases)
        EXPECT_THAT(get_read_error(example.name, example.content), HasSubstr(message));
}

TEST_F(Formats, PointCloudsDropNonFinitePoints) {
    const std::string rows = "nan 0 0 7\n1 2 3 8\n0 -inf 0 7\n4 5 6 9\n";
    options.labels = Labels::text;
    for (const auto& [name, content] : std::vector<ExampleFile>{
             {"a.xyz", rows},
             {"a.pcd", "FIELDS x y z label\nPOINTS 4\nDATA ascii\n" + rows},
             {"a.bin", to_binary<float>({NAN, 0, 0, 7, 1, 2, 3, 8, 0, -HUGE_VAL, 0, 7, 4, 5, 6, 9})}}) {
        const Dataset cloud = write_and_read(name, content);
        EXPECT_EQ(cloud.to_doubles().values, two_points);
        EXPECT_EQ(cloud.dropped_count, 2);
        EXPECT_EQ(cloud.get_source_index(0), 1);
        EXPECT_EQ(cloud.get_source_index(1), 3);
        EXPECT_EQ(cloud.labels, (StringList{"8", "9"}));
    }
    options.limit = 1;
    EXPECT_EQ(get_read_error("a.xyz", rows), "a.xyz: all 1 points contain NaN or Inf");
}

TEST_F(Formats, SelectsNonCoordinateFieldsOfPointCloud) {
    options.columns = {"h_1", "x"};
    EXPECT_EQ(read_values("a.pcd", make_compressed_pcd()), (Values{8, 1, 10, 4}));
}

TEST_F(Formats, RejectsNonKittiRawData) {
    const auto points = [](size_t width, const Values& offsets) {
        Random random(1);
        Values coordinates;
        for (size_t i = 0; i < 240 * width; ++i)
            coordinates.push_back(offsets[i % width] + random.next_below(1000) / 1000.0);
        return coordinates;
    };
    const Values street_offsets{20, -5, -2, 0, 30};
    EXPECT_EQ(write_and_read("a.bin", to_binary<float>(points(4, street_offsets))).get_row_count(), 240);
    EXPECT_EQ(write_and_read("a.bin", to_binary<float>(points(4, {0, 0, 0, 0}))).get_row_count(), 240);
    EXPECT_EQ(write_and_read("a.bin", to_binary<float>(points(4, {20, -5, -2, 200}))).get_row_count(), 240);
    EXPECT_THAT(get_read_error("a.bin", to_binary<double>(points(4, street_offsets))),
                HasSubstr("suggest float64"));
    EXPECT_THAT(get_read_error("a.bin", to_binary<double>({1, 2, 3, 0, 4, 5, 6, 0})),
                HasSubstr("suggest float64"));
    EXPECT_THAT(get_read_error("a.bin", to_binary<int32_t>(points(5, {5, 6, 7, 8, 9}))),
                HasSubstr("another type"));
    EXPECT_THAT(get_read_error("a.bin", to_binary<float>(points(5, street_offsets))),
                HasSubstr("suggest 5 floats per point"));
    EXPECT_THAT(get_read_error("a.bin", to_binary<float>(points(3, street_offsets))),
                HasSubstr("suggest 3 "));
    EXPECT_THAT(get_read_error("a.bin", to_binary<float>(points(3, {5, 5, 5}))), HasSubstr("suggest 3 "));
    EXPECT_THAT(get_read_error("a.bin", to_binary<int32_t>(points(4, {5, 6, 7, 0}))),
                HasSubstr("another type"));
    options.format = Format::kitti;
    EXPECT_EQ(write_and_read("a.bin", to_binary<float>(points(4, {5, 5, 5, 5}))).get_row_count(), 240);
}

TEST_F(Formats, ReadsKittiScanThatStartsWithGzipMagic) {
    EXPECT_EQ(write_and_read("a.bin", "\x1f\x8b\x08\x41" + to_binary<float>({2, 3, 0})).get_row_count(), 1);
}

TEST_F(Formats, ImagesPreserveShapeAndByteType) {
    const Values pixels = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    options.labels = Labels::text;
    options.label_file = scratch.write("labels-idx1-ubyte", make_idx_header(0x08, {2}) + "\7\3");
    const std::string fortran_order_pixels = to_binary<uint8_t>({0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11});
    for (Dataset images :
         {write_and_read("images-idx3-ubyte", make_idx_header(0x08, {2, 2, 3}) + to_binary<uint8_t>(pixels)),
          write_and_read("images.npy", make_npy_file("|u1", "(2, 2, 3)", fortran_order_pixels, true))}) {
        EXPECT_NE(images.get_byte_matrix(), nullptr);
        EXPECT_EQ(images.take<double>().values, pixels);
        EXPECT_EQ(images.shape, (std::vector<size_t>{2, 3}));
        EXPECT_EQ(images.labels, (StringList{"7", "3"}));
    }
}

TEST_F(Formats, LabelledImagesRequireLabelFile) {
    options.labels = Labels::text;
    EXPECT_THAT(get_read_error("a.idx", make_idx_header(0x08, {1, 2, 2}) + "abcd"),
                HasSubstr("contains images but no labels"));
}

TEST_F(Formats, PreservesFullRangeOfEachScalarType) {
    const auto check = [&]<class T>(T, const char* ply, int idx) {
        const Values point{std::numeric_limits<T>::lowest(), 1, std::numeric_limits<T>::max()};
        const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
        const std::string little_endian = to_binary<T>(point), big_endian = to_binary<T>(point, true);
        std::vector<ExampleFile> files{
            {"a.npy", make_npy_file(fmt::format(">{}{}", kind, sizeof(T)).c_str(), "(1, 3)", big_endian)},
            {"a.pcd",
             fmt::format("FIELDS x y z\nSIZE {0} {0} {0}\nTYPE {1:c} {1:c} {1:c}\nPOINTS 1\nDATA binary\n",
                         sizeof(T), std::toupper(kind)) +
                 little_endian},
            {"a.ply",
             fmt::format("ply\r\nformat binary_big_endian 1.0\r\nelement vertex 1\r\nproperty {0} x\r\n"
                         "property {0} y\r\nproperty {0} z\r\nend_header\r\n",
                         ply) +
                 big_endian}};
        if (idx != 0) files.push_back({"a.idx", make_idx_header(idx, {1, 3}) + big_endian});
        for (const auto& [name, content] : files)
            EXPECT_EQ(read_values(name, content), point) << name << ' ' << ply;
    };
    check(int8_t{}, "char", 0x09);
    check(uint8_t{}, "uchar", 0x08);
    check(int16_t{}, "short", 0x0b);
    check(uint16_t{}, "ushort", 0);
    check(int32_t{}, "int", 0x0c);
    check(uint32_t{}, "uint", 0);
    check(float{}, "float", 0x0d);
    check(double{}, "double", 0x0e);
}

TEST_F(Formats, RealPointCloudsMatchPublishedPointCounts) {
    NEARSIM_REQUIRE_DATA();
    const std::pair<const char*, size_t> clouds[] = {
        {"kitti/000000.bin", 124'668},   {"small_gicp/source.ply", 69'792},
        {"pcl/bunny.pcd", 397},          {"pcl/lamppost.pcd", 1771},
        {"pcl/colored_cloud.pcd", 1000}, {"pcl/car6.pcd", 10'031},
        {"pcl/milk_color.pcd", 13'704},  {"pcl/cube.ply", 24},
        {"specnn/reference.csv", 4544}};
    for (const auto& [name, points] : clouds) {
        const Dataset cloud = read_dataset(get_data_path("points") / name);
        EXPECT_EQ(cloud.get_row_count() + cloud.dropped_count, points) << name;
        EXPECT_EQ(cloud.get_column_count(), 3) << name;
    }
}

TEST_F(Formats, ReadsMnistImagesAndLabels) {
    NEARSIM_REQUIRE_DATA();
    options.labels = Labels::numbers;
    options.label_file = get_data_path("mnist/t10k-labels-idx1-ubyte.gz");
    options.limit = 5;
    const Dataset digits = read_dataset(get_data_path("mnist/t10k-images-idx3-ubyte.gz"), options);
    EXPECT_EQ(digits.targets, (Values{7, 2, 1, 0, 4}));
    EXPECT_EQ(digits.shape, (std::vector<size_t>{28, 28}));
}

}  // namespace
}  // namespace nearsim::test
