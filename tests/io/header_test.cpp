#include <fmt/format.h>

#include "io/inputs.h"
#include "support/bit_accurate_knn.h"

namespace nearsim::test {
namespace {

using TableHeader = DatasetReaderTest;
using testing::HasSubstr;

std::string repeat_rows(int count, const std::string& rows) {
    return count == 0 ? "" : rows + repeat_rows(count - 1, rows);
}

TEST_F(TableHeader, DetectsHeaderOfIndicesAndNames) {
    options.labels = Labels::text;
    for (const char* text : {"0,1,label\n1.5,2.5,7\n3.5,4.5,8\n", "400,410,class\n1.5,2.5,a\n3.5,4.5,b\n",
                             ",1,2,0\n0,1.5,2.5,7\n1,3.5,4.5,8\n", ",0,1,2\n0,1.5,2.5,7\n1,3.5,4.5,8\n",
                             "Title\n0 1 y\n1.5 2.5 7\n3.5 4.5 8\n"})
        EXPECT_EQ(read_values("t.csv", text), (Values{1.5, 2.5, 3.5, 4.5})) << text;
    EXPECT_EQ(write_and_read("t.csv", "0,1,a\n5,5,b\n").get_row_count(), 2);
    const std::string classes = repeat_rows(5, "0.5,1.5,a\n2.5,3.5,b\n");
    EXPECT_EQ(write_and_read("t.csv", "0,1,kind\n" + classes).get_row_count(), 10);
    for (const std::string& text : {std::string("0,1,cat\n0.5,0.3,dog\n0.2,0.8,bird\n"), "0,1,0\n" + classes,
                                    "400,410,kind\n" + classes})
        EXPECT_THAT(get_read_error("t.csv", text), HasSubstr("may be a header")) << text;
    EXPECT_EQ(write_and_read("t.csv", "0,1,2,a\n" + repeat_rows(5, "5,6,7,a\n6,7,8,b\n")).get_row_count(),
              11);
    EXPECT_THAT(get_read_error("t.csv", "400,410,kind\n1,2,7\n3,4,8\n"),
                HasSubstr("t.csv:1: the label \"kind\" is text"));
    options.header = Header::no;
    EXPECT_EQ(write_and_read("t.csv", "0,1,kind\n1,2,7\n").labels, (StringList{"kind", "7"}));
}

TEST_F(TableHeader, ConsecutiveIntegerRowIsDataOnlyIfConsistentWithColumns) {
    for (const std::string& text :
         {"0,1,2\n" + repeat_rows(5, "1,2,3\n2,1,1\n"), "0,1\n" + repeat_rows(5, "300,310\n305,320\n"),
          "0\n" + repeat_rows(5, "0.5\n0.25\n"), std::string("0,1\n0.5,0.25\n")})
        EXPECT_THAT(get_read_error("t.csv", text),
                    HasSubstr("t.csv:1: these increasing numbers may be a header"))
            << text;
    EXPECT_THAT(get_read_error("t.xyz", "0 1 2\n0.5 1.5 2.5\n"), HasSubstr("may be a header"));
    EXPECT_EQ(write_and_read("t.csv", "0,1,2\n3,4,5\n6,7,8\n").get_row_count(), 3);
    EXPECT_EQ(write_and_read("t.csv", "0,1\n" + repeat_rows(5, "1,0\n2,3\n")).get_row_count(), 11);
}

TEST_F(TableHeader, KeepsFirstRowOfIntegerRandomWalks) {
    options.separator = ',';
    for (uint64_t seed = 0; seed < 60; ++seed) {
        const KnnCase walks = KnnCase::make_random(seed);
        for (const auto& points : {walks.references, walks.queries}) {
            std::string text;
            for (size_t row = 0; row < points.rows(); ++row)
                text += fmt::format("{}\n", fmt::join(points.row(row), ","));
            EXPECT_EQ(write_and_read("t.csv", text).get_row_count(), points.rows()) << seed;
        }
    }
}

TEST_F(TableHeader, SkipsRowNamesUnitsAndCountsWithHeaderAutoOrYes) {
    options.labels = Labels::text;
    for (const char* text : {
             "\"a\" \"b\" \"c\"\n\"7\" 1.5 2 \"u\"\n\"3\" 3 4 \"v\"\n",
             "\"a\" \"b\" \"c\"\n\"Fiat 128\" 1.5 2 \"u\"\n\"Volvo\" 3 4 \"v\"\n",
             "a\tb\tc\n1\t1.5\t2\tu\n2\t3\t4\tv\n",
             "#,a,b,c\n1,1.5,2,u\n2,3,4,v\n",
             "#,\"a\",\"b\",\"c\"\n1,1.5,2,u\n2,3,4,v\n",
             "Unnamed: 0,a,b,c\n9,1.5,2,u\n4,3,4,v\n",
             "Id,a,b,c\n1,1.5,2,u\n2,3,4,v\n",
             "a,b,c\ncm,cm,\n1.5,2,u\n3,4,v\n",
             "a,b,c\n-,-,\n1.5,2,u\n3,4,v\n",
             "3D scan\n2024-01-05\n2024\na,b,c\n1.5,2,u\n3,4,v\n",
             "//a b c\n2\n1.5 2 u\n3 4 v\n",
         }) {
        for (const Header header : {Header::automatic, Header::yes}) {
            options.header = header;
            const Dataset table = write_and_read("t.txt", text);
            EXPECT_EQ(table.to_doubles().values, (Values{1.5, 2, 3, 4})) << text;
            EXPECT_EQ(table.feature_names, (StringList{"a", "b"})) << text;
        }
    }
}

TEST_F(TableHeader, HeaderWidthMismatchDropsNoDataRow) {
    EXPECT_THAT(get_read_error("t.csv", "a,b\n7,1,2\n3,1,2\n"),
                HasSubstr("yes if they start with row names"));
    options.header = Header::yes;
    EXPECT_EQ(read_values("t.csv", "a,b\n7,1,2\n3,1,2\n"), (Values{1, 2, 1, 2}));
    EXPECT_THAT(get_read_error("t.csv", "a,b\n1.5,2,3\n2.5,2,3\n"), HasSubstr("the header has 2 columns"));
    EXPECT_EQ(read_values("t.csv", "Spectra\n400,410,420\n0.5,1.5,2.5\n"), (Values{0.5, 1.5, 2.5}));
}

TEST_F(TableHeader, SkipsTitleAndCountLinesWithoutHeader) {
    for (const std::string title : {"3D scan", "2024-01-05", "5.1.2024 10:00", "2 points", "2"}) {
        EXPECT_EQ(read_values("t.csv", title + "\n1,2,3\n4,5,6\n"), two_points) << title;
        EXPECT_EQ(read_values("t.xyz", title + "\n1 2 3\n4 5 6\n"), two_points) << title;
    }
    EXPECT_THAT(get_read_error("t.xyz", "3\n1 2 3\n4 5 6\n"),
                HasSubstr("t.xyz:1: this line is read as a point count of 3"));
    EXPECT_THAT(get_read_error("t.csv", "1.5,2\n1,2,3\n4,5,6\n"), HasSubstr("row 1 has 2 columns"));
    options.limit = 1;
    EXPECT_EQ(write_and_read("t.pts", "2\n1 2 3\n4 5 6\n").file_row_count, 2);
}

TEST_F(TableHeader, TitleOrCommentDropsNoColumn) {
    EXPECT_EQ(read_values("t.txt", "Test points\n0 0 0\n1 1 1\n"), (Values{0, 0, 0, 1, 1, 1}));
    EXPECT_THAT(get_read_error("t.txt", "Test points\n1 0 0\n2 1 1\n"), HasSubstr("no if it is a title"));
    for (const std::string comment : {"# Index of refraction", "#Warning!"})
        EXPECT_EQ(read_values("t.txt", comment + "\n1 2 3\n4 5 6\n"), two_points) << comment;
    options.header = Header::no;
    EXPECT_EQ(read_values("t.txt", "# id x y\n1 2 3\n4 5 6\n"), two_points);
}

TEST_F(TableHeader, FloatIndexColumnIsNotAFeature) {
    for (const char* text : {",a,b\n-0.5,1,2\n0.5,3,4\n", "# id a b\n1.0e+00 1 2\n2.0e+00 3 4\n"})
        EXPECT_EQ(read_values("t.txt", text), (Values{1, 2, 3, 4})) << text;
}

TEST_F(TableHeader, ReadsMultiColumnTextLabelFile) {
    options.labels = Labels::text;
    for (const char* labels :
         {"file,x\na.png,cat\nb.png,dog\n", "\"\",\"x\"\n\"1\",\"cat\"\n\"2\",\"dog\"\n"}) {
        options.label_file = scratch.write("y.csv", labels);
        options.label_column = "";
        EXPECT_THAT(get_read_error("X.csv", "1,2\n3,4\n"), HasSubstr("has several columns")) << labels;
        options.label_column = "x";
        EXPECT_EQ(write_and_read("X.csv", "1,2\n3,4\n").labels, (StringList{"cat", "dog"})) << labels;
    }
}

TEST_F(TableHeader, SpreadsheetErrorIsNotAComment) {
    for (const std::string row :
         {"#NV,2,3", "########,2,3", "#SPILL!,2,3", "#NUM!,#NUM!,#NUM!", "#NV,#NV,#NV"}) {
        EXPECT_THAT(get_read_error("t.csv", "x,y,z\n" + row + "\n1,2,3\n4,5,6\n"),
                    HasSubstr("row 2, column 1"))
            << row;
        EXPECT_THAT(get_read_error("t.csv", "1,2,3\n" + row + "\n4,5,6\n"), HasSubstr("a spreadsheet error"))
            << row;
    }
    for (const std::string row :
         {"# 1,2,3", "#1,2,3", "#-1,2,3", "##1,2,3", "########", "#X,Y,Z", "#TODO", "# why?"})
        EXPECT_EQ(read_values("t.csv", fmt::format("{0}\n1,2,3\n{0}\n4,5,6\n", row)), two_points) << row;
    options.columns = {"1"};
    EXPECT_EQ(read_values("t.csv", "#1,2,3\n4,5,6\n"), Values{5});
}

TEST_F(TableHeader, RejectsMissingLabels) {
    options.labels = Labels::text;
    for (const std::string marker : {"?", "NA", "n/a", "#N/A", "-", "none"})
        EXPECT_THAT(get_read_error("t.csv", "1,7\n2," + marker + "\n3,8\n"),
                    HasSubstr("row 2, column 2: the label is"));
    EXPECT_THAT(get_read_error("t.csv", "1,cat\n2,NA\n"), HasSubstr("denotes a missing value"));
    for (const char* text :
         {"1,+\n2,-\n", "1,mild\n2,none\n", "1,EU\n2,NA\n", "1,K\n2,Na\n", "1,None\n2,3+\n"})
        EXPECT_EQ(write_and_read("t.csv", text).labels.size(), 2) << text;
    options.label_file = scratch.write("y.txt", "7\n?\n");
    EXPECT_THAT(get_read_error("t.csv", "1\n2\n"), HasSubstr("y.txt:2: the label is \"?\""));
}

TEST_F(TableHeader, LabelFileMayHaveNumericHeaderIfDataHasHeader) {
    options.labels = Labels::text;
    options.label_file = scratch.write("y.csv", "0\n7\n8\n");
    EXPECT_THAT(get_read_error("X.csv", "1,2\n3,4\n"), HasSubstr("has 3 labels"));
    EXPECT_EQ(write_and_read("X.csv", "a,b\n1,2\n3,4\n").labels, (StringList{"7", "8"}));
    options.header = Header::yes;
    for (const char* labels : {"0\n7\n8\n", "7\n8\n", "y\n7\n8\n"}) {
        scratch.write("y.csv", labels);
        EXPECT_EQ(write_and_read("X.csv", "0,1\n1,2\n3,4\n").labels, (StringList{"7", "8"})) << labels;
    }
    options.label_column = "0";
    scratch.write("y.csv", ",0\n0,7\n1,8\n");
    EXPECT_EQ(write_and_read("X.csv", "0,1\n1,2\n3,4\n").labels, (StringList{"7", "8"}));
}

}  // namespace
}  // namespace nearsim::test
