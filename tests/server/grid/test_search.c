/* What each search finds, and in which order. */
#include <stdio.h>
#include <stdlib.h>

#include "base/pacific_time.h"
#include "base/random.h"
#include "grid/events.h"
#include "region/land_search.h"
#include "region/parcel_rows.h"
#include "server/scratch.h"

enum { GENERAL = 1, MODERATE = 2, ADULT = 4, ANY = 7, DAY_S = 24 * 3600, NOW = 1900000000 };
enum { LISTED = PARCEL_SHOW_DIRECTORY, ON_SALE = PARCEL_SHOW_DIRECTORY | PARCEL_FOR_SALE };

static struct search search;
static struct search_page page;

static const struct search *words(const char *text, unsigned ratings, int32_t start)
{
    struct error error;
    assert_true(search_prepare(&search, text, ratings, start, &error));
    return &search;
}

static const char *names(struct scratch *scratch, bool succeeded)
{
    static char text[1024];
    assert_succeeds(scratch, succeeded);
    size_t length = 0;
    text[0] = '\0';
    for (size_t i = 0; i < page.count; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%s", i ? "," : "",
                                   page.hits[i].name);
    return text;
}

static void run(struct scratch *scratch, const char *sql, struct db_arguments arguments)
{
    assert_succeeds(scratch, db_run(scratch->db, sql, arguments, &scratch->error));
}

static lludp_uuid region_of(struct scratch *scratch)
{
    struct region_record record;
    assert_succeeds(scratch, regions_find_default(scratch->db, &record, &scratch->error));
    return record.id;
}

static void set_region(struct scratch *scratch, enum maturity maturity, uint32_t flags)
{
    run(scratch, "DELETE FROM worlds", DB_NO_ARGUMENTS);
    run(scratch,
        "INSERT INTO worlds (region_id, cache_id, local_id_limit, crc_limit, settings, maturity,"
        " flags) VALUES ($1, $1, 1, 1, '', $2, $3)",
        DB_ARGUMENTS(db_uuid(region_of(scratch)), db_integer(maturity), db_integer(flags)));
}

static const char *people(struct scratch *scratch, const char *text, unsigned ratings, bool picks)
{
    return names(scratch, search_people(scratch->db, words(text, ratings, 0), picks, &page,
                                        &scratch->error));
}

static void add_person(struct scratch *scratch, const char *name, bool is_listed, bool is_mature)
{
    run(scratch,
        "INSERT INTO profiles (account_id, is_listed, hides_online, is_mature, image_id, about,"
        " first_life_image_id, first_life_about, url, wants_mask, wants, skills_mask, skills,"
        " languages) VALUES ($1, $2, 0, $3, $1, '', $1, '', '', 0, '', 0, '', '')",
        DB_ARGUMENTS(db_uuid(scratch_add_account(scratch, name, NULL, false)),
                     db_integer(is_listed), db_integer(is_mature)));
}

static void someone_who_keeps_out_of_search_is_only_picked_by_whole_name(void **state)
{
    struct scratch *scratch = *state;
    add_person(scratch, "Hidden Lee", false, false);
    add_person(scratch, "Mature Lee", true, true);
    scratch_add_account(scratch, "Plain Lee", NULL, false);
    assert_string_equal(people(scratch, "lee", ANY, false), "Mature,Plain");
    assert_string_equal(people(scratch, "lee", GENERAL, false), "Plain");
    assert_string_equal(people(scratch, "Hidden Lee", ANY, false), "");
    assert_string_equal(people(scratch, "Hidden Le", ANY, true), "");
    assert_string_equal(people(scratch, "hidden LEE", ANY, true), "Hidden");
}

static void the_whole_name_comes_first(void **state)
{
    struct scratch *scratch = *state;
    scratch_add_account(scratch, "Bono Lee", NULL, false);
    scratch_add_account(scratch, "No Lee", NULL, false);
    assert_string_equal(people(scratch, "no lee", ANY, true), "No,Bono");
}

static void a_search_past_the_limits_is_refused(void **state)
{
    (void)state;
    char longest[SEARCH_MAX_WORD_BYTES + 2] = "";
    struct error error;
    memset(longest, '%', SEARCH_MAX_WORD_BYTES);
    assert_true(search_prepare(&search, longest, ANY, SEARCH_MAX_START, &error));
    longest[SEARCH_MAX_WORD_BYTES] = '%';
    assert_false(search_prepare(&search, longest, ANY, 0, &error));
    assert_true(search_prepare(&search, " 1 2 3 4  5 6 7 8 ", ANY, 0, &error));
    assert_false(search_prepare(&search, "1 2 3 4 5 6 7 8 9", ANY, 0, &error));
    assert_false(search_prepare(&search, "\xff", ANY, 0, &error));
    assert_false(search_prepare(&search, "", ANY, -1, &error));
    assert_false(search_prepare(&search, "", ANY, SEARCH_MAX_START + 1, &error));
}

