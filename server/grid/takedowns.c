#include "grid/takedowns.h"

#include <stdio.h>

#include "base/clock.h"
#include "grid/audit.h"
#include "grid/postings.h"

static const struct {
    const char *noun, *select_sql, *delete_sql;
} KINDS[] = {
    [POSTING_PICK] = {"pick", "SELECT " POSTING_COLUMNS " FROM picks WHERE id = $1",
                      "DELETE FROM picks WHERE id = $1"},
    [POSTING_CLASSIFIED] = {"classified",
                            "SELECT " POSTING_COLUMNS " FROM classifieds WHERE id = $1",
                            "DELETE FROM classifieds WHERE id = $1"},
};

bool takedowns_carry_out(struct db *db, const struct takedown *takedown, struct error *error)
{
    const struct db_arguments key = DB_ARGUMENTS(db_uuid(takedown->id));
    struct posting posting;
    struct account_label god, owner;
    if (!postings_read_one(db_query(db, KINDS[takedown->kind].select_sql, key, error), &posting,
                           error) ||
        !accounts_find_label(db, takedown->god_id, &god, error) ||
        !accounts_find_label(db, posting.owner_id, &owner, error))
        return false;
    char text[AUDIT_TEXT_SIZE];
    snprintf(text, sizeof text, "deleted the %s \"%s\" of %s", KINDS[takedown->kind].noun,
             posting.name, owner.text);
    const struct audit_entry entry = {.unix_s = clock_unix_s(),
                                      .actor_id = takedown->god_id,
                                      .region_id = takedown->region_id,
                                      .actor_name = god.text,
                                      .region_name = takedown->region_name,
                                      .text = text};
    return db_run(db, KINDS[takedown->kind].delete_sql, key, error) && audit_add(db, &entry, error);
}
