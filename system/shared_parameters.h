#pragma once

#include "nearsim/system/system_spec.h"

namespace nearsim {

/// Propagates parameters within one accelerator: from the blocks that export them, and from the workload or
/// IP config, to the blocks that import them. Each error is an InputError at the location of the block
/// concerned.
class SharedParameters {
public:
    SharedParameters() = default;
    /// Collects the exports of `system.blocks[i]` for each i in `blocks`. Two exports of one name must agree.
    SharedParameters(const SystemSpec& system, std::span<const size_t> blocks);

    Sizes get_values() const;
    /// Adds the untyped values that `source` provides. One that differs from a block's export is an error.
    void add_values(const Sizes& values, const std::string& source);
    /// Sets the variables that `block` imports. A missing value, another type or an overflow is an error.
    void import_into(const BlockSpec& block) const;

private:
    struct Entry {
        uint64_t value;
        std::optional<std::type_index> type;  ///< absent for the values of add_values()
        std::string source;                   ///< for messages, such as "block 'array'"
        SourceLocation location;
    };

    /// Throws unless `entry` is untyped or has the type of `variable`. `verb` is "imports" or "exports".
    static void check_type(const Entry& entry, const std::string& name, const SharedVariable& variable,
                           const BlockSpec& block, std::string_view verb);
    void add_export(const std::string& name, const SharedVariable& variable, const BlockSpec& block);

    std::map<std::string, Entry> entries_;
};

}  // namespace nearsim
