/* An archive on its way into or out of a region: one at a time, through a file that has no name, on
 * a thread of its own. Every function is thread-safe and may block. */
#pragma once

#include "grid/accounts.h"
#include "grid/regions.h"

enum {
    TRANSFER_MAX_PIECE_BYTES = 1 << 20,
    TRANSFER_TEXT_SIZE = 16 << 10,
    /* For an upload's next piece, and for someone to fetch the outcome. */
    TRANSFER_PATIENCE_S = 15 * 60,
};

enum transfer_stage {
    TRANSFER_RECEIVING,
    TRANSFER_CHECKING,
    TRANSFER_STOPPING,
    TRANSFER_LOADING,
    TRANSFER_SAVING,
    TRANSFER_DONE,
    TRANSFER_FAILED,
    TRANSFER_STAGE_COUNT,
};

struct transfer_order {
    struct account actor;
    struct region_record region;
    bool is_import, merges;
    int64_t size_bytes; /* of the upload; an export has it once it is done */
};

struct transfer_state {
    lludp_uuid id;
    struct transfer_order order;
    enum transfer_stage stage;
    double fraction;               /* of the stage */
    char text[TRANSFER_TEXT_SIZE]; /* once it is over: the report, or why it failed */
};

struct transfers;

struct transfers *transfers_create(struct grid *grid, struct error *error);
/* Gives up an upload, but waits for what is being read or written. Takes NULL. */
void transfers_destroy(struct transfers *transfers);

/* It takes the place of one that is over, and is refused while another is not. */
bool transfers_begin(struct transfers *transfers, const struct transfer_order *order,
                     struct transfer_state *state, struct error *error);

/* False if there is none. */
bool transfers_look(struct transfers *transfers, struct transfer_state *state);

/* The rest fail with ERROR_NOT_FOUND unless `id` is the present one's. */

/* Pieces come in order; one that has come before is ignored. The last starts the import. */
bool transfers_receive(struct transfers *transfers, lludp_uuid id, int64_t offset,
                       lludp_bytes piece, struct error *error);
/* Of an export that is done. The caller closes `*descriptor`. */
bool transfers_open_file(struct transfers *transfers, lludp_uuid id, int *descriptor,
                         int64_t *size_bytes, struct error *error);
/* Refused while an archive is being read or written. */
bool transfers_dismiss(struct transfers *transfers, lludp_uuid id, struct error *error);
