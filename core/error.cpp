#include "nearsim/core/error.h"

#include <new>

namespace nearsim {

Failure Failure::from_exception(const std::exception& error) {
    if (dynamic_cast<const InputError*>(&error) != nullptr) return {2, error.what()};
    if (dynamic_cast<const CheckError*>(&error) != nullptr) return {3, error.what()};
    return {1, dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what()};
}

}  // namespace nearsim
