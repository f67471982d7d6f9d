/* Definitions shared by the platform and its firmware. */
#ifndef PLATFORM_FIRMWARE_H
#define PLATFORM_FIRMWARE_H

#include <nearsim/modules/firmware/device.h>

#define KNN_BASE 0x10000000U
#define DISTRIHD_BASE 0x10001000U
#define RAM_BASE 0x80000000U
#define RAM_BYTES 0x100000U

/* The classifier splits each 8 x 8 image into 16 fields of 2 x 2 pixels. */
enum { SIDE = 8, PIXELS = 64, FIELDS = 16, FIELD_PIXELS = 4, CLASSES = 4 };

struct board {
    struct nearsim_device knn, distrihd;
    uint8_t* ram; /* Host pointer to the RAM that the accelerators access at RAM_BASE. */
};

#ifdef __cplusplus
extern "C" {
#endif
/* Returns the number of failures. */
int run_firmware(const struct board* board);
#ifdef __cplusplus
}
#endif

#endif
