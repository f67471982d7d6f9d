#include "io/inputs.h"
#include "nearsim/core/yaml.h"
#include "nearsim/testbench/scenario/data_source.h"
#include "support/command.h"

namespace nearsim::test {
namespace {

using DataOptions = DatasetReaderTest;
using testing::HasSubstr;

TEST_F(DataOptions, ColumnsApplyToGeneratedPoints) {
    DataSource source;
    Parameters::from_config(source).read(
        parse_yaml("{generate: {kind: uniform, points: 1}, columns: [z, 0]}", {}));
    const Values all = generate_uniform({.points = 1}, 1).to_doubles().values;
    EXPECT_EQ(source.load(1).to_doubles().values, (Values{all[2], all[0]}));
}

TEST_F(DataOptions, FileOptionsRequirePath) {
    const auto scenario = scratch.write("s.yaml", "data: {reference: {path: a.csv, header: yes}}\n");
    const StringList generated{"check", scenario, "--set",
                               "data.reference.generate={kind: uniform, points: 20}"};
    EXPECT_EQ(run_nearsim(generated).status, 0);
    for (const std::string key : {"reference.format=npy", "queries.separator=tab", "queries.labels=y.txt"})
        EXPECT_THAT(run_nearsim(generated + StringList{"--set", "data." + key}).err,
                    HasSubstr("applies only to a file"));
}

TEST_F(DataOptions, WarnsOnceWhenLimitTruncatesFile) {
    const auto table = scratch.write("a.csv", "x,y\n1,2\n3,4\n\n5,6\n");
    const auto scenario = scratch.write("s.yaml", "k: 1\ndata: {reference: {path: a.csv, limit: 2}}\n");
    EXPECT_EQ(run_nearsim({"check", scenario}).err,
              table.string() + ": using the first 2 of 3 rows; `limit: 0` uses all\n");
    EXPECT_EQ(run_nearsim({"check", scenario, "--set", "data.reference.limit=3"}).err, "");
}

}  // namespace
}  // namespace nearsim::test
