#include "nearsim/modules/memory/backing_store.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace nearsim {

const unsigned char* BackingStore::find_page(uint64_t address) const {
    const uint64_t index = address / directory_bytes;
    if (index >= directories_.size() || !directories_[index]) return nullptr;
    return (*directories_[index])[address % directory_bytes / page_bytes].data;
}

BackingStore::Entry& BackingStore::get_entry(uint64_t address) {
    const uint64_t index = address / directory_bytes;
    if (index >= directories_.size()) directories_.resize(index + 1);
    if (!directories_[index]) directories_[index] = std::make_unique<Directory>();
    return (*directories_[index])[address % directory_bytes / page_bytes];
}

unsigned char* BackingStore::allocate_page() {
    const size_t page_index = page_count_++ % (sizeof(Slab) / page_bytes);
    if (page_index == 0) {
        slabs_.push_back(std::make_unique_for_overwrite<Slab>());
        if (slabs_.size() > 1) madvise(slabs_.back().get(), sizeof(Slab), MADV_POPULATE_WRITE);
    }
    return (*slabs_.back())[page_index].data();
}

unsigned char* BackingStore::get_writable_page(uint64_t address) {
    Entry& found = get_entry(address);
    if (found.owned_data == nullptr) {
        found.owned_data = allocate_page();
        read(address - address % page_bytes, {found.owned_data, page_bytes});
        found.data = found.owned_data;
    }
    return found.owned_data;
}

void BackingStore::read(uint64_t address, std::span<unsigned char> destination) const {
    while (!destination.empty()) {
        const size_t length = std::min<uint64_t>(destination.size(), page_bytes - address % page_bytes);
        if (const unsigned char* found = find_page(address)) {
            const size_t end = address % page_bytes + length;
            std::memmove(destination.data(), found + end - length, length);
            // Prefetch for streaming reads: the next one usually follows this one and has the same length.
            const size_t prefetch_end =
                length >= 256 && length <= 4096 ? std::min(end + length, page_bytes) : 0;
            for (size_t offset = end; offset < prefetch_end; offset += 64) __builtin_prefetch(found + offset);
        } else {
            std::fill_n(destination.data(), length, 0);
        }
        address += length;
        destination = destination.subspan(length);
    }
}

void BackingStore::write(uint64_t address, std::span<const unsigned char> source) {
    static const Page zeros{};
    while (!source.empty()) {
        const size_t length = std::min<uint64_t>(source.size(), page_bytes - address % page_bytes);
        if (find_page(address) != nullptr || std::memcmp(source.data(), zeros.data(), length) != 0) {
            std::memmove(get_writable_page(address) + address % page_bytes, source.data(), length);
        }
        address += length;
        source = source.subspan(length);
    }
}

void BackingStore::map_host_buffer(uint64_t address, std::span<const unsigned char> source) {
    while (!source.empty()) {
        const size_t length = std::min<uint64_t>(source.size(), page_bytes - address % page_bytes);
        // An owned page must stay in use, because an initiator may hold a DMI pointer to it.
        if (Entry& found = get_entry(address); length == page_bytes && found.owned_data == nullptr) {
            found.data = source.data();
        } else {
            write(address, source.first(length));
        }
        address += length;
        source = source.subspan(length);
    }
}

}  // namespace nearsim
