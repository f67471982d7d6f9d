#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace nearsim {

/// Sparse contents of a memory. All bytes start as 0; only pages with non-zero data use host memory.
class BackingStore {
public:
    static constexpr uint64_t page_bytes = 1 << 16;

    void read(uint64_t address, std::span<unsigned char> destination) const;
    void write(uint64_t address, std::span<const unsigned char> source);
    /// Zero-copy write: full pages refer to `source` and are copied on the first write to them.
    void map_host_buffer(uint64_t address, std::span<const unsigned char> source);
    /// Returns the writable page that contains `address`. The pointer stays valid.
    unsigned char* get_writable_page(uint64_t address);

private:
    using Page = std::array<unsigned char, page_bytes>;
    struct Entry {
        const unsigned char* data = nullptr;  ///< null while the page is all zero
        unsigned char* owned_data = nullptr;  ///< equals `data`; null for a mapped host buffer
    };
    using Directory = std::array<Entry, 1 << 12>;
    /// Pages are allocated from slabs, so that a large preload does not take a fault per host page.
    struct alignas(4096) Slab : std::array<Page, 16> {};
    static constexpr uint64_t directory_bytes = page_bytes * std::tuple_size_v<Directory>;

    const unsigned char* find_page(uint64_t address) const;
    Entry& get_entry(uint64_t address);
    unsigned char* allocate_page();

    std::vector<std::unique_ptr<Directory>> directories_;
    std::vector<std::unique_ptr<Slab>> slabs_;
    size_t page_count_ = 0;
};

}  // namespace nearsim
