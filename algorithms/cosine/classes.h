#pragma once

#include <algorithm>

#include "nearsim/algorithms/cosine/query.h"

namespace nearsim {

/// Settings of cosine-similarity training. Each class vector starts as the sum of its samples. Then, in
/// shuffled epochs, a sample whose class score exceeds the runner-up's by at most `margin` is added to its
/// class and subtracted from the runner-up.
struct CosineRule {
    size_t epochs = 20;
    double margin = 0.05;
    /// Number of final epochs whose class vectors are averaged into the result.
    size_t averaged_epochs = 10;
    /// Whether training scores against the signs of the class vectors, as binary inference does.
    bool search_signs = false;
};

/// Trains the class vectors on the rows of `vectors` whose indices are in `rows`.
Matrix<float> train_cosine_classes(const Matrix<int16_t>& vectors, std::span<const uint32_t> labels,
                                   std::vector<uint32_t> rows, size_t class_count, const CosineRule& rule,
                                   uint64_t seed);

/// Returns the associative memory image, one word per class. Binary: the signs. FP32: unit vectors, so that
/// the highest dot product is the highest cosine. INT8: the unit vectors, all scaled by one factor to +-127.
MemoryImage make_class_image(const Matrix<float>& classes, Precision precision);

/// Maps `score` to an int32_t with the same ordering. NaN maps to the lowest value.
int32_t to_ordered_int(float score);

/// Returns the class vectors stored in an INT8 or FP32 image.
template <class Element>
Matrix<Element> unpack_class_vectors(const MemoryImage& image) {
    Matrix<Element> vectors(image.words, image.width / (8 * sizeof(Element)));
    std::ranges::copy(image.bytes, reinterpret_cast<uint8_t*>(vectors.values.data()));
    return vectors;
}

}  // namespace nearsim
