#pragma once

#include <functional>

#include "nearsim/io/dataset.h"

namespace nearsim {

/// Calls get_or_compute() for a data set.
Dataset get_cached_dataset(const std::string& key, const std::function<Dataset()>& compute);

}  // namespace nearsim
