/* Only the bakes' ids are taken from a viewer's texture entry, and others get one that is written
 * here. So no stranger's bytes reach them, nor the ids of the textures inside someone's clothes. */
#include "grid/appearances.h"

#include <math.h>

#include "content/content.h"
#include "grid/uploads.h"

enum {
    FEWEST_PARAMETERS = 2,   /* viewers discard an appearance with fewer */
    VERSION_PARAMETER = 251, /* unless it is 0, viewers look for the bakes on a baking server */
};

/* Head, upper, lower, eyes, skirt, hair, left arm, left leg and three spare ones. */
static const uint8_t BAKE_SLOTS[APPEARANCE_BAKE_COUNT] = {8, 9, 10, 11, 19, 20, 40, 41, 42, 43, 44};

/* An account's row, in which a null bake stands for the default. */
struct look {
    struct appearance appearance;
    lludp_uuid bakes[APPEARANCE_BAKE_COUNT];
};

bool appearance_equal(const struct appearance *a, const struct appearance *b)
{
    return a->height_m == b->height_m && a->parameter_count == b->parameter_count &&
           a->texture_entry_size == b->texture_entry_size &&
           memcmp(a->parameters, b->parameters, a->parameter_count) == 0 &&
           memcmp(a->texture_entry, b->texture_entry, a->texture_entry_size) == 0;
}

static void set_parameters(struct appearance *appearance, lludp_bytes parameters)
{
    if (parameters.size < FEWEST_PARAMETERS || parameters.size > APPEARANCE_MAX_PARAMETERS)
        return;
    appearance->parameter_count = (uint8_t)parameters.size;
    memcpy(appearance->parameters, parameters.data, parameters.size);
    appearance->parameters[VERSION_PARAMETER] = 0;
}

static struct appearance appearance_of(const struct look *look)
{
    lludp_texture_entry entry;
    lludp_texture_entry_fill(&entry, CONTENT_UNSET_TEXTURE);
    for (size_t i = 0; i < CONTENT_BAKE_COUNT; i++) {
        const struct content_bake *bake = &CONTENT_DEFAULT_LOOK.bakes[i];
        entry.faces[bake->slot].texture_id = bake->asset_id;
    }
    for (size_t i = 0; i < APPEARANCE_BAKE_COUNT; i++) {
        if (!lludp_uuid_is_null(look->bakes[i]))
            entry.faces[BAKE_SLOTS[i]].texture_id = look->bakes[i];
    }
    struct appearance appearance = look->appearance;
    lludp_writer writer =
        lludp_writer_of(appearance.texture_entry, sizeof appearance.texture_entry);
    lludp_write_texture_entry(&writer, &entry, LLUDP_FACES_MAX);
    appearance.texture_entry_size = (uint16_t)writer.size;
    return appearance;
}

static bool check_bake(struct db *db, lludp_uuid id, bool *can_be_shown, struct error *error)
{
    enum asset_type type;
    const bool is_found = assets_find_type(db, id, &type, error);
    *can_be_shown = is_found && type == ASSET_TEXTURE;
    return is_found || error->kind == ERROR_NOT_FOUND;
}

/* A bake can be gone if it was another account's upload. */
static bool forget_lost_bakes(struct db *db, struct look *look, struct error *error)
{
    for (size_t i = 0; i < APPEARANCE_BAKE_COUNT; i++) {
        bool can_be_shown = false;
        if (!lludp_uuid_is_null(look->bakes[i]) &&
            !check_bake(db, look->bakes[i], &can_be_shown, error))
            return false;
        if (!can_be_shown)
            look->bakes[i] = (lludp_uuid){{0}};
    }
    return true;
}

static bool read_look(struct db *db, lludp_uuid account_id, struct look *look, struct error *error)
{
    *look = (struct look){0};
    set_parameters(&look->appearance,
                   (lludp_bytes){CONTENT_DEFAULT_LOOK.parameters, CONTENT_PARAMETER_COUNT});
    struct db_rows *rows =
        db_query(db, "SELECT height_m, parameters, bakes FROM appearances WHERE account_id = $1",
                 DB_ARGUMENTS(db_uuid(account_id)), error);
    if (db_next(rows)) {
        look->appearance.height_m = (float)db_column_real(rows, 0);
        set_parameters(&look->appearance, db_column_blob(rows, 1));
        lludp_reader bakes = lludp_reader_of(db_column_blob(rows, 2));
        for (size_t i = 0; i < APPEARANCE_BAKE_COUNT; i++)
            look->bakes[i] = lludp_read_uuid(&bakes);
    }
    return db_finish(rows, error) && forget_lost_bakes(db, look, error);
}