static void add_group(struct scratch *scratch, const char *name, int members, bool is_listed)
{
    run(scratch,
        "INSERT INTO groups (id, name, name_key, founder_id, founded_at, owner_role_id,"
        " member_count, charter, insignia_id, enrolment_fee, is_open, is_listed, is_published,"
        " is_mature) VALUES ($1, $2, $2, $1, 0, $1, $3, '', $1, 0, 0, $4, 0, 0)",
        DB_ARGUMENTS(db_uuid(random_uuid()), db_text(name), db_integer(members),
                     db_integer(is_listed)));
}

static const char *groups(struct scratch *scratch, const char *text)
{
    return names(scratch, search_groups(scratch->db, words(text, ANY, 0), &page, &scratch->error));
}

static void listed_groups_come_largest_first_and_text_is_only_text(void **state)
{
    struct scratch *scratch = *state;
    add_group(scratch, "100% a_b", 1, true);
    add_group(scratch, "1000 axb", 5, true);
    add_group(scratch, "it's on! \\", 3, true);
    add_group(scratch, "secret", 9, false);
    assert_string_equal(groups(scratch, ""), "1000 axb,it's on! \\,100% a_b");
    assert_string_equal(groups(scratch, "100%"), "100% a_b");
    assert_string_equal(groups(scratch, "A_B"), "100% a_b");
    assert_string_equal(groups(scratch, "\\ ! '"), "it's on! \\");
    assert_string_equal(groups(scratch, "1000 on"), "");
}

static void add_classified(struct scratch *scratch, const char *name, int category, int rating,
                           int price, int64_t expires_unix_s)
{
    run(scratch,
        "INSERT INTO classifieds (id, owner_id, category, flags, rating, price, created_at,"
        " expires_at, name, description, search_key, snapshot_id, region_id, parcel_id, x, y, z)"
        " SELECT $1, id, $2, 0, $3, $4, 0, $5, $6, '', $6, $1, $7, $1, 0, 0, 0 FROM accounts",
        DB_ARGUMENTS(db_uuid(random_uuid()), db_integer(category), db_integer(rating),
                     db_integer(price), db_integer(expires_unix_s), db_text(name),
                     db_uuid(region_of(scratch))));
}

static const char *classifieds(struct scratch *scratch, uint32_t category, unsigned ratings)
{
    return names(scratch, search_classifieds(scratch->db, words("", ratings, 0), category, NOW,
                                             &page, &scratch->error));
}

static void current_classifieds_come_best_paid_first(void **state)
{
    struct scratch *scratch = *state;
    scratch_add_account(scratch, "Ann Lee", NULL, false);
    add_classified(scratch, "cheap", 1, RATING_GENERAL, 50, NOW + 1);
    add_classified(scratch, "dear", 2, RATING_MODERATE, 900, NOW + 1);
    add_classified(scratch, "expired", 1, RATING_GENERAL, 999, NOW);
    set_region(scratch, MATURITY_GENERAL, 0);
    assert_string_equal(classifieds(scratch, 0, ANY), "dear,cheap");
    assert_string_equal(classifieds(scratch, 1, ANY), "cheap");
    assert_string_equal(classifieds(scratch, 0, MODERATE), "dear");
    set_region(scratch, MATURITY_ADULT, 0);
    assert_string_equal(classifieds(scratch, 0, GENERAL | MODERATE), "");
}

static void add_parcel(struct scratch *scratch, struct parcel_listing listing)
{
    static int32_t last_local_id;
    uint8_t byte = 0;
    listing.id = random_uuid();
    const struct parcel_snapshot snapshot = {.local_id = ++last_local_id,
                                             .listing = listing,
                                             .record = {.data = &byte, .size = 1},
                                             .bitmap = {.data = &byte, .size = 1}};
    assert_succeeds(scratch, parcel_snapshot_write(scratch->db, region_of(scratch), &snapshot,
                                                   &scratch->error));
}

#define ADD_PARCEL(...) add_parcel(scratch, (struct parcel_listing){__VA_ARGS__})

