/* Statements are literals, so every query takes the full number of patterns, and the spare ones
 * match anything. Each order ends in a unique column, or pages would overlap. */
#include "grid/search.h"

#include <assert.h>

#include "base/text.h"

enum {
    MAX_TEXT_BYTES = 254, /* what a message holds */
    MAX_ARGUMENTS = 32,
    NO_RATING = -1,
};

static const char SPACES[] = " \t\r\n";

static void write_pattern(char *pattern, const char *word)
{
    *pattern++ = '%';
    for (; *word; word++) {
        if (strchr("%_!", *word))
            *pattern++ = '!';
        *pattern++ = *word;
    }
    memcpy(pattern, "%", sizeof "%");
}

bool search_prepare(struct search *search, const char *text, unsigned ratings, int32_t start,
                    struct error *error)
{
    *search = (struct search){.ratings = ratings, .start = start};
    if (start < 0 || start > SEARCH_MAX_START)
        return error_set_kind(error, ERROR_REFUSED,
                              "only the first %d results are shown; narrow the search",
                              SEARCH_MAX_START + SEARCH_PAGE_SIZE);
    char folded[2 * MAX_TEXT_BYTES], *rest = NULL;
    if (strlen(text) > MAX_TEXT_BYTES || !text_fold(folded, sizeof folded, text))
        return error_set_kind(error, ERROR_REFUSED, "the text must be at most %d bytes of UTF-8",
                              MAX_TEXT_BYTES);
    for (char *word = strtok_r(folded, SPACES, &rest); word; word = strtok_r(NULL, SPACES, &rest)) {
        if (search->word_count == SEARCH_MAX_WORDS || strlen(word) > SEARCH_MAX_WORD_BYTES)
            return error_set_kind(error, ERROR_REFUSED, "use at most %d words, of %d bytes each",
                                  SEARCH_MAX_WORDS, SEARCH_MAX_WORD_BYTES);
        write_pattern(search->patterns[search->word_count++], word);
    }
    struct account_name name;
    struct error no_name;
    if (account_name_parse(text, &name, &no_name))
        search->whole_name = account_name_key(&name);
    return true;
}

void search_key_make(struct search_key *key, const char *name, const char *description)
{
    text_fold(key->text, sizeof key->text / 2, name);
    size_t length = strlen(key->text);
    key->text[length++] = ' ';
    text_fold(key->text + length, sizeof key->text - length, description);
}

bool search_run(struct db *db, const struct search *search, const struct search_query *query,
                struct search_page *page, struct error *error)
{
    struct db_value values[MAX_ARGUMENTS];
    size_t count = 0;
    for (size_t i = 0; i < SEARCH_MAX_WORDS; i++)
        values[count++] = db_text(i < search->word_count ? search->patterns[i] : "%");
    for (int rating = RATING_GENERAL; rating <= RATING_ADULT; rating++)
        values[count++] = db_integer(search->ratings >> rating & 1 ? rating : NO_RATING);
    values[count++] = db_integer(SEARCH_PAGE_SIZE + 1);
    values[count++] = db_integer(search->start);
    assert(count + query->own_arguments.count <= MAX_ARGUMENTS);
    for (size_t i = 0; i < query->own_arguments.count; i++)
        values[count++] = query->own_arguments.values[i];

    struct db_rows *rows = db_query(db, query->sql, (struct db_arguments){values, count}, error);
    for (page->count = 0; page->count <= SEARCH_PAGE_SIZE && db_next(rows); page->count++) {
        struct search_hit *hit = &page->hits[page->count];
        hit->id = db_column_uuid(rows, 0);
        text_copy(hit->name, sizeof hit->name, db_column_text(rows, 1));
        query->read_rest(rows, hit);
    }
    return db_finish(rows, error);
}

static void read_person(struct db_rows *rows, struct search_hit *hit)
{
    text_copy(hit->person.last_name, sizeof hit->person.last_name, db_column_text(rows, 2));
}

bool search_people(struct db *db, const struct search *search, bool is_picking,
                   struct search_page *page, struct error *error)
{
    const char *whole_name = search->whole_name.text;
    /* clang-format off */
    const struct search_query query = {
        "SELECT a.id, a.first_name, a.last_name FROM accounts a"
        " LEFT JOIN profiles p ON p.account_id = a.id"
        " WHERE " SEARCH_MATCHES("a.name_key") " AND (a.name_key = $15 OR"
        " (COALESCE(p.is_listed, 1) = 1 AND " SEARCH_RATES("COALESCE(p.is_mature, 0)") "))"
        " ORDER BY CASE WHEN a.name_key = $14 THEN 0 ELSE 1 END, a.name_key" SEARCH_PAGE,
        DB_ARGUMENTS(db_text(whole_name), db_text(is_picking ? whole_name : "")), read_person};
    /* clang-format on */
    return search_run(db, search, &query, page, error);
}

static void read_group(struct db_rows *rows, struct search_hit *hit)
{
    hit->group.member_count = (int32_t)db_column_integer(rows, 2);
}

bool search_groups(struct db *db, const struct search *search, struct search_page *page,
                   struct error *error)
{
    /* clang-format off */
    const struct search_query query = {
        "SELECT id, name, member_count FROM groups"
        " WHERE is_listed = 1 AND " SEARCH_RATES("is_mature") " AND " SEARCH_MATCHES("name_key")
        " ORDER BY member_count DESC, name_key" SEARCH_PAGE,
        DB_NO_ARGUMENTS, read_group};
    /* clang-format on */
    return search_run(db, search, &query, page, error);
}

static void read_classified(struct db_rows *rows, struct search_hit *hit)
{
    hit->classified.flags = (uint8_t)db_column_integer(rows, 2);
    hit->classified.price = (int32_t)db_column_integer(rows, 3);
    hit->classified.created_unix_s = db_column_integer(rows, 4);
    hit->classified.expires_unix_s = db_column_integer(rows, 5);
}

bool search_classifieds(struct db *db, const struct search *search, uint32_t category,
                        int64_t now_unix_s, struct search_page *page, struct error *error)
{
    /* Its region's rating may have risen since it was placed. */
    /* clang-format off */
    const struct search_query query = {
        "SELECT c.id, c.name, c.flags, c.price, c.created_at, c.expires_at FROM classifieds c"
        " LEFT JOIN worlds w ON w.region_id = c.region_id"
        " WHERE c.expires_at > $15 AND $14 IN (0, c.category) AND "
        SEARCH_RATES("CASE WHEN w.maturity > c.rating THEN w.maturity ELSE c.rating END")
        " AND " SEARCH_MATCHES("c.search_key")
        " ORDER BY c.price DESC, c.created_at, c.id" SEARCH_PAGE,
        DB_ARGUMENTS(db_integer(category), db_integer(now_unix_s)), read_classified};
    /* clang-format on */
    return search_run(db, search, &query, page, error);
}
