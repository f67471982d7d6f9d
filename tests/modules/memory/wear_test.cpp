#include "nearsim/modules/memory/wear.h"

#include <gmock/gmock.h>

namespace nearsim {
namespace {

using testing::FieldsAre;

TEST(Wear, InPlaceWritesAreCountedPerWord) {
    Wear wear(8, false);
    EXPECT_THAT(wear.write(4, 8), FieldsAre(0, 8, 0));
    EXPECT_EQ(wear.get_max_wear(), 1);
    wear.write(9, 1);
    wear.write(9, 2);
    wear.write(0, 4);
    EXPECT_EQ(wear.get_block_wear(0), 1);
    EXPECT_EQ(wear.get_block_wear(1), 3);
    EXPECT_EQ(wear.get_block_wear(2), 0);
    EXPECT_EQ(wear.get_max_wear(), 3);
    EXPECT_EQ(wear.get_worn_block_count(), 2);
}

TEST(Wear, FlashOverwriteErasesTheBlockAndReprogramsItsWords) {
    Wear wear(8, true);
    EXPECT_THAT(wear.write(0, 5), FieldsAre(0, 5, 0));
    EXPECT_EQ(wear.get_max_wear(), 0);
    EXPECT_THAT(wear.write(2, 1), FieldsAre(5, 5, 1));
    EXPECT_THAT(wear.write(2, 1), FieldsAre(5, 5, 1));
    EXPECT_EQ(wear.get_block_wear(0), 2);
}

TEST(Wear, FlashErasesOncePerBlockForAscendingWrites) {
    Wear wear(8, true);
    wear.preload(0, 14);
    EXPECT_THAT(wear.write(0, 4), FieldsAre(8, 8, 1));
    EXPECT_THAT(wear.write(4, 2), FieldsAre(0, 0, 0));
    EXPECT_THAT(wear.write(6, 10), FieldsAre(6, 6 + 2, 1));
    // A write to another block ends the buffered rewrite.
    wear.write(0, 1);
    wear.write(100, 1);
    EXPECT_EQ(wear.write(1, 1).erases, 1);
    EXPECT_EQ(wear.get_block_wear(0), 3);
    EXPECT_EQ(wear.get_worn_block_count(), 2);
}

}  // namespace
}  // namespace nearsim
