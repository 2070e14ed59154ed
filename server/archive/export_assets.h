/* The assets that an archive must hold. Only their ids are in memory, and one asset at a time. */
#pragma once

#include "archive/id_set.h"
#include "archive/tar_writer.h"
#include "base/buffer.h"
#include "grid/assets.h"

enum { EXPORT_RECENT_ABSENT_COUNT = 256 };

/* All zeros but for the first members is a new one. A failure sticks, and export_assets_write()
 * reports it. */
struct export_assets {
    struct db *db;
    /* Called before each is written, with how many of those known so far are done. May be NULL. */
    void (*advance)(double fraction, void *context);
    void *context;
    size_t written_count;

    struct id_set needed;
    struct buffer queue; /* the same ids, in the order of writing */
    lludp_uuid recent_absent_ids[EXPORT_RECENT_ABSENT_COUNT]; /* most are owners and creators */
    bool has_failed;
    struct error failure;
};

/* False if there is no such asset. */
bool export_assets_need(struct export_assets *assets, lludp_uuid id);
/* Needs every asset that `content` refers to, read as an asset of that type. */
void export_assets_search(struct export_assets *assets, enum asset_type type, lludp_bytes content);

/* Adds an entry for each, and for all that they refer to in turn. */
bool export_assets_write(struct export_assets *assets, struct tar_writer *writer,
                         struct error *error);
void export_assets_free(struct export_assets *assets);
