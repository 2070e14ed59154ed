/* A region is running while its row has a UDP port. */
#include "grid/directory.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "grid/post.h"

#define SELECT_ENTRY                                                                               \
    "SELECT id, name, estate_id, grid_x, grid_y, size_m, ordinal, server_id, epoch, udp_port,"     \
    " is_wanted, failed_server_id FROM regions"

/* Those that reach into the cells from ($1, $2) to ($3, $4). The first test is for the index. */
#define WITHIN_CELLS                                                                               \
    " WHERE grid_x BETWEEN $1 - $6 + 1 AND $3 AND grid_y BETWEEN $2 - $6 + 1 AND $4"               \
    " AND grid_x + size_m / $5 > $1 AND grid_y + size_m / $5 > $2"

static void read_entry(struct db_rows *rows, struct directory_entry *entry)
{
    *entry = (struct directory_entry){
        .record = {.id = db_column_uuid(rows, 0),
                   .estate_id = (uint32_t)db_column_integer(rows, 2),
                   .grid_x = (uint32_t)db_column_integer(rows, 3),
                   .grid_y = (uint32_t)db_column_integer(rows, 4),
                   .size_m = (uint32_t)db_column_integer(rows, 5),
                   .ordinal = (uint32_t)db_column_integer(rows, 6)},
        .server_id = db_column_uuid(rows, 7),
        .epoch = db_column_integer(rows, 8),
        .udp_port = (uint16_t)db_column_integer(rows, 9),
        .is_wanted = db_column_integer(rows, 10) != 0,
        .failed_server_id = db_column_uuid(rows, 11),
    };
    entry->is_running = entry->udp_port != 0;
    text_copy(entry->record.name, sizeof entry->record.name, db_column_text(rows, 1));
}

static bool read_first(struct db_rows *rows, struct directory_entry *entry, struct error *error)
{
    const bool found = db_next(rows);
    if (found)
        read_entry(rows, entry);
    return db_finish(rows, error) &&
           (found || error_set_kind(error, ERROR_NOT_FOUND, "there is no such region"));
}

/* Leaves out the region `except`. */
static bool read_all(struct db_rows *rows, lludp_uuid except, struct directory_entries *entries,
                     struct error *error)
{
    bool has_memory = true;
    while (has_memory && db_next(rows)) {
        if (lludp_uuid_equal(db_column_uuid(rows, 0), except))
            continue;
        struct directory_entry *longer = array_extend(entries->at, entries->count, sizeof *longer);
        has_memory = longer != NULL;
        if (longer) {
            entries->at = longer;
            read_entry(rows, &longer[entries->count++]);
        }
    }
    return db_finish(rows, error) && (has_memory || error_no_memory(error));
}

static struct db_rows *query_cells(struct db *db, int64_t west, int64_t south, int64_t width,
                                   struct error *error)
{
    return db_query(db, SELECT_ENTRY WITHIN_CELLS " ORDER BY ordinal",
                    DB_ARGUMENTS(db_integer(west), db_integer(south), db_integer(west + width - 1),
                                 db_integer(south + width - 1), db_integer(REGIONS_CELL_M),
                                 db_integer(REGIONS_MAX_SIZE_M / REGIONS_CELL_M)),
                    error);
}

bool directory_find(struct db *db, lludp_uuid id, struct directory_entry *entry,
                    struct error *error)
{
    return read_first(db_query(db, SELECT_ENTRY " WHERE id = $1", DB_ARGUMENTS(db_uuid(id)), error),
                      entry, error);
}

bool directory_find_named(struct db *db, const char *name, struct directory_entry *entry,
                          struct error *error)
{
    struct region_record record;
    return regions_find_by_name(db, name, &record, error) &&
           directory_find(db, record.id, entry, error);
}

bool directory_find_at(struct db *db, uint32_t x_m, uint32_t y_m, struct directory_entry *entry,
                       struct error *error)
{
    return read_first(query_cells(db, x_m / REGIONS_CELL_M, y_m / REGIONS_CELL_M, 1, error), entry,
                      error);
}

bool directory_find_fallback(struct db *db, struct directory_entry *entry, struct error *error)
{
    return read_first(db_query(db, SELECT_ENTRY " WHERE udp_port <> 0 ORDER BY ordinal LIMIT 1",
                               DB_NO_ARGUMENTS, error),
                      entry, error);
}

bool directory_list(struct db *db, struct directory_entries *entries, struct error *error)
{
    return read_all(db_query(db, SELECT_ENTRY " ORDER BY ordinal", DB_NO_ARGUMENTS, error),
                    (lludp_uuid){0}, entries, error);
}

bool directory_list_leased(struct db *db, lludp_uuid server_id, struct directory_entries *entries,
                           struct error *error)
{
    return read_all(db_query(db, SELECT_ENTRY " WHERE server_id = $1 ORDER BY ordinal",
                             DB_ARGUMENTS(db_uuid(server_id)), error),
                    (lludp_uuid){0}, entries, error);
}

bool directory_list_free(struct db *db, struct directory_entries *entries, struct error *error)
{
    return read_all(db_query(db, SELECT_ENTRY " WHERE server_id IS NULL ORDER BY ordinal",
                             DB_NO_ARGUMENTS, error),
                    (lludp_uuid){0}, entries, error);
}

bool directory_list_near(struct db *db, const struct region_record *record,
                         struct directory_entries *entries, struct error *error)
{
    const int64_t reach = DIRECTORY_NEAR_M / REGIONS_CELL_M;
    return read_all(query_cells(db, record->grid_x - reach, record->grid_y - reach,
                                record->size_m / REGIONS_CELL_M + 2 * reach, error),
                    record->id, entries, error);
}

bool directory_announce(struct db *db, const struct region_record *record, struct error *error)
{
    struct directory_entries near = {0};
    lludp_llsd *body = lludp_llsd_map();
    const struct notice notice = {.kind = NOTICE_DIRECTORY, .body = body};
    bool is_told = directory_list_near(db, record, &near, error);
    for (size_t i = 0; is_told && i < near.count; i++)
        is_told =
            !near.at[i].is_running || post_to_region(db, near.at[i].record.id, &notice, error);
    lludp_llsd_free(body);
    free(near.at);
    return is_told;
}

struct publication {
    const struct region_hold *hold;
    uint16_t udp_port;
};

/* A neighbour that another server started while this region was loading has not told it. */
static bool have_it_look_around(struct db *db, lludp_uuid id, struct error *error)
{
    lludp_llsd *body = lludp_llsd_map();
    const bool is_told =
        post_to_region(db, id, &(struct notice){.kind = NOTICE_DIRECTORY, .body = body}, error);
    lludp_llsd_free(body);
    return is_told;
}

static bool publish(struct db *db, void *context, struct error *error)
{
    const struct publication *publication = context;
    const lludp_uuid id = publication->hold->region_id;
    struct directory_entry entry = {0};
    return regions_check_hold(db, publication->hold, error) &&
           db_run(db,
                  "UPDATE regions SET udp_port = $2, failure = '',"
                  " failed_server_id = NULLIF(failed_server_id, server_id) WHERE id = $1",
                  DB_ARGUMENTS(db_uuid(id), db_integer(publication->udp_port)), error) &&
           directory_find(db, id, &entry, error) && directory_announce(db, &entry.record, error) &&
           (publication->udp_port == 0 || have_it_look_around(db, id, error));
}

bool directory_publish(struct db *db, const struct region_hold *hold, uint16_t udp_port,
                       struct error *error)
{
    return db_transaction(db, publish, &(struct publication){hold, udp_port}, error);
}
