/* The slow part of a transfer: what `skerry import` and `skerry export` do, beside the server. */
#pragma once

#include "admin/transfers.h"

struct transfer_work {
    struct grid *grid;
    const struct transfer_order *order;
    int descriptor; /* the upload, or else set to the export's file */
    /* False once the server is stopping. */
    bool (*advance)(enum transfer_stage stage, double fraction, void *context);
    void *context;
    char *report; /* set to text for the caller to free; may stay NULL */
};

/* An empty file with no name, on a disk that has room for that size. */
bool transfer_work_open_file(const struct grid *grid, int64_t size_bytes, int *descriptor,
                             struct error *error);

/* A region is stopped only for an archive that is whole, and runs again whatever the outcome. */
bool transfer_work_do(struct transfer_work *work, struct error *error);
