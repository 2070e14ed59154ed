/* People of other worlds whom archives name as creators. */
#include "grid/creators.h"

#include <stdio.h>

#include "base/text.h"

static bool parse_name(const char *description, struct account_name *name)
{
    const char *first = strchr(description, ';');
    const char *space = first ? strchr(++first, ' ') : NULL;
    if (!space || space == first || !space[1])
        return false;
    const int first_length = (int)(space - first);
    char first_part[CREATOR_DESCRIPTION_SIZE], last_part[CREATOR_DESCRIPTION_SIZE];
    const char *host = strstr(description, "://");
    if (host && host < first) {
        host += strlen("://");
        snprintf(first_part, sizeof first_part, "%.*s.%s", first_length, first, space + 1);
        snprintf(last_part, sizeof last_part, "@%.*s", (int)strcspn(host, "/;"), host);
    } else {
        snprintf(first_part, sizeof first_part, "%.*s", first_length, first);
        snprintf(last_part, sizeof last_part, "%s", space + 1);
    }
    text_copy(name->first, sizeof name->first, first_part);
    text_copy(name->last, sizeof name->last, last_part);
    return true;
}

bool creators_save(struct db *db, lludp_uuid id, const char *description, struct error *error)
{
    struct account_name name;
    return lludp_uuid_is_null(id) || strlen(description) >= CREATOR_DESCRIPTION_SIZE ||
           !text_is_printable(description) || !parse_name(description, &name) ||
           db_run(db,
                  "INSERT INTO creators (id, description) VALUES ($1, $2) ON CONFLICT DO NOTHING",
                  DB_ARGUMENTS(db_uuid(id), db_text(description)), error);
}

static bool load(struct db *db, lludp_uuid id, char *description, struct error *error)
{
    struct db_rows *rows = db_query(db, "SELECT description FROM creators WHERE id = $1",
                                    DB_ARGUMENTS(db_uuid(id)), error);
    text_copy(description, CREATOR_DESCRIPTION_SIZE, db_next(rows) ? db_column_text(rows, 0) : "");
    return db_finish(rows, error);
}

bool creators_find_name(struct db *db, lludp_uuid id, struct account_name *name,
                        struct error *error)
{
    char description[CREATOR_DESCRIPTION_SIZE];
    return load(db, id, description, error) &&
           (parse_name(description, name) ||
            error_set_kind(error, ERROR_NOT_FOUND, "nobody has that id"));
}

bool creators_describe(struct db *db, lludp_uuid id, char description[CREATOR_DESCRIPTION_SIZE],
                       struct error *error)
{
    struct account account;
    if (!accounts_find(db, id, &account, error))
        return error->kind == ERROR_NOT_FOUND && load(db, id, description, error);
    snprintf(description, CREATOR_DESCRIPTION_SIZE, ";%s %s", account.name.first,
             account.name.last);
    return true;
}
