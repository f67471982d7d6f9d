/* Firmware that accesses the accelerators only through their registers and memory buffers. */
#include "firmware.h"

#include <nearsim/modules/firmware/classifier.h>
#include <nearsim/modules/firmware/knn.h>
#include <stdio.h>

enum { REFERENCES = 2000, QUERIES = 50, DIMENSIONS = 3, TRAINING = 200, TESTS = 100 };

static uint32_t references[REFERENCES][DIMENSIONS], queries[QUERIES][DIMENSIONS];

static uint32_t draw(uint32_t bound) {
    static uint32_t state = 1;
    state = state * 1664525U + 1013904223U;
    return (state >> 8) % bound;
}

static uint8_t* in_ram(const struct board* board, uint64_t address) {
    return board->ram + (address - RAM_BASE);
}

static void start_search(const struct board* board, const struct nearsim_knn* engine,
                         const struct nearsim_knn_buffers* at) {
    for (int d = 0; d < DIMENSIONS; ++d) {
        for (int row = 0; row < REFERENCES; ++row) references[row][d] = draw(1U << engine->bits);
        for (int row = 0; row < QUERIES; ++row) queries[row][d] = draw(1U << engine->bits);
    }
    nearsim_knn_put_rows(engine, (const uint32_t*)references, REFERENCES, in_ram(board, at->points));
    nearsim_knn_put_planes(engine, (const uint32_t*)references, REFERENCES, in_ram(board, at->widths),
                           in_ram(board, at->planes));
    nearsim_knn_put_rows(engine, (const uint32_t*)queries, QUERIES, in_ram(board, at->queries));
    nearsim_knn_set_job(&board->knn, at, REFERENCES, QUERIES);
    nearsim_start(&board->knn);
}

static uint64_t squared_distance(const uint32_t* a, const uint32_t* b) {
    uint64_t sum = 0;
    for (int d = 0; d < DIMENSIONS; ++d) {
        const int64_t gap = (int64_t)a[d] - b[d];
        sum += (uint64_t)(gap * gap);
    }
    return sum;
}

/* A neighbour is correct if its distance is exact and exactly `rank` references precede it. */
static int is_right(const uint32_t* query, uint64_t rank, const struct nearsim_knn_neighbor* neighbor) {
    const uint32_t index = nearsim_knn_index(neighbor);
    const uint64_t distance = nearsim_knn_distance(neighbor);
    uint64_t before = 0;
    if (index >= REFERENCES || distance != squared_distance(query, references[index])) return 0;
    for (uint32_t row = 0; row < REFERENCES; ++row) {
        const uint64_t other = squared_distance(query, references[row]);
        before += other < distance || (other == distance && row < index);
    }
    return before == rank;
}

static int finish_search(const struct board* board, const struct nearsim_knn* engine,
                         const struct nearsim_knn_buffers* at) {
    const struct nearsim_knn_neighbor* neighbor =
        (const struct nearsim_knn_neighbor*)in_ram(board, at->results);
    int failures = nearsim_finish(&board->knn) != 0;
    for (int query = 0; query < QUERIES; ++query) {
        for (uint64_t rank = 0; rank < engine->k; ++rank)
            failures += !is_right(queries[query], rank, neighbor++);
    }
    printf("kNN: %d queries in %llu cycles, of which %llu compute; %d failures\n", QUERIES,
           (unsigned long long)nearsim_read(&board->knn, NEARSIM_REG_JOB_CYCLES),
           (unsigned long long)nearsim_read(&board->knn, NEARSIM_KNN_REG_COMPUTE_CYCLES), failures);
    return failures;
}

/* An image's class is the index of its bright quadrant. One pixel per image is inverted as noise. */
static void draw_images(uint8_t* pixel, uint32_t* labels, int count) {
    for (int image = 0; image < count; ++image) {
        const uint32_t wrong = draw(PIXELS);
        labels[image] = draw(CLASSES);
        for (uint32_t place = 0; place < PIXELS; ++place) {
            const uint32_t quadrant = place / (PIXELS / 2) * 2 + place % SIDE / (SIDE / 2);
            *pixel++ = (uint8_t)(draw(100) + ((quadrant == labels[image]) != (place == wrong) ? 150 : 0));
        }
    }
}

/* Loads `words` words with the values first, first + 1, ..., modulo 2^width. */
static int load_counting(const struct board* board, uint64_t staging, uint64_t memory, uint64_t words,
                         uint64_t width, uint64_t first) {
    for (uint64_t word = 0; word < words; ++word)
        nearsim_put_word(in_ram(board, staging), word, width, first + word);
    return nearsim_classifier_load(&board->distrihd, memory, staging, (words * width + 7) / 8) != 0;
}

/* Trains on the accelerator. To use a saved model, call nearsim_classifier_load_model() instead. */
static int train_and_classify(const struct board* board, uint64_t base) {
    const struct nearsim_device* device = &board->distrihd;
    const uint64_t labels = base, results = base + 0x1000, images = base + 0x2000;
    uint32_t* label = (uint32_t*)in_ram(board, labels);
    const uint32_t* result = (const uint32_t*)in_ram(board, results);

    /* One threshold and one pattern per field; the field's four pixels form the table address. */
    int failures = load_counting(board, base, NEARSIM_CLASSIFIER_MEMORY_THRESHOLDS, 1, 8, 128);
    failures += load_counting(board, base, NEARSIM_CLASSIFIER_MEMORY_PATTERNS, FIELDS, 4, 0);
    failures += load_counting(board, base, NEARSIM_CLASSIFIER_MEMORY_WIRING, PIXELS, 2, 0);
    nearsim_write(device, NEARSIM_CLASSIFIER_REG_OPERATION, NEARSIM_CLASSIFIER_OPERATION_FORGET);
    failures += nearsim_run(device) != 0;

    draw_images(in_ram(board, images), label, TRAINING);
    nearsim_classifier_set_job(device, NEARSIM_CLASSIFIER_OPERATION_ADAPT, images, TRAINING, labels, 0);
    nearsim_write(device, NEARSIM_CLASSIFIER_REG_REPEATS, 3);
    failures += nearsim_run(device) != 0;

    draw_images(in_ram(board, images), label, TESTS);
    nearsim_classifier_set_job(device, NEARSIM_CLASSIFIER_OPERATION_INFER, images, TESTS, 0, results);
    failures += nearsim_run(device) != 0;
    for (int image = 0; image < TESTS; ++image) failures += result[image] != label[image];
    printf("DistriHD: %d images in %llu cycles; %d failures\n", TESTS,
           (unsigned long long)nearsim_read(device, NEARSIM_REG_JOB_CYCLES), failures);
    return failures;
}

int run_firmware(const struct board* board) {
    const struct nearsim_knn engine = nearsim_knn_probe(&board->knn);
    const struct nearsim_knn_buffers at = nearsim_knn_plan(&engine, RAM_BASE, REFERENCES, QUERIES);
    if (nearsim_read(&board->knn, NEARSIM_REG_ID) != NEARSIM_KNN_ID || engine.dimensions != DIMENSIONS ||
        nearsim_read(&board->distrihd, NEARSIM_REG_ID) != NEARSIM_CLASSIFIER_ID) {
        return 1;
    }
    /* The search runs while the classifier is trained. */
    start_search(board, &engine, &at);
    const int failures = train_and_classify(board, at.end);
    return failures + finish_search(board, &engine, &at);
}
