#include "nearsim/modules/memory/dram/address_map.h"

#include <bit>
#include <map>

namespace nearsim::dram {

AddressMap::AddressMap(const Config& config)
    : burst_bits_(std::countr_zero(config.organisation.get_burst_bytes())) {
    const Organisation& organisation = config.organisation;

    const std::map<std::string, std::pair<Field*, uint32_t>> fields{
        {"row", {&row_, organisation.rows}},
        {"channel", {&channel_, organisation.channels}},
        {"rank", {&rank_, organisation.ranks}},
        {"bank", {&bank_, organisation.banks_per_group}},
        {"group", {&group_, organisation.bank_groups}},
        {"column", {&column_, organisation.columns / organisation.burst_length}}};
    uint32_t shift = std::countr_zero(organisation.get_capacity_bytes() >> burst_bits_);
    for (const std::string& name : config.policy.mapping) {
        const auto [field, count] = fields.at(name);
        const uint32_t bits = std::countr_zero(count);
        shift -= bits;
        *field = {shift, bits, count - 1};
    }
}

}  // namespace nearsim::dram
