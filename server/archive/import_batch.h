/* Assets, creators and kept XML on their way to the database. They are committed a few megabytes at
 * a time, so that memory stays level and other processes that write are not held up. */
#pragma once

#include "archive/import_report.h"
#include "grid/assets.h"

enum { IMPORT_BATCH_BYTES = 4 << 20, IMPORT_RECENT_KEPT_COUNT = 256 };

/* All zeros is an empty batch. */
struct import_batch {
    struct batch_item *items;
    size_t count;
    struct buffer contents;
    bool is_rehearsal; /* commits are rolled back */
    bool is_out_of_memory;
    lludp_uuid recent_creator_id;
    lludp_uuid recent_kept_ids[IMPORT_RECENT_KEPT_COUNT]; /* most prims keep the same text */
};

/* All copy the bytes. A lack of memory is reported by the next commit. */
void import_batch_add_asset(struct import_batch *batch, lludp_uuid id, enum asset_type type,
                            lludp_bytes content);
lludp_uuid import_batch_add_kept(struct import_batch *batch, lludp_bytes xml);
void import_batch_add_creator(struct import_batch *batch, lludp_uuid id, const char *description);

bool import_batch_is_full(const struct import_batch *batch);

/* Empties the batch, and counts each asset in `report` as loaded or skipped. */
bool import_batch_commit(struct import_batch *batch, struct db *db, struct import_report *report,
                         struct error *error);
void import_batch_free(struct import_batch *batch);

/* Whether the transaction would succeed. It is rolled back. */
bool import_rehearse(struct db *db, db_work *work, void *context, struct error *error);
