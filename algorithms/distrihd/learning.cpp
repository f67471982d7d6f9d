#include "nearsim/algorithms/distrihd/learning.h"

#include <cmath>
#include <utility>

#include "nearsim/algorithms/hdc/decision.h"
#include "nearsim/algorithms/rows.h"

namespace nearsim {
void AddressCounts::add_sample(std::span<const uint32_t> addresses, size_t label) {
    uint32_t* table = &counts_[label * shape_.get_entry_count()];
    const size_t table_size = shape_.get_entry_index(1, 0);
    for (const uint32_t address : addresses) {
        ++table[address];
        table += table_size;
    }
}

/// Returns -H(class | address) * number of samples.
double AddressCounts::compute_information(size_t pattern) const {
    double sum = 0;
    for (size_t entry = shape_.get_entry_index(pattern * shape_.rows, 0);
         entry < shape_.get_entry_index((pattern + 1) * shape_.rows, 0); ++entry) {
        double total_count = 0;
        for (size_t label = 0; label < shape_.classes; ++label) total_count += get_count(entry, label);
        for (size_t label = 0; label < shape_.classes; ++label) {
            if (const double n = get_count(entry, label); n > 0) sum += n * std::log(n / total_count);
        }
    }
    return sum;
}

std::vector<uint32_t> AddressCounts::select_patterns(size_t count) const {
    std::vector<uint32_t> order = make_indices(shape_.patterns);
    std::vector<double> scores(order.size());
    for (const uint32_t pattern : order) scores[pattern] = compute_information(pattern);
    std::ranges::stable_sort(order, std::greater(), [&](uint32_t pattern) { return scores[pattern]; });
    order.resize(count);
    std::ranges::sort(order);
    return order;
}

VoteTables AddressCounts::make_tables(std::span<const uint32_t> patterns, const CountRule& rule) const {
    // Each sample adds 1 to the first table, which therefore gives the size of each class.
    std::vector<double> class_sizes(shape_.classes), frequencies(shape_.classes);
    for (size_t label = 0; label < shape_.classes; ++label) {
        for (size_t entry = 0; entry < shape_.get_entry_index(1, 0); ++entry)
            class_sizes[label] += get_count(entry, label);
    }

    VoteTables result({patterns.size(), shape_.rows, shape_.address_bits, shape_.classes});
    const size_t entries_per_pattern = shape_.get_entry_index(shape_.rows, 0);
    for (size_t output_entry = 0; output_entry < result.get_shape().get_entry_count(); ++output_entry) {
        const size_t entry = patterns[output_entry / entries_per_pattern] * entries_per_pattern +
                             output_entry % entries_per_pattern;
        for (size_t label = 0; label < shape_.classes; ++label) {
            frequencies[label] = get_count(entry, label) / std::max(1.0, class_sizes[label]);
        }
        const double min_frequency = rule.min_frequency_ratio * std::ranges::max(frequencies);
        for (size_t label = 0; label < shape_.classes; ++label) {
            result.set_bit(output_entry, label,
                           get_count(entry, label) >= rule.min_count && frequencies[label] >= min_frequency);
        }
    }
    return result;
}

OnlineTables::OnlineTables(const TableShape& shape)
    : tables_(shape),
      weights_(tables_.get_group_count() * shape.get_entry_count() * VoteTables::group_size, -1),
      votes_(shape.classes) {}

OnlineTables::OnlineTables(const VoteTables& initial_tables) : OnlineTables(initial_tables.get_shape()) {
    tables_ = initial_tables;
    int8_t* weight = weights_.data();
    for (size_t group = 0; group < initial_tables.get_group_count(); ++group) {
        for (size_t entry = 0; entry < initial_tables.get_shape().get_entry_count(); ++entry) {
            for (size_t bit = 0; bit < VoteTables::group_size; ++bit)
                *weight++ = (initial_tables.get_group(entry, group) >> bit & 1) != 0 ? 32 : -33;
        }
    }
}

bool OnlineTables::train_on_sample(std::span<const uint32_t> addresses, size_t label) {
    tables_.count_votes(addresses, votes_);
    const size_t runner_up = find_runner_up(votes_, label);
    if (runner_up == label || votes_[label] - votes_[runner_up] >= tables_.get_shape().get_update_margin())
        return false;

    constexpr size_t group_size = VoteTables::group_size;
    std::array<int8_t, group_size> steps{};
    steps[label % group_size] = 1;
    if (runner_up / group_size != label / group_size)
        tables_.update_weights(addresses, label / group_size, std::exchange(steps, {}), weights_);
    steps[runner_up % group_size] = -1;
    tables_.update_weights(addresses, runner_up / group_size, steps, weights_);
    return true;
}

}  // namespace nearsim