static const char *land(struct scratch *scratch, unsigned ratings, struct land_filter filter)
{
    filter.category = (int8_t)(filter.category ? filter.category : LAND_ANY_CATEGORY);
    return names(scratch,
                 land_search(scratch->db, words("", ratings, 0), &filter, &page, &scratch->error));
}

#define LAND(ratings, ...) land(scratch, ratings, (struct land_filter){__VA_ARGS__})

static void a_place_needs_its_own_consent_and_its_regions(void **state)
{
    struct scratch *scratch = *state;
    ADD_PARCEL(.name = "plain", .flags = LISTED, .area_m2 = 16, .category = 3);
    ADD_PARCEL(.name = "marked", .flags = LISTED | PARCEL_MATURE_PUBLISH, .area_m2 = 16,
               .snapshot_id = random_uuid());
    ADD_PARCEL(.name = "private", .area_m2 = 16);
    set_region(scratch, MATURITY_GENERAL, 0);
    assert_string_equal(LAND(ANY, .is_ascending = true), "marked,plain");
    assert_string_equal(LAND(GENERAL, .is_ascending = true), "plain");
    assert_string_equal(LAND(ANY, .category = 3), "plain");
    assert_string_equal(LAND(ANY, .needs_picture = true), "marked");
    assert_string_equal(LAND(ANY, .region_id = region_of(scratch)), "plain,marked");
    assert_string_equal(LAND(ANY, .region_id = random_uuid()), "");
    set_region(scratch, MATURITY_ADULT, 0);
    assert_string_equal(LAND(GENERAL | MODERATE, .is_ascending = true), "");
    assert_string_equal(LAND(ADULT, .is_ascending = true), "marked,plain");
    set_region(scratch, MATURITY_GENERAL, SETTING_BLOCK_PARCEL_SEARCH);
    assert_string_equal(LAND(ANY, .is_ascending = true), "");
}

static void places_come_in_the_order_of_their_present_traffic(void **state)
{
    struct scratch *scratch = *state;
    set_region(scratch, MATURITY_GENERAL, 0);
    ADD_PARCEL(.name = "empty", .flags = LISTED, .area_m2 = 16, .dwell_unix_s = NOW);
    ADD_PARCEL(.name = "faded", .flags = LISTED, .area_m2 = 16, .dwell = 100,
               .dwell_unix_s = NOW - 3 * DAY_S);
    ADD_PARCEL(.name = "lively", .flags = LISTED, .area_m2 = 16, .dwell = 6, .dwell_unix_s = NOW);
    ADD_PARCEL(.name = "quiet", .flags = LISTED, .area_m2 = 16, .dwell = 4, .dwell_unix_s = NOW);
    assert_string_equal(LAND(ANY, .order = LAND_BY_DWELL), "lively,faded,quiet,empty");
}

static void land_for_sale_to_anyone_is_limited_and_sorted(void **state)
{
    struct scratch *scratch = *state;
    set_region(scratch, MATURITY_GENERAL, 0);
    ADD_PARCEL(.name = "a", .flags = ON_SALE, .area_m2 = 512, .sale_price = 300);
    ADD_PARCEL(.name = "B", .flags = ON_SALE, .area_m2 = 16, .sale_price = 100);
    ADD_PARCEL(.name = "c", .flags = ON_SALE, .area_m2 = 1024, .sale_price = 200);
    ADD_PARCEL(.name = "kept", .flags = LISTED, .area_m2 = 16);
    ADD_PARCEL(.name = "unlisted", .flags = PARCEL_FOR_SALE, .area_m2 = 16);
    ADD_PARCEL(.name = "promised", .flags = ON_SALE, .area_m2 = 16, .buyer_id = random_uuid());
    static const char *const ORDERS[][2] = {[LAND_BY_NAME] = {"c,B,a", "a,B,c"},
                                            [LAND_BY_DWELL] = {"a,B,c", "a,B,c"},
                                            [LAND_BY_PRICE] = {"a,c,B", "B,c,a"},
                                            [LAND_BY_PRICE_PER_M2] = {"B,a,c", "c,a,B"},
                                            [LAND_BY_AREA] = {"c,a,B", "B,a,c"}};
    for (size_t i = 0; i < 2 * COUNT_OF(ORDERS); i++)
        assert_string_equal(LAND(ANY, .order = (enum land_order)(i / 2), .is_ascending = i % 2,
                                 .needs_sale = true, .max_price = INT32_MAX),
                            ORDERS[i / 2][i % 2]);
    assert_string_equal(LAND(ANY, .needs_sale = true, .max_price = 200, .min_area_m2 = 17), "c");
}