static bool write_look(struct db *db, lludp_uuid account_id, const struct look *look,
                       struct error *error)
{
    const struct appearance *appearance = &look->appearance;
    return db_run(db,
                  "INSERT INTO appearances (account_id, height_m, parameters, bakes)"
                  " VALUES ($1, $2, $3, $4) ON CONFLICT (account_id)"
                  " DO UPDATE SET height_m = $2, parameters = $3, bakes = $4",
                  DB_ARGUMENTS(db_uuid(account_id), db_real(appearance->height_m),
                               db_blob(appearance->parameters, appearance->parameter_count),
                               db_blob(look->bakes, sizeof look->bakes)),
                  error);
}

bool appearances_load(struct db *db, lludp_uuid account_id, struct appearance *appearance,
                      struct error *error)
{
    struct look look;
    if (!read_look(db, account_id, &look, error))
        return false;
    *appearance = appearance_of(&look);
    return true;
}

static bool take_bakes(struct db *db, const struct appearance_change *change, struct look *look,
                       struct appearance_outcome *outcome, struct error *error)
{
    for (size_t i = 0; i < APPEARANCE_BAKE_COUNT; i++) {
        const lludp_uuid id = change->texture_ids[BAKE_SLOTS[i]];
        bool can_be_shown;
        if (lludp_uuid_is_null(id) || lludp_uuid_equal(id, CONTENT_UNSET_TEXTURE))
            look->bakes[i] = (lludp_uuid){{0}};
        else if (!check_bake(db, id, &can_be_shown, error))
            return false;
        else if (can_be_shown)
            look->bakes[i] = id;
        else
            outcome->missing_ids[outcome->missing_count++] = id;
    }
    return true;
}

/* A bake may have several cache ids: a viewer gives a made-up one while it thinks that a better
 * bake will follow, and that must not displace the true one. */
static bool note_cache_ids(struct db *db, lludp_uuid account_id,
                           const struct appearance_change *change, struct error *error)
{
    const struct db_value account = db_uuid(account_id);
    int64_t last = 0;
    bool noted = db_query_integer(db, "SELECT max(serial) FROM cached_bakes WHERE account_id = $1",
                                  DB_ARGUMENTS(account), &last, error);
    for (size_t i = 0; noted && i < APPEARANCE_BAKE_COUNT; i++) {
        const uint8_t slot = BAKE_SLOTS[i];
        if (lludp_uuid_is_null(change->cache_ids[slot]))
            continue;
        noted = db_run(db,
                       "INSERT INTO cached_bakes (account_id, slot, cache_id, asset_id, serial)"
                       " SELECT $1, $2, $3, $4, $5 FROM uploaded_bakes"
                       " WHERE account_id = $1 AND asset_id = $4"
                       " ON CONFLICT (account_id, slot, cache_id)"
                       " DO UPDATE SET asset_id = $4, serial = $5",
                       DB_ARGUMENTS(account, db_integer(slot), db_uuid(change->cache_ids[slot]),
                                    db_uuid(change->texture_ids[slot]), db_integer(last + 1)),
                       error);
    }
    return noted &&
           db_run(db, "DELETE FROM cached_bakes WHERE account_id = $1 AND serial <= $2",
                  DB_ARGUMENTS(account, db_integer(last + 1 - APPEARANCE_CACHED_OUTFITS)), error);
}

bool appearances_change(struct db *db, lludp_uuid account_id,
                        const struct appearance_change *change, struct appearance_outcome *outcome,
                        struct error *error)
{
    struct look look;
    outcome->missing_count = 0;
    if (!read_look(db, account_id, &look, error))
        return false;
    if (isfinite(change->height_m) && change->height_m > 0)
        look.appearance.height_m = change->height_m;
    set_parameters(&look.appearance, (lludp_bytes){change->parameters, change->parameter_count});
    if (change->has_textures &&
        !(take_bakes(db, change, &look, outcome, error) &&
          note_cache_ids(db, account_id, change, error) &&
          uploads_keep_bakes(db, account_id, look.bakes, APPEARANCE_BAKE_COUNT, error)))
        return false;
    outcome->appearance = appearance_of(&look);
    return write_look(db, account_id, &look, error);
}

bool appearances_find_bake(struct db *db, lludp_uuid account_id, uint8_t slot, lludp_uuid cache_id,
                           lludp_uuid *texture_id, struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT asset_id FROM cached_bakes WHERE account_id = $1 AND slot = $2 AND cache_id = $3",
        DB_ARGUMENTS(db_uuid(account_id), db_integer(slot), db_uuid(cache_id)), error);
    *texture_id = db_next(rows) ? db_column_uuid(rows, 0) : (lludp_uuid){{0}};
    return db_finish(rows, error);
}
