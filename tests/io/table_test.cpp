#include <fmt/core.h>

#include "io/inputs.h"
#include "nearsim/io/file.h"

namespace nearsim::test {
namespace {

using Table = DatasetReaderTest;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(Table, AllDialectsParseToTheSameValues) {
    for (const char* text : {
             "1.5,-2,3\n4,5.25,6\n",
             "\ufeff1.5,-2,3\r\n4,5.25,6",
             "1.5,-2,3\r4,5.25,6\r",
             "x\ty\tz\n1.5\t-2\t3\n4\t5.25\t6\n",
             "  1.5000000e+000 -2.0000000e+000\t 3\n  +4 5.25 6. \n",
             "sep=;\nx;y;z\n1,5;-2;3\n4;5,25;6\n",
             "1,5 -2 3\n4 5,25 6\n",
             "\"1,5\",-2,3\n4,\"5,25\",6\n",
             "1.5 | -2 | 3\n4 | 5.25 | 6\n",
             "1.5, -2, 3,\n4, 5.25, 6,\n",
             "# made today\n\n1.5,-2,3\n,,\n \n% 7,8,9\n// more\n4,5.25,6\n\n",
             "Scan of 3 March,,\nPoints,2,\n,,\nx,y,z\n1.5,-2,3\n4,5.25,6\n",
             "Scan number 3\nx y z\n1.5 -2 3\n4 5.25 6\n",
             "A 12\" scan\n1.5,-2,3\n4,5.25,6\n",
             "x,y,z\n,m,m\n1.5,-2,3\n4,5.25,6\n",
             "\"x\n(m)\",\"y, \"\"up\"\"\",z\n\"1.5\",\"-2\",\"3\"\n4,5.25,6\n",
             ",x,y,z\n0,1.5,-2,3\n1,4,5.25,6\n",
             "\"x\"  \"y\"\t\"z\"\n1.5 -2 3\n4 5.25 6\n",
         }) {
        SCOPED_TRACE(text);
        const Dataset table = write_and_read("T.CSV", text);
        EXPECT_EQ(table.to_doubles().values, (Values{1.5, -2, 3, 4, 5.25, 6}));
        EXPECT_EQ(table.get_column_count(), 3);
    }
}

TEST_F(Table, ErrorReportsLocationAndCause) {
    const std::pair<std::string, const char*> cases[] = {
        {"x,y\n1,2\n\n3,NaN\n", "t.csv: row 4, column 2 (\"y\"): \"NaN\" is not a finite number"},
        {"1,2\n1e999,2\n", "row 2, column 1: \"1e999\" is not a finite"},
        {"1,,3\n4,5,6\n", "row 1, column 2: the cell is empty"},
        {"1\t\t3\n4\t5\t6\n", "row 1, column 2: the cell is empty"},
        {"x,y\n1,\n2,\n", "row 2, column 2 (\"y\"): the cell is empty"},
        {"# x,y\n1,\n2,\n", "row 2, column 2 (\"y\"): the cell is empty"},
        {"abc,2,3\n4,5,6\n7,8,9\n", "row 1, column 1: \"abc\" is not a number"},
        {"NA,NA\n4,5\n", "row 1, column 1: \"NA\" is not a number"},
        {"x y z\nabc 2\n4 5 6\n", "row 2 has 2 columns"},
        {"1,2\n#N/A,3\n", "row 2, column 1: \"#N/A\" is not a number"},
        {"1,2\n3,4x\n", "row 2, column 2: \"4x\" is not a number"},
        {"1 2\n3-4\n5 6\n", "row 2 has 1 column"},
        {"1,2\n3,4,5\n6,7\n", "row 2 has 3 columns, but the table has 2"},
        {"1,2\nx,y\n3,4\n", "row 2, column 1"},
        {"x,y\n1,5,2,5\n", "t.csv:1: the header has 2 columns, but the rows have 4"},
        {"1,234\t5\n", "t.csv:1: \"1,234\" is ambiguous"},
        {"1.234;5\n", "t.csv:1: \"1.234\" is ambiguous"},
        {"1,5;2,5\n1.5;2\n", "\"1.5\" is not a number with ',' as the decimal mark"},
        {"0,1,2\n0.5,0.25,0.75\n", "t.csv:1: these increasing numbers may be a header or data"},
        {"1,2\n3,\"4\n5,6\n", "t.csv:2: a quote is never closed"},
        {"1,2\n3,\"4\"5\n", "t.csv:2: a quote is misplaced"},
        {"x,y\n", "has no numeric rows"},
        {"", "t.csv: is empty"},
        {"\xff\xfe" + to_binary<uint16_t>({'1', ',', '2'}), "UTF-16"},
        {"PK\x03\x04", "zip archive"},
        {"\x1f\x9d\x90", "compressed with compress"},
        {"version https://git-lfs.github.com/spec/v1\nsize 5\n", "Git LFS pointer"},
        {"kind,x\ncat,1\n", "set it as `label_column`"},
    };
    for (const auto& [text, message] : cases)
        EXPECT_THAT(get_read_error("t.csv", text), HasSubstr(message)) << text;
}

TEST_F(Table, OptionsResolveAmbiguousInput) {
    options.header = Header::yes;
    EXPECT_EQ(read_values("t.csv", "title\n0,1,2\n0.5,1.5,2.5\n"), (Values{0.5, 1.5, 2.5}));
    options.header = Header::no;
    EXPECT_EQ(read_values("t.csv", "0,1,2\n0.5,1.5,2.5\n"), (Values{0, 1, 2, 0.5, 1.5, 2.5}));
    EXPECT_THAT(get_read_error("t.csv", "x,y\n1,2\n"), HasSubstr("row 1, column 1"));
    options.decimal = ',';
    options.separator = ';';
    EXPECT_EQ(read_values("t.csv", "1,234\n"), Values{1.234});
}

TEST_F(Table, SelectsColumnsByNameIndexOrRange) {
    const char* text = "id,Height,a,b,note\nr1,1,2,3,\nr2,4,5,6,\"so, so\"\n";
    options.columns = {"2-3", "height"};
    EXPECT_EQ(read_values("t.csv", text), (Values{2, 3, 1, 5, 6, 4}));
    options.columns = {"5"};
    EXPECT_THAT(get_read_error("t.csv", text), HasSubstr("no column \"5\"; its columns are numbered 0 to 4"));
    options.columns = {"b"};
    EXPECT_EQ(read_values("t.txt", "# a b\n1 2\n"), Values{2});
    EXPECT_THAT(get_read_error("t.csv", "b,b\n1,2\n"), HasSubstr("two columns are named \"b\""));
}

TEST_F(Table, PreservesLabelText) {
    options.labels = Labels::text;
    EXPECT_EQ(write_and_read("isolet1+2+3+4.data", "-0.4394, 0.1718, 1.\n0.5, -0.25, 26.\n").labels,
              (StringList{"1.", "26."}));
    EXPECT_EQ(write_and_read("t.csv", "1,007\n2, big dog \n3,\"a,\"\"b\"\"\"\n").labels,
              (StringList{"007", "big dog", "a,\"b\""}));
    EXPECT_EQ(write_and_read("t.tsv", "1\t2\tclass 1\n3\t4\tclass 2\n").labels,
              (StringList{"class 1", "class 2"}));
    EXPECT_THAT(get_read_error("t.csv", "1,a\n2,\n3,b\n"), HasSubstr("row 2, column 2: the label is empty"));
    EXPECT_THAT(get_read_error("t.csv", "x,y,kind\n,,a\n1,2,b\n"), HasSubstr("row 2, column 1"));
    EXPECT_THAT(get_read_error("t.csv", "1,a\n2,NaN\n"), HasSubstr("row 2, column 2: the label is NaN"));
    EXPECT_THAT(get_read_error("t.csv", "label,p0,p1\n7,0,0\n"), HasSubstr("\"label\" is not the last"));

    options.label_column = "0";
    const Dataset table = write_and_read("t.csv", "cat,1,2\ndog,3,4\n");
    EXPECT_EQ(table.labels, (StringList{"cat", "dog"}));
    EXPECT_EQ(table.to_doubles().values, (Values{1, 2, 3, 4}));
    EXPECT_THAT(get_read_error("t.csv", "cat,1\ndog,3,4\ncow,5,6\n"), HasSubstr("row 1 has 2 columns"));
    options.columns = {"0-1"};
    EXPECT_THAT(get_read_error("t.csv", "1,2\n"), HasSubstr("both a feature and the label"));
}

TEST_F(Table, TargetsAreNumbers) {
    options.labels = Labels::numbers;
    EXPECT_EQ(write_and_read("t.csv", "1;2,5\n3;-4\n").targets, (Values{2.5, -4}));
    EXPECT_THAT(get_read_error("t.csv", "1,2\n3,high\n"),
                HasSubstr("row 2, column 2: \"high\" is not a number"));
}

TEST_F(Table, ReadsLabelsFromSeparateFile) {
    const char* features = "  2.5e-001 -1.0e+000\n  5.0e-001  1.0e+000\n  7.5e-001  0.0e+000\n";
    options.labels = Labels::text;
    options.limit = 2;
    for (const char* labels :
         {"sit down\nwalk\nwalk\n", "activity\r\n\"sit down\"\r\nwalk\r\nwalk\r\n\r\n"}) {
        options.label_file = scratch.write("y.txt", labels);
        const Dataset table = write_and_read("X.txt", features);
        EXPECT_EQ(table.labels, (StringList{"sit down", "walk"}));
        EXPECT_EQ(table.to_doubles().values, (Values{0.25, -1, 0.5, 1}));
    }
    scratch.write("y.txt", "5\n4\n4\n1\n");
    EXPECT_THAT(get_read_error("X.txt", features), StartsWith("y.txt: has 4 labels, but"));
    scratch.write("y.txt", "id,y\n0,a\n1,b\n2,c\n");
    EXPECT_THAT(get_read_error("X.txt", features), StartsWith("y.txt:1: has several columns"));
    options.label_column = "y";
    EXPECT_EQ(write_and_read("X.txt", features).labels, (StringList{"a", "b"}));
}

TEST_F(Table, ValidatesRowsBeyondSampleButNotBeyondLimit) {
    std::string text;
    for (int row = 0; row < 1000; ++row) text += fmt::format("{},0.5\n", row);
    text += "1,oops\n";
    EXPECT_THAT(get_read_error("t.csv", text), HasSubstr("row 1001, column 2"));
    options.limit = 1000;
    EXPECT_EQ(write_and_read("t.csv", text).get_row_count(), 1000);
}

TEST_F(Table, DimensionsAreLimited) {
    std::string row = "7";
    for (size_t column = 1; column < max_dimensions; ++column) row += ",7";
    EXPECT_EQ(write_and_read("t.csv", row).get_column_count(), max_dimensions);
    EXPECT_THAT(get_read_error("t.csv", row + ",7"), HasSubstr("count 16385 exceeds the limit of 16384"));
}

TEST_F(Table, ReadsMultiMemberGzipAndRejectsCorruptGzip) {
    const std::string compressed = compress_gzip("1,2\n");
    EXPECT_EQ(read_values("t.csv.GZ", compressed + compress_gzip("3,4\n")), (Values{1, 2, 3, 4}));
    for (size_t size = 4; size < compressed.size(); ++size) {
        EXPECT_EQ(get_read_error("t.csv.gz", compressed.substr(0, size)),
                  "t.csv.gz: corrupt gzip file: unexpected end of file");
    }
    std::string corrupted = compressed;
    corrupted[compressed.size() - 6] ^= 1;  // In the checksum.
    EXPECT_THAT(get_read_error("t.csv.gz", corrupted), HasSubstr("corrupt gzip file"));
}

TEST_F(Table, SizeLimitAppliesAfterDecompression) {
    const std::string content(1'000'000, '7');
    for (const auto& file : {scratch.write("plain", content), scratch.write("gz", compress_gzip(content))}) {
        EXPECT_EQ(FileBytes(file, content.size()).get_view(), content);
        EXPECT_THROW(FileBytes(file, content.size() - 1), InputError);
    }
    EXPECT_THROW(FileBytes(scratch / "absent"), InputError);
    EXPECT_THROW(FileBytes(scratch / "."), InputError);
}

}  // namespace
}  // namespace nearsim::test