static void holdings_are_one_owners_parcels_listed_or_not(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid owner_id = random_uuid();
    set_region(scratch, MATURITY_MODERATE, SETTING_BLOCK_PARCEL_SEARCH);
    ADD_PARCEL(.name = "small", .owner_id = owner_id, .area_m2 = 16);
    ADD_PARCEL(.name = "large", .owner_id = owner_id, .area_m2 = 64);
    ADD_PARCEL(.name = "other", .owner_id = random_uuid(), .group_id = owner_id, .area_m2 = 32);
    struct holdings holdings = {0};
    assert_succeeds(scratch,
                    parcel_rows_list_owned(scratch->db, owner_id, &holdings, &scratch->error));
    assert_int_equal(holdings.count, 2);
    assert_string_equal(holdings.parcels[0].parcel.name, "large");
    assert_int_equal(holdings.parcels[1].maturity, MATURITY_MODERATE);
    free(holdings.parcels);
}

enum { EVENT_COUNT = 2 * SEARCH_PAGE_SIZE };

/* All start together, so only the tie-break keeps the pages apart. */
static bool fill_calendar(struct db *db, void *context, struct error *error)
{
    struct scratch *scratch = context;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    struct event event = {.name = "Fair",
                          .host_id = ann,
                          .region_id = region_of(scratch),
                          .start_unix_s = NOW,
                          .minutes = 60};
    for (int i = 0; i < EVENT_COUNT; i++) {
        assert_succeeds(scratch, events_add(db, &event, NOW, error));
        assert_int_equal(events_set_reminder(db, ann, event.id, true, NOW, error),
                         i < EVENT_MAX_REMINDERS);
    }
    return true;
}

static void a_page_has_one_hit_more_only_if_another_follows(void **state)
{
    struct scratch *scratch = *state;
    assert_succeeds(scratch, db_transaction(scratch->db, fill_calendar, scratch, &scratch->error));
    const struct event_period period = {NOW, NOW + 1};
    assert_succeeds(scratch, events_search(scratch->db, words("fair", ANY, 0), period, 0, &page,
                                           &scratch->error));
    assert_int_equal(page.count, SEARCH_PAGE_SIZE + 1);
    const uint32_t next_id = page.hits[SEARCH_PAGE_SIZE].event.id;
    assert_succeeds(scratch, events_search(scratch->db, words("fair", ANY, SEARCH_PAGE_SIZE),
                                           period, 0, &page, &scratch->error));
    assert_int_equal(page.count, SEARCH_PAGE_SIZE);
    assert_int_equal(page.hits[0].event.id, next_id);
}

/* The figures are those of the tz database for America/Los_Angeles. */
static void pacific_days_follow_the_changes_of_the_clocks(void **state)
{
    (void)state;
    const int64_t spring = 1772964000, autumn = 1793523600;
    assert_string_equal(pacific_format(spring - 60).text, "2026-03-08 01:59 PST");
    assert_string_equal(pacific_format(spring).text, "2026-03-08 03:00 PDT");
    assert_string_equal(pacific_format(autumn - 60).text, "2026-11-01 01:59 PDT");
    assert_string_equal(pacific_format(autumn).text, "2026-11-01 01:00 PST");
    assert_int_equal(pacific_midnight(spring, 1) - pacific_midnight(spring, 0), 23 * 3600);
    assert_int_equal(pacific_midnight(autumn, 1) - pacific_midnight(autumn, 0), 25 * 3600);
    assert_string_equal(pacific_format(pacific_midnight(autumn, -1)).text, "2026-10-31 00:00 PDT");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(someone_who_keeps_out_of_search_is_only_picked_by_whole_name),
        WORLD_TEST(the_whole_name_comes_first),
        cmocka_unit_test(a_search_past_the_limits_is_refused),
        WORLD_TEST(listed_groups_come_largest_first_and_text_is_only_text),
        WORLD_TEST(current_classifieds_come_best_paid_first),
        WORLD_TEST(a_place_needs_its_own_consent_and_its_regions),
        WORLD_TEST(places_come_in_the_order_of_their_present_traffic),
        WORLD_TEST(land_for_sale_to_anyone_is_limited_and_sorted),
        WORLD_TEST(holdings_are_one_owners_parcels_listed_or_not),
        WORLD_TEST(a_page_has_one_hit_more_only_if_another_follows),
        cmocka_unit_test(pacific_days_follow_the_changes_of_the_clocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
