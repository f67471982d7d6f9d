/* Common part of the drivers of all nearsim accelerators. C99, freestanding, little-endian. */
#ifndef NEARSIM_FIRMWARE_DEVICE_H
#define NEARSIM_FIRMWARE_DEVICE_H

#include <stddef.h>
#include <stdint.h>

#include "nearsim/modules/firmware/registers.h"

/* Platform callbacks for one accelerator. `offset` is a NEARSIM_*REG_* value. */
struct nearsim_device {
    void* context;
    uint64_t (*read)(void* context, uint32_t offset);
    void (*write)(void* context, uint32_t offset, uint64_t value);
    /* May return early; return immediately to poll. */
    void (*wait_for_interrupt)(void* context);
};

static inline uint64_t nearsim_read(const struct nearsim_device* device, uint32_t offset) {
    return device->read(device->context, offset);
}

static inline void nearsim_write(const struct nearsim_device* device, uint32_t offset, uint64_t value) {
    device->write(device->context, offset, value);
}

static inline void nearsim_start(const struct nearsim_device* device) {
    nearsim_write(device, NEARSIM_REG_CONTROL, NEARSIM_CONTROL_START);
}

/* Waits for the started job and acknowledges it. Returns 0 or the error bits of the status register. Returns
 * NEARSIM_STATUS_ERROR if the job was reset or never started. */
static inline uint64_t nearsim_finish(const struct nearsim_device* device) {
    uint64_t status;
    do {
        device->wait_for_interrupt(device->context);
        status = nearsim_read(device, NEARSIM_REG_STATUS);
    } while ((status & NEARSIM_STATUS_BUSY) != 0);
    nearsim_write(device, NEARSIM_REG_CONTROL, NEARSIM_CONTROL_ACKNOWLEDGE);
    if ((status & NEARSIM_STATUS_DONE) == 0) return NEARSIM_STATUS_ERROR;
    return status & (NEARSIM_STATUS_ERROR | NEARSIM_STATUS_MEMORY_ERROR);
}

static inline uint64_t nearsim_run(const struct nearsim_device* device) {
    nearsim_start(device);
    return nearsim_finish(device);
}

/* Call after a reset: waits until the aborted job can no longer access its buffers. */
static inline void nearsim_drain(const struct nearsim_device* device) {
    while (nearsim_read(device, NEARSIM_REG_DRAINING) != 0) continue;
}

#endif
